#include "runtime/load/write_order.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <utility>

#include "runtime/load/likeness.hpp"

namespace mload {

WriteOrder::WriteOrder(const LoadPlan& plan, const Dialect& dialect)
    : plan_(plan), insert_rounds_(plan.targets.size()) {
  for (const Statement& statement : plan.statements) habits_.push_back(habits_of_writes(plan, statement, dialect));
}

Turn WriteOrder::add(const Write& write, Row old_row) {
  const Statement& statement = *write.statement;
  const WriteHabits& habits = habits_[plan_.number_of(statement)];
  const Table& table = plan_.targets[statement.target].table;
  touched_.clear();
  const auto is_known = [&](const Tie& tie) {
    return touch(tie, table, write.row) && (tie.role != Tie::Role::mover || touch(tie, table, old_row));
  };
  if (habits.is_fence || !std::ranges::all_of(habits.ties, is_known)) return add_fence(habits);

  std::size_t round = first_open_round_;
  for (const auto& [value, role] : touched_) {
    const auto last = last_touches_.find(value);
    if (last == last_touches_.end()) continue;
    round = std::max(round, last->second.round + (role == last->second.role && role != Tie::Role::mover ? 0 : 1));
  }
  if (statement.verb == Verb::insert)
    round = insert_rounds_[statement.target] = std::max(round, insert_rounds_[statement.target]);
  for (const auto& [value, role] : touched_) last_touches_[value] = {round, role};
  last_round_ = std::max(last_round_, round);
  fence_group_.reset();
  return {round, habits.group};
}

// False if there is no telling which value the row has.
bool WriteOrder::touch(const Tie& tie, const Table& table, Row row) {
  likeness_.clear();
  for (const std::size_t column : tie.columns) {
    if (row[column].is_null()) return true;  // the database lets it pass
    if (!append_likeness(likeness_, row[column], table.columns[column])) return false;
  }
  touched_.emplace_back(boost::hash_value(std::tie(tie.key, likeness_)), tie.role);
  return true;
}

Turn WriteOrder::add_fence(const WriteHabits& habits) {
  if (std::exchange(fence_group_, habits.group) != habits.group || habits.is_alone) ++last_round_;
  first_open_round_ = last_round_ + 1;
  return {last_round_, habits.group};
}

// A new map, because clear() would cost every small batch as much as the largest.
void WriteOrder::forget() {
  last_touches_ = decltype(last_touches_)();
  first_open_round_ = last_round_;
}

}  // namespace mload
