#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/db/dialect.hpp"

namespace mload {

// PostgreSQL's statements for Database's fetch, insert, update and erase. One row is passed as plain parameters, and
// several as one array for each slot.
class RowStatements {
 public:
  enum class Marks : std::uint8_t { numbered, question };

  struct Statement {
    std::string sql;
    std::vector<std::optional<std::string>> parameters;
    bool has_arrays;
  };

  RowStatements(const Dialect& dialect, Marks marks) : dialect_(dialect), marks_(marks) {}

  static bool takes_arrays(const Slots& slots, Rows rows) { return rows.size() > 1 && !slots.empty(); }

  Statement fetch(const Table& table, std::span<const Column* const> wanted, const Match& match, Rows keys) const;
  Statement insert(const Table& table, const Slots& values, Rows rows) const;
  Statement update(const Table& table, const Slots& values, const Match& match, Rows rows) const;
  Statement erase(const Table& table, const Match& match, Rows rows) const;

  // For Citus: the shard of each row in turn.
  Statement find_shards(const Table& table, const Slot& slot, Rows rows) const;
  // For rows that lie in few of the shards, with numbered marks.
  RowStatements for_few_shards() const {
    RowStatements narrowed = *this;
    narrowed.are_for_few_shards_ = true;
    return narrowed;
  }

 private:
  std::string shard_hints(const Table& table, const Match& match, Rows rows, std::size_t skipped) const;
  Statement with_condition(const std::string& start, const Table& table, const Match& match, Rows rows) const;

  const Dialect& dialect_;
  Marks marks_;
  bool are_for_few_shards_ = false;
};

}  // namespace mload
