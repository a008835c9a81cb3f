#pragma once

#include <functional>
#include <vector>

#include "runtime/load/change.hpp"
#include "runtime/load/ledger.hpp"
#include "runtime/load/plan.hpp"

namespace mload {

// The rows of a target, as the changes so far have left them.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  // Visits at least the rows that match the change's lookups, in an order that does not depend on the database.
  virtual void visit(const Change& change, const std::function<void(Row)>& visitor) = 0;
  // Whether storing the row would repeat a unique key, or a row of a SET table. `replaced` may be null.
  virtual Fault find_repetition(const Statement& statement, Row row, Row replaced) = 0;
  // Makes the write, and counts it. An update or delete concerns the row being visited.
  virtual void write(const Write& write) = 0;
};

// Teradata's DML semantics, written once: what one change does to a store, and which rows it rejects.
class Player {
 public:
  Player(const LoadPlan& plan, Store& store, Ledger& ledger) : plan_(plan), store_(store), ledger_(ledger) {}

  void play(const Change& change);

 private:
  void insert(const Statement& statement, std::uint64_t record, Row row, std::size_t uniqueness);
  void change_row(const Change& change, Row row);
  bool matches_lookups(const Change& change, Row row) const;
  Problem assign(const Change& change, Row row);
  Problem check(const Statement& statement, Row row, Row replaced);
  void finish(const Write& write, Problem problem);
  void miss(const Change& change);
  void reject_whole(const Change& change, Problem problem);
  const Table& table_of(const Statement& statement) const { return plan_.targets[statement.target].table; }

  const LoadPlan& plan_;
  Store& store_;
  Ledger& ledger_;
  Frame frame_;
  std::vector<Value> new_row_;
  std::size_t rows_met_ = 0;  // by the current change
};

}  // namespace mload
