#pragma once

#include <vector>

#include "runtime/db/database.hpp"
#include "runtime/value/arena.hpp"

namespace mload {

// The keys to ask a database for, so that it returns every row that Teradata would find.
//
// SQLite and PostgreSQL index text with only its ASCII letters folded. A key with a few other letters is therefore
// asked for in each of its spellings. If one has many, its column is left out and the caller picks from more rows.
class KeySpellings {
 public:
  KeySpellings(const Table& table, const Columns& key, Rows keys, bool database_folds_all_letters);

  const Slots& slots() const { return slots_; }
  Rows rows() const { return rows_; }
  bool is_indexed() const { return indexed_; }

 private:
  void add_spellings(std::vector<Value>& row, std::size_t slot);

  Slots slots_;
  Rows rows_;
  bool indexed_ = false;
  std::vector<Row> spelt_;
  Arena arena_{0};
};

// Whether the database's index might take this value of the column for another key than Teradata does.
bool has_other_spellings(const Column& column, const Value& value);

}  // namespace mload
