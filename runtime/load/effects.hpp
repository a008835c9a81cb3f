#pragma once

#include "runtime/load/plan.hpp"

// What a plan's statements read of their targets, and what they may do to them.
namespace mload {

bool only_inserts(const LoadPlan& plan, std::size_t target);
// A plan that only inserts need not mind the triggers of updates and deletes.
void overlook_idle_triggers(LoadPlan& plan);
// Whether the statement is an insert that leaves the column to the database.
bool omits(const Statement& statement, std::size_t column);
// Whether the statement is an update that may change one of these columns, or of any unique key.
bool may_change(const Statement& statement, const Table& table, const Columns& columns);
bool moves_a_key(const Statement& statement, const Table& table);
// Whether a foreign key may carry the statement's effect to a target, or let a target's rows forbid it.
bool may_cascade(const LoadPlan& plan, const Statement& statement);

// The columns that an update or delete reads, or all if the evaluator may put the row in the UV table.
Columns needed_columns(const Statement& statement, const Table& table);

}  // namespace mload
