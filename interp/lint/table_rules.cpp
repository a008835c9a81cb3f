// Rules that need the targets' definitions.

#include <fmt/format.h>

#include "interp/lint/rule.hpp"
#include "runtime/load/error_tables.hpp"
#include "runtime/value/conversion.hpp"

namespace mload::lint {
namespace {

template <typename Check>
auto each_statement(Check check) {
  return each_task(
      [check](const Task& task, const Flag& flag) {
        for (const Statement& statement : task.plan.statements) {
          const Table& table = task.plan.targets[statement.target].table;
          if (table.columns.empty()) continue;
          check(statement, table, [&](const std::string& message) { flag({place_of(statement, task), message}); });
        }
      },
      true);
}

using Say = std::function<void(const std::string&)>;

void check_upsert_key(const Statement& update, const Table& table, const Say& say) {
  if (!update.else_insert) return;
  const Statement& insert = *(&update + 1);
  for (const Lookup& lookup : update.lookups) {
    const auto& sought = update.parameters[lookup.parameter].fields;
    const auto& given = insert.parameters[lookup.column].fields;
    if (!sought.empty() && !given.empty() && sought != given)
      say(fmt::format("the UPDATE finds {} by one field, and the INSERT fills it from another",
                      table.columns[lookup.column].shown()));
  }
}

// A field counts bytes and may be padded, so only one that is longer even in the widest characters is remarked on.
void check_lengths(const Statement& statement, const Table& table, const Say& say) {
  for (const Parameter& parameter : statement.parameters) {
    const Expr& value = *parameter.value;
    if (value.name != store_node || !value.type.is_text() || parameter.column == no_column) continue;
    const Expr& source = *value.arguments[0];
    const int bytes_each = value.type.repertoire == Repertoire::latin ? 1 : 3;
    if (source.form == Expr::Form::input && source.type.length / bytes_each > value.type.length)
      say(fmt::format("a field of {} bytes may be cut to fit {}, a {}", source.type.length,
                      table.columns[parameter.column].shown(), to_string(value.type)));
  }
}

void check_lookup(const Statement& statement, const Table& table, const Say& say) {
  const auto is_sought = [&statement](std::size_t column) { return statement.lookup_on(column) != nullptr; };
  if (statement.verb != Verb::insert && statement.origin.apply > 0 &&
      !std::ranges::all_of(table.primary_index, is_sought))
    say("this statement does not name the whole primary index, so it may read the table for each record");
}

void check_ignore(const Statement& statement, const Table& table, const Say& say) {
  if (statement.verb == Verb::insert && !statement.mark_duplicates && (!table.is_set || !table.unique_keys.empty()))
    say(table.unique_keys.empty() ? "IGNORE DUPLICATE has no effect: a MULTISET table keeps duplicates"
                                  : "IGNORE DUPLICATE has no effect: a repeated unique key goes to UV all the same");
}

void check_slow_target(const Statement& statement, const Table& table, const Say& say) {
  if (statement.verb == Verb::insert || statement.origin.apply == 0) return;
  if (table.has_triggers || table.has_cross_checks || table.unique_keys.size() > 1 || table.references(table))
    say(fmt::format("{} has a trigger, a second unique index or a foreign key to itself, so this runs record by record",
                    table.name.shown));
}

void check_reserved_columns(const Statement& /*statement*/, const Table& table, const Say& say) {
  try {
    application_error_table(table, {});
  } catch (const DatabaseError& error) {
    say(error.what());
  }
}

}  // namespace

std::vector<Rule> table_rules() {
  using enum Level;
  return {
      {"L18",
       warning,
       "Upsert with two keys",
       "The row that is inserted is not the one that was missing.",
       {".DML LABEL add_shop;",
        ".DML LABEL add_shop DO INSERT FOR ROWS;\nUPDATE shops SET name = :name WHERE id = :name;",
        ".DML LABEL add_shop DO INSERT FOR ROWS;\nUPDATE shops SET name = :name WHERE id = :id;"},
       each_statement(check_upsert_key)},
      {"L35",
       advice,
       "Field longer than its column",
       "Text that does not fit is cut, unless the job runs with `--strict`.",
       {".FIELD name * VARCHAR(20);", ".FIELD name * VARCHAR(99);"},
       each_statement(check_lengths)},
      {"L36",
       warning,
       "No primary index in WHERE",
       "mload allows it, but it can be slow.",
       {"INSERT INTO shops VALUES (:id, :name);", "DELETE FROM shops WHERE name = :name;",
        "DELETE FROM shops WHERE id = :id;"},
       each_statement(check_lookup)},
      {"L38",
       error,
       "Reserved column name",
       "The UV table needs the name for a column of its own.",
       {"name VARCHAR(20))", "SourceSeq VARCHAR(20))"},
       each_statement(check_reserved_columns)},
      {"L39",
       advice,
       "IGNORE DUPLICATE without effect",
       "It concerns only identical rows of a SET table that has no unique key.",
       {".DML LABEL add_shop;", ".DML LABEL add_shop IGNORE DUPLICATE ROWS;"},
       each_statement(check_ignore)},
      {"L41",
       advice,
       "Slow target",
       "mload allows these, but cannot sort and batch updates and deletes on such a table.",
       {".END MLOAD;",
        ".END MLOAD;\nCREATE UNIQUE INDEX (name) ON shops;\n.BEGIN IMPORT MLOAD TABLES shops;\n.DML LABEL "
        "drop_shop;\nDELETE shops WHERE id = :id;\n.IMPORT INFILE gone.txt FORMAT VARTEXT LAYOUT shop APPLY "
        "drop_shop;\n.END MLOAD;"},
       each_statement(check_slow_target)},
  };
}

}  // namespace mload::lint
