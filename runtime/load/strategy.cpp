#include "runtime/load/strategy.hpp"

#include <algorithm>
#include <set>

#include "runtime/load/effects.hpp"
#include "runtime/load/likeness.hpp"

namespace mload {
namespace {

using Statements = std::vector<const Statement*>;

Statements statements_on(const LoadPlan& plan, std::size_t target) {
  Statements statements;
  for (const Statement& statement : plan.statements) {
    if (statement.target == target) statements.push_back(&statement);
  }
  return statements;
}

// Whether the statement says which value of the column it concerns, and leaves the row with it.
bool stays_within(const Statement& statement, const Table& table, std::size_t column) {
  if (statement.verb == Verb::insert) return !omits(statement, column);
  const Lookup* lookup = statement.lookup_on(column);
  if (lookup == nullptr || may_change(statement, table, {column})) return false;
  if (!statement.else_insert) return true;
  const Lookup* inserted = (&statement + 1)->lookup_on(column);
  return inserted != nullptr && same_expression(*inserted->source, *lookup->source);
}

// The columns by which every statement keeps to one group of rows, the primary index first.
Columns shared_key(const Table& table, const Statements& statements) {
  Columns candidates = table.primary_index;
  for (const std::size_t column : all_columns(table)) {
    if (!includes(table.primary_index, column)) candidates.push_back(column);
  }
  std::erase_if(candidates, [&](std::size_t column) {
    return !std::ranges::all_of(statements, [&](const Statement* s) { return stays_within(*s, table, column); });
  });
  return candidates;
}

bool looks_up_unknown_equality(const Table& table, const Statements& statements) {
  const auto is_unknown = [&table](const Lookup& lookup) {
    return table.columns[lookup.column].equality == Equality::unknown;
  };
  return std::ranges::any_of(statements, [&](const Statement* statement) {
    return statement->verb != Verb::insert && std::ranges::any_of(statement->lookups, is_unknown);
  });
}

bool knows_unique_keys(const Table& table, const Statements& statements) {
  Columns known = shared_key(table, statements);
  std::erase_if(known, [&table](std::size_t i) {
    return table.columns[i].equality == Equality::unknown || table.columns[i].generated != Generated::no;
  });
  return std::ranges::all_of(table.unique_keys,
                             [&known](const UniqueKey& key) { return includes(known, key.columns); });
}

void choose_method(Stream& stream, const Table& table, const Statements& statements) {
  if (stream.inserts_only && table.unique_keys.size() > 1 && !table.has_cross_checks &&
      knows_unique_keys(table, statements)) {
    const bool is_unique = std::ranges::count(table.unique_keys, table.primary_index, &UniqueKey::columns) > 0;
    stream.key = is_unique ? table.primary_index : table.unique_keys.front().columns;
    stream.may_have_rivals = true;
  }
  if (table.has_cross_checks || table.unique_keys.size() > 1 || looks_up_unknown_equality(table, statements)) return;
  Columns shared = shared_key(table, statements);
  std::erase_if(shared, [&table](std::size_t column) { return table.columns[column].equality == Equality::unknown; });
  if (!table.unique_keys.empty()) {
    if (!includes(shared, table.unique_keys.front().columns)) return;
    stream.method = Stream::Method::by_key;
    stream.key = table.unique_keys.front().columns;
  } else if (!stream.inserts_only) {
    stream.method = shared.empty() ? Stream::Method::in_order : Stream::Method::by_key;
    stream.key = shared;
  } else if (table.is_set && shared.size() == table.columns.size()) {
    stream.method = Stream::Method::by_row;
    stream.key = shared;
  } else if (includes(shared, table.primary_index)) {
    stream.key = table.primary_index;
  }
}

void choose_fetched_columns(Stream& stream, const Table& table, const Statements& statements) {
  std::set<std::size_t> fetched(stream.key.begin(), stream.key.end());
  for (const Statement* statement : statements) {
    const bool compares_rows = table.is_set && (table.unique_keys.empty() || statement->drops_identical_rows);
    const Columns needed = compares_rows                     ? all_columns(table)
                           : statement->verb == Verb::insert ? Columns{}
                                                             : needed_columns(*statement, table);
    fetched.insert(needed.begin(), needed.end());
  }
  stream.fetched.assign(fetched.begin(), fetched.end());

  // A value that only the database can supply is not there for a later change to read.
  const bool reads_unknown = std::ranges::any_of(stream.fetched, [&](std::size_t column) {
    const bool generated = table.columns[column].generated != Generated::no && !includes(stream.key, column);
    return std::ranges::any_of(
        statements, [&](const Statement* s) { return s->verb == Verb::insert && (generated || omits(*s, column)); });
  });
  const bool computes = std::ranges::count(table.columns, Generated::computed, &Column::generated) > 0;
  const bool database_checks = table.has_row_checks || table.is_referenced || !table.foreign_keys.empty() || computes;
  stream.nets = stream.inserts_only || !(reads_unknown || database_checks);

  const auto is_plain_key = [&](std::size_t column) {
    return includes(stream.key, column) && table.columns[column].equality == Equality::plain;
  };
  stream.reads_only_key = !table.unique_keys.empty() && std::ranges::all_of(stream.fetched, is_plain_key);
}

// Whether a change to `parent` can decide the fate of one to `child`, or change its rows.
bool bears_on(const LoadPlan& plan, std::size_t parent, std::size_t child) {
  const Table& first = plan.targets[parent].table;
  const Table& second = plan.targets[child].table;
  if (first.has_triggers || second.references(first)) return true;
  if (parent == child) return false;
  // A cascade may arrive by way of a table outside the task, and a view may show another target's rows.
  return first.is_view || (first.is_referenced && !second.foreign_keys.empty() && !only_inserts(plan, parent));
}

}  // namespace

Columns read_ahead_key(const LoadPlan& plan, std::size_t target) {
  const Table& table = plan.targets[target].table;
  const auto reaches_any_row = [](const Target& other) { return other.table.has_triggers || other.table.is_view; };
  if (only_inserts(plan, target) || table.may_confuse_rows() || std::ranges::any_of(plan.targets, reaches_any_row))
    return {};
  Columns key = shared_key(table, statements_on(plan, target));
  std::erase_if(key, [&table](std::size_t column) { return !has_likeness(table.columns[column]); });
  return key;
}

// A trigger may act outside the transaction, and the numbers that a database generates would depend on timing.
bool may_apply_early(const LoadPlan& plan) {
  const Table& table = plan.targets.front().table;
  const auto leaves_to_database = [&table](const Statement& statement) {
    return statement.verb == Verb::insert && std::ranges::any_of(all_columns(table), [&](std::size_t column) {
             return omits(statement, column) || table.columns[column].generated != Generated::no;
           });
  };
  // A second import is likely to go back to the first keys, and then one sort of everything is quicker.
  return plan.targets.size() == 1 && plan.imports.size() == 1 && !table.has_triggers &&
         std::ranges::none_of(plan.statements, leaves_to_database) && !plan_streams(plan).front().may_have_rivals;
}

bool scatters_writes(const LoadPlan& plan) {
  return std::ranges::any_of(plan_streams(plan), [&plan](const Stream& stream) {
    return std::ranges::any_of(stream.targets, [&](std::size_t target) {
      const Table& table = plan.targets[target].table;
      const auto is_unsorted = [&stream](const Columns& index) {
        return stream.key.empty() || index.front() != stream.key.front();
      };
      // Unless the key is SQLite's rowid, the rows of neighbouring keys may lie anywhere.
      const bool rows_lie_apart =
          !stream.inserts_only && !stream.key.empty() && table.columns[stream.key.front()].type.is_text();
      return rows_lie_apart || std::ranges::any_of(table.indexes, is_unsorted);
    });
  });
}

std::vector<Stream> plan_streams(const LoadPlan& plan) {
  std::vector<Stream> streams;
  Stream linked;
  for (std::size_t target = 0; target < plan.targets.size(); ++target) {
    bool is_linked = false;
    for (std::size_t other = 0; other < plan.targets.size(); ++other) {
      is_linked |= bears_on(plan, target, other) || bears_on(plan, other, target);
    }
    if (is_linked) {
      linked.targets.push_back(target);
      continue;
    }
    const Table& table = plan.targets[target].table;
    const Statements statements = statements_on(plan, target);
    Stream& stream = streams.emplace_back(Stream{.targets = {target}, .inserts_only = only_inserts(plan, target)});
    choose_method(stream, table, statements);
    if (stream.method != Stream::Method::in_order) choose_fetched_columns(stream, table, statements);
    const bool knows_keys = table.unique_keys.empty() || stream.method == Stream::Method::by_key;
    stream.foresees_no_refusal = stream.inserts_only && knows_keys && !table.has_row_checks &&
                                 !table.has_cross_checks && table.foreign_keys.empty();
  }
  if (!linked.targets.empty()) streams.push_back(linked);
  return streams;
}

}  // namespace mload
