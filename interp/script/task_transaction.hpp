#pragma once

#include <functional>
#include <optional>

#include "interp/script/helper_tables.hpp"

namespace mload {

// Whether a task's error tables are created before its transaction and dropped after it, and not within it.
bool keeps_ddl_apart(const Dialect& dialect, const LoadPlan& plan);

// The one transaction of a task, with its error tables in place. It rolls back unless committed.
class TaskTransaction {
 public:
  TaskTransaction(Database& database, ErrorTables& error_tables, const LoadPlan& plan);

  // False if it has begun already.
  bool begin();
  // `conclude` writes what is to be the last of the transaction.
  void commit(const Outcome& outcome, const std::function<void()>& conclude = [] {});
  void clean_up(const Outcome& outcome);

 private:
  Database& database_;
  ErrorTables& error_tables_;
  bool keeps_ddl_apart_;
  std::optional<Transaction> transaction_;
};

}  // namespace mload
