#include "runtime/load/rejection.hpp"

#include <fmt/format.h>

namespace mload {

std::set<std::size_t> columns_of(const Expr& constraint) {
  std::set<std::size_t> columns;
  walk(constraint, [&columns](const Expr& node) {
    if (node.form == Expr::Form::column) columns.insert(node.slot);
  });
  return columns;
}

std::size_t only_column(const Expr& constraint) {
  const std::set<std::size_t> columns = columns_of(constraint);
  return columns.size() == 1 ? *columns.begin() : no_column;
}

Problem failed_check(const Table& table, Frame& frame) {
  for (const Check& check : table.checks) {
    const Value holds = evaluate(*check.condition, frame);
    if (holds.is_false() || holds.is_fault())
      return {.fault = holds.is_fault() ? holds.fault() : Fault::check,
              .column = only_column(*check.condition),
              .check = &check};
  }
  return {};
}

DatabaseError as_error(const Rejection& rejection, const Table& table) {
  const std::string place =
      table.name.shown + (rejection.column == no_column ? "" : "." + table.columns[rejection.column].shown());
  const std::string refusal = rejection.fault == Fault::refused ? fmt::format(" ({})", rejection.refusal) : "";
  // A job that went on after a blocked DELETE would load on top of rows that should have gone.
  const bool blocked = rejection.statement->verb == Verb::erase && !rejection.refusal.empty();
  return {blocked ? Fault::database_failure : rejection.fault,
          fmt::format("{}: {}{}.", place, describe(rejection.fault).cause, refusal)};
}

}  // namespace mload
