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
  bool may_have_rivals = false;      // they are sorted although the target has other unique keys: see rivals.hpp
  bool nets = true;                  // the database need only see the last state of a row
  Columns fetched;                   // the columns that are fetched for each key
  bool reads_only_key = false;       // a unique one that plain = compares, so that rows may be presumed
  bool foresees_no_refusal = false;  // the evaluator tests these inserts for all that the catalogue shows
};

std::vector<Stream> plan_streams(const LoadPlan& plan);

// Whether the first changes may be applied before the rest are read, and perhaps be undone.
bool may_apply_early(const LoadPlan& plan);

// Whether some index gets its new entries in no order.
bool scatters_writes(const LoadPlan& plan);

// Columns such that changes with unlike values in them concern different rows of the target, if there are any.
Columns read_ahead_key(const LoadPlan& plan, std::size_t target);

}  // namespace mload
