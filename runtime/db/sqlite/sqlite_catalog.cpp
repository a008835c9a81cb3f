#include "runtime/db/sqlite/sqlite_catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/db/dialect.hpp"
#include "runtime/db/type_names.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/decimal.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

Type text_type(const TypeName& name) {
  const bool fixed = !name.has("var") && !name.numbers.empty() && !name.has("text") && !name.has("clob");
  return {.kind = fixed ? Kind::character : Kind::varchar,
          .length = name.number(0, unlimited_length),
          .case_specific = true,
          .pad_specific = true};
}

Type exact_type(const TypeName& name) {
  const bool stated = !name.numbers.empty() && name.numbers[0] <= max_precision && name.number(1, 0) >= 0 &&
                      name.number(1, 0) <= name.numbers[0];
  Type type = stated ? Type::decimal(name.numbers[0], name.number(1, 0)) : Type::number();
  type.held_as_double = !name.has("blob") && !name.has("text") && type.precision > digits_in_double;
  return type;
}

// SQLite's types are only names, so this goes by what their authors mean.
Type read_type(const TypeName& name) {
  if (name.has("decimal") || name.has("numeric") || name.has("number") || name.words == "dec") return exact_type(name);
  if (name.has("char") || name.has("clob") || name.has("text")) return text_type(name);
  if (name.words == "byteint" || name.words == "smallint")
    return Type::of(name.words == "byteint" ? Kind::byteint : Kind::smallint);
  if (name.has("int") && !name.has("interval") && !name.has("point")) return Type::of(Kind::bigint);
  if (name.has("real") || name.has("floa") || name.has("doub")) return Type::of(Kind::floating);
  if (name.has("blob") || name.has("byte") || name.has("binary"))
    return Type::text(Kind::varbyte, name.number(0, unlimited_length));
  if (name.words == "date") return Type::of(Kind::date);
  if (name.has("time")) {
    const Kind kind = name.has("stamp") || name.has("date") ? Kind::timestamp : Kind::time;
    Type type = Type::clock(kind, std::clamp(name.number(0, max_second_digits), 0, max_second_digits),
                            name.has("with time zone") || name.has("tz"));
    type.short_fraction = name.numbers.empty();
    return type;
  }
  // Under any other name, such as uuid, SQLite turns text that looks like a number into one.
  return {.kind = Kind::opaque,
          .length = unlimited_length,
          .case_specific = true,
          .pad_specific = true,
          .held_as_double = !name.words.empty() && name.words != "any"};
}

// Whether a CREATE statement has the keyword. It may err towards yes, which only costs speed.
bool mentions(const std::string& lower_sql, std::string_view keyword) {
  const auto is_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '"'; };
  for (std::size_t at = lower_sql.find(keyword); at != std::string::npos; at = lower_sql.find(keyword, at + 1)) {
    if (!is_word(lower_sql[at - 1]) && !is_word(lower_sql[at + keyword.size()])) return true;
  }
  return false;
}

// The primary key of a table WITHOUT ROWID is the one index that leads to no rowid.
bool lacks_rowid(Database& database, const std::string& literal) {
  return !database
              .ask(fmt::format("SELECT 1 FROM pragma_index_list({}) i WHERE origin = 'pk' AND NOT EXISTS "
                               "(SELECT 1 FROM pragma_index_xinfo(i.name) WHERE cid = -1)",
                               literal),
                   1)
              .empty();
}

// Returns the columns of the primary key.
std::vector<std::string> read_columns(Database& database, Table& table, const std::string& literal,
                                      bool has_collations) {
  std::vector<std::string> primary_key;
  for (const auto& row :
       database.ask(fmt::format("SELECT name, type, \"notnull\", dflt_value IS NOT NULL, pk, hidden FROM "
                                "pragma_table_xinfo({}) WHERE hidden <> 1 ORDER BY cid",
                                literal),
                    6)) {
    Column column{.name = row[0],
                  .type = read_type(TypeName(row[1])),
                  .nullable = row[2] == "0",
                  .generated = row[5] == "0" ? Generated::no : Generated::computed,
                  .has_database_default = row[3] == "1",
                  .declared = row[1]};
    // SQLite does not tell a column's collation, only that some column has one.
    if (column.type.kind == Kind::opaque || (column.type.is_text() && has_collations))
      column.equality = Equality::unknown;
    column.keeps_letters = column.type.is_text() && column.type.kind != Kind::opaque && !TypeName(row[1]).has("int");
    if (row[4] != "0") primary_key.push_back(column.name);
    table.columns.push_back(std::move(column));
  }
  return primary_key;
}

// Returns whether an index holds the primary key.
bool read_indexes(Database& database, Table& table, const std::string& literal) {
  bool holds_primary_key = false;
  for (const auto& index :
       database.ask(fmt::format("SELECT name, \"unique\", origin, partial FROM pragma_index_list({})", literal), 4)) {
    std::vector<std::string> names;
    for (const auto& key :
         database.ask(fmt::format("SELECT name, coll FROM pragma_index_xinfo({}) WHERE key ORDER BY seqno",
                                  Dialect::string_literal(index[0])),
                      2)) {
      const auto column = table.find(key[0]);
      const bool as_the_column =
          same_name(key[1], "BINARY") || (column && table.columns[*column].equality == Equality::unknown);
      names.push_back(as_the_column && index[3] == "0" ? key[0] : "");
    }
    table.add_index(index[0], names, index[1] == "1", index[2] == "pk");
    holds_primary_key |= index[2] == "pk";
  }
  return holds_primary_key;
}

// NULL would make SQLite invent a key, so the evaluator refuses it. Leaving the column out asks for one.
void make_rowid_alias(Table& table, const std::string& name, bool autoincrements) {
  Column& column = table.columns[table.find(name).value_or(0)];
  column.nullable = false;
  column.has_database_default = true;
  column.is_plain_rowid = !autoincrements && same_name(column.declared, "INTEGER");
  table.add_index("", {name}, true, true);
}

// A key that names no columns of its parent refers to the primary key.
void read_foreign_keys(Database& database, Table& table, const std::string& literal) {
  // The full query takes a while even to prepare.
  if (database.ask("SELECT 1 FROM sqlite_master WHERE sql LIKE '%references%' LIMIT 1", 1).empty()) return;
  constexpr std::string_view query = R"(
SELECT m.name, k."table", k.id, k."from", coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1))
FROM sqlite_master m, pragma_foreign_key_list(m.name) k
WHERE m.type = 'table' AND m.sql LIKE '%references%' AND {} COLLATE NOCASE IN (m.name, k."table"))";
  for (const auto& row : database.ask(fmt::format(query, literal), 5)) {
    if (same_name(database.dialect().quote(row[0]), table.sql))
      table.add_reference(row[2], row[3], database.dialect().quote(row[1]), row[4]);
    table.is_referenced |= same_name(database.dialect().quote(row[1]), table.sql);
  }
}

void choose_locator(Table& table, bool has_rowid) {
  for (const char* name : {"rowid", "_rowid_", "oid"}) {
    if (!has_rowid || table.find(name)) continue;
    table.locator = {{.name = name, .type = Type::of(Kind::bigint)}};
    return;
  }
  if (!table.locate_by_key()) table.locate_by_value();
}

}  // namespace

// An INSERT in the body is followed by INTO or OR, and the one that names the event is not.
bool may_watch_inserts(const std::string& trigger) {
  const std::string sql = to_lower(trigger);
  for (std::size_t at = sql.find("insert"); at != std::string::npos; at = sql.find("insert", at + 1)) {
    const std::string_view rest = std::string_view(sql).substr(at);
    if (!rest.starts_with("insert into") && !rest.starts_with("insert or ")) return true;
  }
  return false;
}

void read_sqlite_table(Database& database, const std::string& stored_name, const std::string& sql, Table& table) {
  std::string definition = to_lower(sql);
  definition.resize(std::min(definition.find("/* mload rules"), definition.size()));
  table.has_row_checks = mentions(definition, "check") || mentions(definition, "strict");
  if (definition.starts_with("create virtual")) table.has_triggers = table.has_insert_triggers = true;

  const std::string literal = Dialect::string_literal(stored_name);
  const std::vector<std::string> primary_key = read_columns(database, table, literal, mentions(definition, "collate"));
  const bool has_rowid = !table.is_view && !(mentions(definition, "without") && lacks_rowid(database, literal));
  if (!read_indexes(database, table, literal) && primary_key.size() == 1)
    make_rowid_alias(table, primary_key.front(), mentions(definition, "autoincrement"));
  read_foreign_keys(database, table, literal);
  choose_locator(table, has_rowid);
}

}  // namespace mload
