#include "runtime/load/player.hpp"

#include <algorithm>
#include <utility>

#include "runtime/value/key.hpp"

namespace mload {

void Player::play(const Change& change) {
  const Statement& statement = *change.statement;
  if (statement.verb == Verb::insert) return insert(statement, change.record, change.parameters.data(), 0);

  bool can_match = true;
  for (const Lookup& lookup : statement.lookups) {
    const Value& value = change.parameters[lookup.parameter];
    if (value.is_fault()) return reject_whole(change, {value.fault(), lookup.column});
    can_match &= value.is_present();
  }
  rows_met_ = 0;
  if (can_match) store_.visit(change, [this, &change](Row row) { change_row(change, row); });
  if (rows_met_ == 0) miss(change);
}

void Player::insert(const Statement& statement, std::uint64_t record, Row row, std::size_t uniqueness) {
  const Value* const end = row + statement.parameters.size();
  const Value* const failed = std::find_if(row, end, [](const Value& value) { return value.is_fault(); });
  frame_.arena.reset();
  finish({&statement, record, uniqueness, row}, failed == end
                                                    ? check(statement, row, nullptr)
                                                    : Problem{failed->fault(), static_cast<std::size_t>(failed - row)});
}

bool Player::matches_lookups(const Change& change, Row row) const {
  const Table& table = table_of(*change.statement);
  return std::ranges::all_of(change.statement->lookups, [&](const Lookup& lookup) {
    const Column& column = table.columns[lookup.column];
    return column.equality == Equality::unknown ||
           same_key(row[lookup.column], change.parameters[lookup.parameter], column.type);
  });
}

void Player::change_row(const Change& change, Row row) {
  const Statement& statement = *change.statement;
  if (!matches_lookups(change, row)) return;
  frame_.arena.reset();
  frame_.inputs = change.parameters.data();
  frame_.row = row;
  const Value holds = statement.condition ? evaluate(*statement.condition, frame_) : Value::truth(true);
  if (!holds.is_true() && !holds.is_fault()) return;

  Write write{&statement, change.record, rows_met_++, row};
  if (holds.is_fault() || statement.verb == Verb::erase) return finish(write, {holds.fault()});
  const Problem problem = assign(change, row);
  write.row = new_row_.data();
  write.is_half = statement.else_insert && change.inserted().empty();
  finish(write, problem ? problem : check(statement, write.row, row));
}

// Every right-hand side sees the old row.
Problem Player::assign(const Change& change, Row row) {
  const Table& table = table_of(*change.statement);
  new_row_.assign(row, row + table.columns.size());
  Problem first;
  for (const auto& [column, expr] : change.statement->assignments) {
    Value value = evaluate(*expr, frame_);
    if (value.is_null() && !table.columns[column].nullable) value = Fault::null_value;
    if (value.is_fault() && !first) first = {value.fault(), column};
    if (std::exchange(frame_.cut_text, false)) ledger_.count_cut(*change.statement, change.record, column);
    new_row_[column] = value;
  }
  return first;
}

Problem Player::check(const Statement& statement, Row row, Row replaced) {
  const Table& table = table_of(statement);
  frame_.row = row;
  if (const Problem problem = table.checks.empty() ? Problem{} : failed_check(table, frame_)) return problem;
  // Acquisition has tested an insert's partition.
  if (replaced != nullptr && table.partition && !evaluate(*table.partition, frame_).is_true())
    return {Fault::partition, only_column(*table.partition)};
  return {store_.find_repetition(statement, row, replaced)};
}

void Player::finish(const Write& write, Problem problem) {
  if (!problem) return store_.write(write);
  // IGNORE DUPLICATE is about whole rows: it never hides a repeated unique key.
  const bool duplicate = problem.fault == Fault::duplicate_insert || problem.fault == Fault::duplicate_update;
  if (duplicate && !write.statement->mark_duplicates) {
    ++ledger_.counts(*write.statement).ignored_duplicates;
    return;
  }
  ledger_.reject(
      {write.statement, write.record, problem.fault, problem.column, write.uniqueness, write.row, {}, problem.check});
}

void Player::miss(const Change& change) {
  const Statement& statement = *change.statement;
  if (statement.else_insert) {
    if (statement.mark_missing) ledger_.reject({&statement, change.record, Fault::missing_upsert});
    const std::span<const Value> row = change.inserted();
    if (!row.empty()) insert(*(&statement + 1), change.record, row.data(), 0);
  } else if (statement.mark_missing) {
    reject_whole(change, {statement.verb == Verb::update ? Fault::missing_update : Fault::missing_delete});
  } else {
    ++ledger_.counts(statement).ignored_missing;
  }
}

// With no row to show, the image is what the record itself gives.
void Player::reject_whole(const Change& change, Problem problem) {
  const Statement& statement = *change.statement;
  new_row_.assign(table_of(statement).columns.size(), Value());
  for (const auto& [column, value] : statement.assignments) {
    if (value->form == Expr::Form::input) new_row_[column] = change.parameters[value->slot];
  }
  for (const Lookup& lookup : statement.lookups) new_row_[lookup.column] = change.parameters[lookup.parameter];
  ledger_.reject({&statement, change.record, problem.fault, problem.column, 0, new_row_.data()});
}

}  // namespace mload
