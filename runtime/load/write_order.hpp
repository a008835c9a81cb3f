#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/load/player.hpp"

namespace mload {

// When a write may be sent. Writes with the same turn can go as one statement.
struct Turn {
  std::size_t round = 0;
  std::size_t group = 0;  // the inserts into one target, or the writes of any other one statement

  auto operator<=>(const Turn&) const = default;
};

// Gives turns to writes of different rows, such that the database takes them by turn only if it would in input order.
// A write goes in a later round than any earlier one that has a unique or foreign key's value in common with it.
class WriteOrder {
 public:
  WriteOrder(const LoadPlan& plan, bool database_reuses_numbers);

  // `old_row` counts only for an update.
  Turn add(const Write& write, Row old_row);
  // For when the writes so far have been sent.
  void forget();

 private:
  // What a write does with a value. Two writes need no order if they have the same role, unless it is `mover`.
  enum class Role : std::uint8_t { claimer, freer, mover, parent, child };

  // A key by which a statement's writes may meet others.
  struct Tie {
    const void* key;
    Role role;
    Columns columns;  // those of the key that have a likeness
  };

  struct Habits {
    std::size_t group = 0;
    bool is_fence = false;  // no write may pass one of these
    bool is_alone = false;  // as a fence, it is a statement of its own
    std::vector<Tie> ties;
  };

  struct Touch {
    std::size_t round;
    Role role;
  };

  Habits habits_of(const Statement& statement) const;
  void add_unique_ties(const Statement& statement, Habits& habits) const;
  void add_foreign_ties(const Statement& statement, std::size_t child, std::size_t parent, Habits& habits) const;
  bool touch(const Tie& tie, const Table& table, Row row);
  Turn add_fence(const Habits& habits);

  const LoadPlan& plan_;
  bool database_reuses_numbers_;
  std::vector<Habits> habits_;  // for each statement

  // Values go by their hashes: a collision only costs a round.
  boost::unordered_flat_map<std::size_t, Touch> last_touches_;
  std::vector<std::pair<std::size_t, Role>> touched_;  // by the write in hand
  std::vector<std::size_t> insert_rounds_;  // for each target: its inserts keep their order, for the numbers they get
  std::size_t first_open_round_ = 0;
  std::size_t last_round_ = 0;
  std::optional<std::size_t> fence_group_;  // if the last write was a fence
  std::string likeness_;
};

}  // namespace mload
