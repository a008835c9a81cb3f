#pragma once

#include <sqlite3.h>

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

  const Slots* slots = nullptr;
  Rows rows;
  std::string scratch;

 private:
  std::set<std::size_t> widths_;
};

}  // namespace mload
