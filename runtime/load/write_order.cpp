#include "runtime/load/write_order.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <utility>

#include "runtime/load/likeness.hpp"
#include "runtime/load/strategy.hpp"

namespace mload {

WriteOrder::WriteOrder(const LoadPlan& plan, bool database_reuses_numbers)
    : plan_(plan), database_reuses_numbers_(database_reuses_numbers), insert_rounds_(plan.targets.size()) {
  for (const Statement& statement : plan.statements) habits_.push_back(habits_of(statement));
}

WriteOrder::Habits WriteOrder::habits_of(const Statement& statement) const {
  const Table& table = plan_.targets[statement.target].table;
  const bool inserts = statement.verb == Verb::insert;
  // Identical rows that only their values locate cannot be written one at a time.
  const bool separable = inserts || !table.located_by_value;
  const bool cascades = may_cascade(plan_, statement);
  const bool may_collide = statement.verb == Verb::update && (table.has_cross_checks || moves_a_key(statement, table));
  Habits habits{.group = inserts ? statement.target : plan_.targets.size() + plan_.number_of(statement),
                .is_fence = !separable || cascades || table.has_triggers || table.is_view || table.has_cross_checks,
                .is_alone = separable && (table.has_triggers || table.references(table) || may_collide)};
  add_unique_ties(statement, habits);
  for (std::size_t other = 0; other < plan_.targets.size(); ++other) {
    add_foreign_ties(statement, statement.target, other, habits);
    if (other != statement.target) add_foreign_ties(statement, other, statement.target, habits);
  }
  return habits;
}

void WriteOrder::add_unique_ties(const Statement& statement, Habits& habits) const {
  const Table& table = plan_.targets[statement.target].table;
  if (only_inserts(plan_, statement.target)) return;
  const Role role = statement.verb == Verb::insert  ? Role::claimer
                    : statement.verb == Verb::erase ? Role::freer
                                                    : Role::mover;
  for (const UniqueKey& key : table.unique_keys) {
    if (role == Role::mover && !may_change(statement, table, key.columns)) continue;
    // A number that the database draws meets no other, unless it goes by the rows that are there.
    const auto is_drawn = [&](std::size_t column) {
      return omits(statement, column) && table.columns[column].generated != Generated::computed;
    };
    const bool draws = role == Role::claimer && std::ranges::all_of(key.columns, is_drawn);
    if (draws && !database_reuses_numbers_) continue;
    Tie& tie = habits.ties.emplace_back(Tie{&key, role, key.columns});
    std::erase_if(tie.columns, [&](std::size_t i) {
      const Column& column = table.columns[i];
      const auto leaves_out = [&](const Statement& other) {
        return other.target == statement.target && other.verb == Verb::insert && omits(other, i);
      };
      return !has_likeness(column) || column.generated == Generated::computed ||
             ((database_reuses_numbers_ || key.columns.size() > 1) &&
              std::ranges::any_of(plan_.statements, leaves_out));
    });
  }
}

// Only a parent's arrival needs a tie: whatever takes one away may cascade, and so is a fence.
void WriteOrder::add_foreign_ties(const Statement& statement, std::size_t child, std::size_t parent,
                                  Habits& habits) const {
  const Table& child_table = plan_.targets[child].table;
  const Table& parent_table = plan_.targets[parent].table;
  for (const ForeignKey& key : child_table.foreign_keys) {
    if (!key.references(parent_table)) continue;
    Tie from{&key, Role::child};
    Tie to{&key, Role::parent};
    for (std::size_t i = 0; i < key.columns.size(); ++i) {
      const Column& column = child_table.columns[key.columns[i]];
      const std::optional<std::size_t> referenced = parent_table.find(key.parent_columns[i]);
      if (!referenced || !share_likeness(column, parent_table.columns[*referenced])) continue;
      if (column.generated == Generated::computed) continue;
      from.columns.push_back(key.columns[i]);
      to.columns.push_back(*referenced);
    }
    const bool inserts = statement.verb == Verb::insert;
    if (statement.target == child &&
        (inserts || key.columns.empty() || may_change(statement, child_table, key.columns)))
      habits.ties.push_back(from);
    if (statement.target == parent && inserts) habits.ties.push_back(to);
  }
}

Turn WriteOrder::add(const Write& write, Row old_row) {
  const Statement& statement = *write.statement;
  const Habits& habits = habits_[plan_.number_of(statement)];
  const Table& table = plan_.targets[statement.target].table;
  touched_.clear();
  const auto is_known = [&](const Tie& tie) {
    return touch(tie, table, write.row) && (tie.role != Role::mover || touch(tie, table, old_row));
  };
  if (habits.is_fence || !std::ranges::all_of(habits.ties, is_known)) return add_fence(habits);

  std::size_t round = first_open_round_;
  for (const auto& [value, role] : touched_) {
    const auto last = last_touches_.find(value);
    if (last == last_touches_.end()) continue;
    round = std::max(round, last->second.round + (role == last->second.role && role != Role::mover ? 0 : 1));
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

Turn WriteOrder::add_fence(const Habits& habits) {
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
