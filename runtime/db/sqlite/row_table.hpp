#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <sqlite3.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "runtime/db/database.hpp"

namespace mload {

// Shows a batch of rows to SQLite as a virtual table with columns c0, c1 and so on. One statement then takes any
// number of rows, with no binding and no copy.
class RowTable {
 public:
  // Returns the table's name. The slots and rows must outlive the statement that reads it.
  std::string show(sqlite3* connection, const Slots& slots, Rows rows);

  // Shows as NULL each rowid in that slot that follows the highest so far. SQLite then appends the row without a
  // search.
  void leave_out_next_rowids(std::size_t slot, std::int64_t highest) { numbering = {static_cast<int>(slot), highest}; }
  // Makes the SQL function mload_value(rowid, n) give slot n of the row that has this rowid in its last slot.
  // Without such a row, the last slot is NULL and the others fail.
  void show_by_rowid(sqlite3* connection);

  struct Numbering {
    int slot = -1;
    std::int64_t highest = 0;
  } numbering;
  const Slots* slots = nullptr;
  Rows rows;
  std::string scratch;

 private:
  static void give_value(sqlite3_context* context, int count, sqlite3_value** arguments);

  std::set<std::size_t> widths_;
  std::optional<boost::unordered_flat_map<std::int64_t, Row>> by_rowid_;
};

}  // namespace mload
