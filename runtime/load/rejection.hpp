#pragma once

#include <cstdint>
#include <set>
#include <string_view>

#include "runtime/db/database.hpp"
#include "runtime/load/plan.hpp"

namespace mload {

// Why a change failed for one row.
struct Rejection {
  const Statement* statement;
  std::uint64_t record;
  Fault fault;
  std::size_t column = no_column;
  std::size_t uniqueness = 0;     // tells the rows of one change apart
  Row image = nullptr;            // of the failing row, if there is one
  std::string_view refusal = {};  // in the database's words, which may quote the row
  const Check* check = nullptr;
};

std::set<std::size_t> columns_of(const Expr& constraint);
// The column to blame for a constraint that fails, if it has just one.
std::size_t only_column(const Expr& constraint);

// The first of the table's CHECKs that the frame's row fails.
Problem failed_check(const Table& table, Frame& frame);

// The error that fails a statement outside a task.
DatabaseError as_error(const Rejection& rejection, const Table& table);

}  // namespace mload
