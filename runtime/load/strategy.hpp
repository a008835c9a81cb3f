#pragma once

#include <cstdint>
#include <vector>

#include "runtime/load/plan.hpp"

// Decides how far a task's changes may be sorted and batched without changing its result.
namespace mload {

// Changes that are spooled and applied together.
struct Stream {
  enum class Method : std::uint8_t {
    by_key,    // one target, whose keys are independent: each key's changes are played in memory
    by_row,    // the same for inserts into a SET table, with the whole row as the key
    in_order,  // each change meets the live table
  };

  Method method = Method::in_order;
  std::vector<std::size_t> targets;
  Columns key;  // what the changes are sorted by; in order, only plain inserts are, to suit an index
  bool inserts_only = true;
  bool nets = true;                  // the database need only see the last state of a row
  Columns fetched;                   // by key
  bool foresees_no_refusal = false;  // the evaluator tests these inserts for all that the catalogue shows
};

std::vector<Stream> plan_streams(const LoadPlan& plan);

// Whether the first changes may be applied before the rest are read, and perhaps be undone.
bool may_apply_early(const LoadPlan& plan);

// Whether some index gets its new entries in no order.
bool scatters_writes(const LoadPlan& plan);

// The columns by which a target's rows may be fetched before earlier changes are made, if there are any.
Columns read_ahead_key(const LoadPlan& plan, std::size_t target);

bool only_inserts(const LoadPlan& plan, std::size_t target);
// Whether an insert leaves the column to the database.
bool omits(const Statement& insert, std::size_t column);
// Whether the statement is an update that may change one of these columns, or of any unique key.
bool may_change(const Statement& statement, const Table& table, const Columns& columns);
bool moves_a_key(const Statement& statement, const Table& table);
// Whether a foreign key may carry the statement's effect to a target, or let a target's rows forbid it.
bool may_cascade(const LoadPlan& plan, const Statement& statement);

// The columns that an update or delete reads, or all if the evaluator may put the row in the UV table.
Columns needed_columns(const Statement& statement, const Table& table);

}  // namespace mload
