#pragma once

#include "runtime/load/change.hpp"
#include "runtime/load/strategy.hpp"
#include "runtime/load/writer.hpp"

namespace mload {

// Where changes read nothing of a row but its key, a fetch only tells that the row is there. So once a batch has found
// all its rows, the next ones are presumed, and the number that the database then changes proves it right or wrong.
class Presumption {
 public:
  Presumption(Database& database, const Table& table, const Stream& stream);
  Presumption(const Presumption&) = delete;
  Presumption& operator=(const Presumption&) = delete;
  ~Presumption() = default;

  bool is_warranted() const { return is_possible_ && found_all_; }
  void note_fetch(bool found_all) { found_all_ = found_all; }
  // A wrong guess wastes a batch's work, so there is no second one.
  void give_up() { is_possible_ = false; }

  // Whether the first change of a key would write to its row, and so put it to the test.
  bool tests(const Change& change) const;
  // What a fetch would give, if the row is there.
  Value* row_for(const Change& change, Arena& arena) const;
  // For those rows, which their key locates.
  const Writer& writer() const { return writer_; }

 private:
  const Columns& key_;
  Table table_;
  Writer writer_;
  bool is_possible_;
  bool found_all_ = false;
};

}  // namespace mload
