#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "runtime/load/player.hpp"
#include "runtime/load/write_habits.hpp"

namespace mload {

// When a write may be sent. Writes with the same turn can go as one statement.
struct Turn {
  std::size_t round = 0;
  std::size_t group = 0;

  auto operator<=>(const Turn&) const = default;
};

// Gives turns to writes of different rows, such that the database takes them by turn only if it would in input order.
// A write goes in a later round than any earlier one that has a unique or foreign key's value in common with it.
class WriteOrder {
 public:
  WriteOrder(const LoadPlan& plan, const Dialect& dialect);

  // `old_row` counts only for an update.
  Turn add(const Write& write, Row old_row);
  // For when the writes so far have been sent.
  void forget();

 private:
  struct Touch {
    std::size_t round;
    Tie::Role role;
  };

  bool touch(const Tie& tie, const Table& table, Row row);
  Turn add_fence(const WriteHabits& habits);

  const LoadPlan& plan_;

  std::vector<WriteHabits> habits_;  // for each statement

  // Values go by their hashes: a collision only costs a round.
  boost::unordered_flat_map<std::size_t, Touch> last_touches_;
  std::vector<std::pair<std::size_t, Tie::Role>> touched_;  // by the write in hand
  std::vector<std::size_t> insert_rounds_;  // for each target: its inserts keep their order, for the numbers they get
  std::size_t first_open_round_ = 0;
  std::size_t last_round_ = 0;
  std::optional<std::size_t> fence_group_;  // if the last write was a fence
  std::string likeness_;
};

}  // namespace mload
