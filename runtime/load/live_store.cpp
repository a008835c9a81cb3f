#include "runtime/load/live_store.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "runtime/db/dialect.hpp"
#include "runtime/load/effects.hpp"
#include "runtime/load/key_spellings.hpp"
#include "runtime/load/row_order.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// A SET table is asked for a whole row by its first columns; the rest are compared here.
constexpr std::size_t most_probed_columns = 16;

bool index_decides(const Table& table, const UniqueKey& key, Row row) {
  if (!key.teradata) return true;
  return std::ranges::none_of(
      key.columns, [&](std::size_t i) { return row[i].is_null() || has_other_spellings(table.columns[i], row[i]); });
}

}  // namespace

LiveStore::LiveStore(Database& database, const LoadPlan& plan, Ledger& ledger, const Resources& resources)
    : database_(database), plan_(plan), ledger_(ledger), resources_(resources), order_(plan, database.dialect()) {
  for (const Target& target : plan.targets) writers_.emplace_back(database, target.table);
}

const LiveStore::Usage& LiveStore::usage_of(const Statement& statement) {
  const auto [found, is_new] = usages_.try_emplace(&statement);
  Usage& usage = found->second;
  if (!is_new) return usage;
  const Table& table = plan_.targets[statement.target].table;
  usage.looked_up = statement.looked_up();
  usage.assigned = statement.assigned();
  const bool never_refused = statement.verb == Verb::erase && !table.is_referenced && !table.has_triggers;
  usage.fetched = never_refused ? needed_columns(statement, table) : all_columns(table);
  return usage;
}

void LiveStore::visit(const Change& change, const std::function<void(Row)>& visitor) {
  const auto visit_row = [&](Row row) {
    visitor(visited_ = row);
    ledger_.settle();
  };
  if (supplied_) {
    std::ranges::for_each(*supplied_, visit_row);
    return;
  }
  flush();
  const Statement& statement = *change.statement;
  const Table& table = plan_.targets[statement.target].table;
  const Usage& usage = usage_of(statement);
  std::vector<Value> values;
  for (const Lookup& lookup : statement.lookups) values.push_back(change.parameters[lookup.parameter]);

  // The rows may be the whole table, and the connection is needed again while they are visited.
  Sorter found(resources_.batch_memory());
  const bool in_order = usage.fetched.size() == table.columns.size();
  const auto fetch = [&] {
    writers_[statement.target].fetch(usage.looked_up, std::array<Row, 1>{values.data()}, usage.fetched, true,
                                     [&](std::span<const Value> row) {
                                       found.add(in_order ? whole_row_key(table, row.data()) : "", row);
                                       return true;
                                     });
  };
  look_for(table, values, fetch);
  SpoolReader reader = found.read();
  while (const Entry* entry = reader.next()) {
    values.clear();
    unpack(entry->packed, values);
    visit_row(values.data());
  }
}

// The database may refuse even to look for a value that its type or its encoding lacks; then no row has it.
void LiveStore::look_for(const Table& table, std::span<const Value> values, const std::function<void()>& fetch) {
  const auto may_be_refused = [&table](const Value& value) {
    return table.has_row_checks || (value.state() == Value::State::text && !is_plain(value.text()));
  };
  if (std::ranges::none_of(values, may_be_refused)) return fetch();
  try_writes(database_, fetch);
}

Fault LiveStore::find_repetition(const Statement& statement, Row row, Row replaced) {
  const Table& table = plan_.targets[statement.target].table;
  const auto repeats = [&](const Columns& columns) {
    if (std::ranges::any_of(columns, [row](std::size_t i) { return row[i].is_omitted(); })) return false;
    return (replaced == nullptr || !same_columns(table, columns, row, replaced)) &&
           holds(statement.target, columns, row);
  };
  if (statement.drops_identical_rows && !table.unique_keys.empty() && repeats(all_columns(table)))
    return Fault::duplicate_insert;
  for (const UniqueKey& key : table.unique_keys) {
    if (!index_decides(table, key, row) && repeats(key.columns)) return Fault::unique_key;
  }
  if (!table.is_set || !table.unique_keys.empty() || !repeats(all_columns(table))) return Fault::none;
  return replaced == nullptr ? Fault::duplicate_insert : Fault::duplicate_update;
}

bool LiveStore::holds(std::size_t target, const Columns& key, Row row) {
  flush();
  const Table& table = plan_.targets[target].table;
  Columns probed;
  std::vector<Value> values;
  for (const std::size_t column : key) {
    const bool helps = probed.size() < most_probed_columns || includes(table.primary_index, column);
    if (!helps || table.columns[column].equality == Equality::unknown) continue;
    probed.push_back(column);
    values.push_back(row[column]);
  }
  bool found = false;
  look_for(table, values, [&] {
    writers_[target].fetch(probed, std::array<Row, 1>{values.data()}, key, false, [&](std::span<const Value> stored) {
      found = same_columns(table, key, row, stored.data());
      return !found;
    });
  });
  return found;
}

void LiveStore::write(const Write& write) {
  const bool is_full = pending_.size() >= resources_.batch_rows || arena_.used() > resources_.batch_memory();
  const bool is_separable = !plan_.targets[write.statement->target].table.may_confuse_rows();
  if (is_full && (write.statement->verb == Verb::insert || is_separable)) flush();
  turns_.push_back(order_.add(write, visited_));
  Write& kept = pending_.emplace_back(write);
  if (write.statement->verb == Verb::insert) return;
  const std::size_t width = plan_.targets[write.statement->target].table.columns.size();
  std::vector<Value> row(visited_, visited_ + writers_[write.statement->target].row_width());
  std::copy_n(write.row, width, row.begin());
  kept.row = arena_.keep(row);
}

void LiveStore::flush() {
  if (pending_.empty()) return;
  std::vector<bool> refused(pending_.size());
  taken_by_trigger_.assign(pending_.size(), false);
  write_around_refusals(
      database_, pending_.size(), [this](std::size_t first, std::size_t count) { send(first, count); },
      [&](std::size_t item, const DatabaseError& error) {
        const Write& write = pending_[item];
        refused[item] = true;
        ledger_.reject(
            {write.statement, write.record, error.fault(), no_column, write.uniqueness, write.row, error.what()});
      });
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    if (refused[i]) continue;
    ledger_.count(pending_[i]);
    if (taken_by_trigger_[i]) ledger_.count_taken_by_trigger(*pending_[i].statement, pending_[i].record);
  }
  pending_.clear();
  turns_.clear();
  order_.forget();
  arena_.reset();
  ledger_.settle();
}

void LiveStore::send(std::size_t first, std::size_t count) {
  std::vector<std::size_t> items(count);
  std::iota(items.begin(), items.end(), first);
  const auto turn_of = [this](std::size_t item) { return turns_[item]; };
  if (!std::ranges::is_sorted(items, {}, turn_of)) std::ranges::stable_sort(items, {}, turn_of);

  for (auto first_of_group = items.begin(), next = first_of_group; next != items.end(); first_of_group = next) {
    next = std::find_if_not(next + 1, items.end(), [&](std::size_t item) { return goes_along(*first_of_group, item); });
    send_together({first_of_group, next});
  }
}

// Inserts that triggers watch are a statement each, but need not wait for each other's answers.
bool LiveStore::goes_along(std::size_t leader, std::size_t item) const {
  const Statement& statement = *pending_[leader].statement;
  if (statement.verb != Verb::insert) return turns_[item] == turns_[leader];
  const bool is_watched = plan_.targets[statement.target].table.has_triggers;
  return (is_watched ? turns_[item].group == turns_[leader].group : turns_[item] == turns_[leader]) &&
         writers_[statement.target].omit_the_same(pending_[leader].row, pending_[item].row);
}

void LiveStore::send_together(std::span<const std::size_t> items) {
  const Statement& statement = *pending_[items.front()].statement;
  const Writer& writer = writers_[statement.target];
  std::vector<Row> rows;
  for (const std::size_t item : items) {
    rows.push_back(pending_[item].row);
    taken_by_trigger_[item] = false;
  }
  if (statement.verb == Verb::insert && plan_.targets[statement.target].table.has_triggers)
    return writer.insert_each(rows, [&](std::size_t row) { taken_by_trigger_[items[row]] = true; });
  const std::uint64_t taken_before = writer.taken_by_triggers();
  switch (statement.verb) {
    case Verb::insert: writer.insert(rows); break;
    case Verb::update: writer.update(usage_of(statement).assigned, rows); break;
    case Verb::erase: writer.erase(rows); break;
  }
  taken_by_trigger_[items.front()] = writer.taken_by_triggers() > taken_before;
}

}  // namespace mload
