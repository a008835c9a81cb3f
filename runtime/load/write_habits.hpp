#pragma once

#include <cstdint>
#include <vector>

#include "runtime/db/dialect.hpp"
#include "runtime/load/plan.hpp"

namespace mload {

// A unique or foreign key by which a statement's writes may meet others.
struct Tie {
  // What a write does with the key's value. Two writes of one value need no order if they have the same role, unless
  // it is `mover`.
  enum class Role : std::uint8_t { claimer, freer, mover, parent, child };

  const void* key;  // tells it from other keys
  Role role;
  Columns columns;  // those whose likeness is known. With none, all rows seem to have one value
};

// What is known of a statement's writes before any is made.
struct WriteHabits {
  std::size_t group = 0;  // the inserts into one target share theirs
  bool is_fence = false;  // no other write may pass one of them
  bool is_alone = false;  // where one is a fence, it is a statement of its own
  std::vector<Tie> ties;
};

WriteHabits habits_of_writes(const LoadPlan& plan, const Statement& statement, const Dialect& dialect);

}  // namespace mload
