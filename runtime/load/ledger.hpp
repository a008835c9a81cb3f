#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/db/database.hpp"
#include "runtime/load/outcome.hpp"
#include "runtime/load/plan.hpp"
#include "runtime/load/rejection.hpp"

namespace mload {

// A write that the rules allow. The database may still refuse it.
struct Write {
  const Statement* statement;
  std::uint64_t record;
  std::size_t uniqueness;
  Row row;               // the new row, or for a delete the old one
  bool is_half = false;  // of an upsert whose INSERT went to ET
};

// Counts what the application phase does, and keeps rejected rows for the UV tables. For a target with no UV
// table, as outside a task, the first rejection is thrown as a DatabaseError.
class Ledger {
 public:
  Ledger(Database& database, const LoadPlan& plan, Outcome& outcome, const Resources& resources);

  TargetCounts& counts(const Statement& statement) { return outcome_.targets[statement.target]; }
  void count(const Write& write) {
    ++counts(*write.statement).changes(write.statement->verb);
    if (write.is_half) count_half(write);
  }
  void reject(const Rejection& rejection);
  void count_cut(const Statement& statement, std::uint64_t record, std::size_t column);
  void count_taken_by_trigger(const Statement& statement, std::uint64_t record);

  // These may write rejected rows, so they must be called outside any savepoint.
  void settle();
  void flush();

  // Everything reported after mark() is forgotten by undo().
  void mark();
  void undo();
  bool is_overfull() const { return arena_.used() > 4 * memory_; }

 private:
  struct Pending {
    std::size_t target;
    Value* row;
  };

  void count_half(const Write& write);
  void write(std::size_t target, Rows rows);

  Database& database_;
  const LoadPlan& plan_;
  Outcome& outcome_;
  std::size_t memory_;
  std::vector<std::optional<Table>> tables_;
  Arena arena_;
  std::vector<Pending> pending_;
  std::vector<Value> row_;
  Tally tentative_;
  std::vector<TargetCounts> marked_counts_;
  std::size_t marked_rows_ = 0;
};

}  // namespace mload
