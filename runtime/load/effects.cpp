#include "runtime/load/effects.hpp"

#include <algorithm>
#include <set>

#include "runtime/value/conversion.hpp"

namespace mload {
namespace {

bool can_fail(const Expr& expr, const Statement& statement) {
  bool fails = false;
  walk(expr, [&](const Expr& node) {
    if (node.form == Expr::Form::input) {
      const Parameter& parameter = statement.parameters[node.slot];
      fails |= !parameter.early && !parameter.value->constant.is_present();
    }
    fails |= node.constant.is_fault() || (node.kernel && node.type.kind != Kind::boolean && node.name != fit_node);
  });
  return fails;
}

}  // namespace

bool only_inserts(const LoadPlan& plan, std::size_t target) {
  return std::ranges::all_of(plan.statements, [target](const Statement& statement) {
    return statement.target != target || statement.verb == Verb::insert;
  });
}

void overlook_idle_triggers(LoadPlan& plan) {
  if (std::ranges::count(plan.statements, Verb::insert, &Statement::verb) < std::ssize(plan.statements)) return;
  // Those of the table behind a view are not known.
  for (Target& target : plan.targets)
    target.table.has_triggers &= target.table.has_insert_triggers || target.table.is_view;
}

bool omits(const Statement& statement, std::size_t column) {
  return statement.verb == Verb::insert && statement.parameters[column].value->constant.is_omitted();
}

bool may_change(const Statement& statement, const Table& table, const Columns& columns) {
  return statement.verb == Verb::update && table.may_change(statement.assigned(), columns);
}

bool moves_a_key(const Statement& statement, const Table& table) {
  return std::ranges::any_of(table.unique_keys,
                             [&](const UniqueKey& key) { return may_change(statement, table, key.columns); });
}

// MariaDB lets a foreign key refer to any index.
bool may_cascade(const LoadPlan& plan, const Statement& statement) {
  const Table& table = plan.targets[statement.target].table;
  const auto is_moved = [&](const Columns& index) { return may_change(statement, table, index); };
  const auto has_parents = [](const Target& target) { return !target.table.foreign_keys.empty(); };
  return table.is_referenced && (statement.verb == Verb::erase || std::ranges::any_of(table.indexes, is_moved)) &&
         std::ranges::any_of(plan.targets, has_parents);
}

Columns needed_columns(const Statement& statement, const Table& table) {
  std::set<std::size_t> needed;
  bool fails = statement.verb == Verb::update &&
               (!table.checks.empty() || table.partition || (table.is_set && table.unique_keys.empty()));
  const auto read = [&](const Expr& expr) {
    fails |= can_fail(expr, statement);
    walk(expr, [&needed](const Expr& node) {
      if (node.form == Expr::Form::column) needed.insert(node.slot);
    });
  };
  for (const Lookup& lookup : statement.lookups) needed.insert(lookup.column);
  if (statement.condition) read(*statement.condition);
  for (const Assignment& assignment : statement.assignments) {
    read(*assignment.value);
    fails |= assignment.column == table.distribution_column;  // the whole row is written again
    fails |= assignment.value->form != Expr::Form::input;     // it may be NULL
  }
  return fails ? all_columns(table) : Columns(needed.begin(), needed.end());
}

}  // namespace mload
