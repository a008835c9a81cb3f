#include "runtime/load/write_habits.hpp"

#include <algorithm>
#include <optional>

#include "runtime/load/effects.hpp"
#include "runtime/load/likeness.hpp"

namespace mload {
namespace {

bool is_computed(const Column& column) { return column.generated == Generated::computed; }

bool is_ever_omitted(const LoadPlan& plan, std::size_t target, std::size_t column) {
  return std::ranges::any_of(plan.statements, [=](const Statement& statement) {
    return statement.target == target && omits(statement, column);
  });
}

std::optional<Tie> unique_tie(const LoadPlan& plan, const Statement& statement, const UniqueKey& key) {
  const Table& table = plan.targets[statement.target].table;
  if (statement.verb == Verb::update && !may_change(statement, table, key.columns)) return std::nullopt;
  // A value that the database draws afresh meets no other.
  const bool may_be_drawn = key.columns.size() == 1 && table.columns[key.columns.front()].draws_fresh_values;
  if (may_be_drawn && omits(statement, key.columns.front())) return std::nullopt;

  Tie tie{&key, Tie::Role::mover, key.columns};
  if (statement.verb != Verb::update) tie.role = statement.verb == Verb::insert ? Tie::Role::claimer : Tie::Role::freer;
  std::erase_if(tie.columns, [&](std::size_t i) {
    return !has_likeness(table.columns[i]) || is_computed(table.columns[i]) ||
           (!may_be_drawn && is_ever_omitted(plan, statement.target, i));
  });
  return tie;
}

Tie foreign_tie(const ForeignKey& key, const Table& child, const Table& parent, Tie::Role role) {
  Tie tie{&key, role};
  for (std::size_t i = 0; i < key.columns.size(); ++i) {
    const Column& column = child.columns[key.columns[i]];
    const std::optional<std::size_t> referenced = parent.find(key.parent_columns[i]);
    if (referenced && !is_computed(column) && share_likeness(column, parent.columns[*referenced]))
      tie.columns.push_back(role == Tie::Role::child ? key.columns[i] : *referenced);
  }
  return tie;
}

// Only a parent's arrival needs one: whatever takes a parent away may cascade, and so is a fence.
void add_foreign_ties(const Statement& statement, const Table& table, const Table& other, std::vector<Tie>& ties) {
  const bool inserts = statement.verb == Verb::insert;
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.references(other) && (inserts || key.columns.empty() || may_change(statement, table, key.columns)))
      ties.push_back(foreign_tie(key, table, other, Tie::Role::child));
  }
  for (const ForeignKey& key : other.foreign_keys) {
    if (inserts && key.references(table)) ties.push_back(foreign_tie(key, other, table, Tie::Role::parent));
  }
}

}  // namespace

WriteHabits habits_of_writes(const LoadPlan& plan, const Statement& statement, const Dialect& dialect) {
  const Table& table = plan.targets[statement.target].table;
  const bool inserts = statement.verb == Verb::insert;
  // Rows that cannot be told apart cannot be written one at a time.
  const bool separable = inserts || !table.may_confuse_rows();
  const bool reaches_far =
      table.has_triggers || table.is_view || table.has_cross_checks || may_cascade(plan, statement);
  // A new row may be the parent of an orphan that was there before.
  const bool may_adopt = dialect.nets_foreign_key_violations() && inserts && table.references(table);
  const bool may_collide = statement.verb == Verb::update && (table.has_cross_checks || moves_a_key(statement, table));
  WriteHabits habits{.group = inserts ? statement.target : plan.targets.size() + plan.number_of(statement),
                     .is_fence = !separable || reaches_far || may_adopt,
                     .is_alone = separable && (table.has_triggers || table.references(table) || may_collide)};
  for (const Target& other : plan.targets) add_foreign_ties(statement, table, other.table, habits.ties);
  if (only_inserts(plan, statement.target)) return habits;  // they keep their order in any case
  for (const UniqueKey& key : table.unique_keys) {
    if (const std::optional<Tie> tie = unique_tie(plan, statement, key)) habits.ties.push_back(*tie);
  }
  return habits;
}

}  // namespace mload
