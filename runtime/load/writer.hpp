#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/db/database.hpp"

namespace mload {

// The database changed another number of rows than it was given. That ends the job, unless the rows were only presumed.
class Miscount : public JobError {
 public:
  using JobError::JobError;
};

// Reads and writes one table in bulk. A row has a value for each column and then, if it was fetched, its locator.
class Writer {
 public:
  Writer(Database& database, const Table& table);

  std::size_t row_width() const { return table_.columns.size() + table_.locator.size(); }

  // Gives `sink` the rows whose `key` columns equal those of one of `keys` (NULL equals NULL), and perhaps others too.
  // Each key has just the key's values, and no two are equal. Columns that are not `wanted` are omitted.
  void fetch(const Columns& key, Rows keys, const Columns& wanted, bool with_locator, const RowSink& sink) const;

  // Rows that leave different columns to the database cannot share an INSERT, and may not keep their order in one call.
  bool omit_the_same(Row left, Row right) const;

  // Each may throw Miscount.
  void insert(Rows rows) const;
  void update(const Columns& changed, Rows rows) const;
  void erase(Rows rows) const;

  // For a table with triggers, each of which must see the table as the rows before its own have left it. The rows omit
  // the same.
  void insert_each(Rows rows, const std::function<void(std::size_t row)>& taken_by_trigger) const;

  // The rows so far that the database did not change, because a trigger stood in for the write.
  std::uint64_t taken_by_triggers() const { return taken_by_triggers_; }

  Database& database() const { return database_; }

 private:
  void for_each_locating(Rows rows, const std::function<void(const Match&, Rows)>& write) const;
  void for_each_locating_by_value(Slots slots, Rows rows, const std::function<void(const Match&, Rows)>& write) const;
  Slots given_values(Row row) const;
  std::uint64_t insert_defaults(std::size_t count) const;
  void check_count(std::uint64_t changed, std::size_t expected, std::string_view verb) const;

  Database& database_;
  const Table& table_;
  mutable std::uint64_t taken_by_triggers_ = 0;
  Columns optional_;  // that an insert may leave to the database
};

// Writes items 0 to count - 1 in order, as many at a time as the database will take, and reports each that it refuses.
void write_around_refusals(Database& database, std::size_t count,
                           const std::function<void(std::size_t first, std::size_t count)>& write,
                           const std::function<void(std::size_t item, const DatabaseError&)>& refused);

}  // namespace mload
