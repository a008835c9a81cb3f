#pragma once

#include <memory>
#include <vector>

#include "interp/bind/catalog.hpp"
#include "interp/script/restart_log.hpp"
#include "runtime/load/plan.hpp"

namespace mload {

// The error tables of one task. Only those that the log says this job created are ever dropped.
class ErrorTables {
 public:
  // Clears away those of an unfinished attempt, and refuses to go on if another run's rows are in the way.
  ErrorTables(Database& database, RestartLog& log, const LoadPlan& plan, bool has_acquisition);

  // Where DDL commits by itself, these two go before and after the task's transaction; elsewhere within it.
  void create();
  void drop_empty(const Outcome& outcome);
  // Within the transaction, once the rows are written.
  void note_filled(const Outcome& outcome);

 private:
  struct Wanted {
    Table definition;
    std::size_t target;
    bool is_for_acquisition;

    bool has_rows(const Outcome& outcome) const;
  };

  bool borrow(const Table& definition);

  Database& database_;
  RestartLog& log_;
  std::vector<Wanted> wanted_;
  std::vector<Wanted> missing_;
  std::vector<std::string> leftovers_;  // of an earlier run
};

// For a run that changes nothing: those of the plan's error tables that exist, and cannot be used as they are.
std::vector<TableName> error_tables_in_the_way(const LoadPlan& plan, bool has_acquisition, const Catalog& catalog,
                                               Dialect& dialect);

// Drops those of the tables in these log entries that exist. Error tables with rows go only if `with_rows`, and none
// goes that has rows of another job. Returns the names of those that were kept.
std::vector<std::string> drop_helpers(Database& database, const RestartLog& log,
                                      const std::vector<RestartLog::Entry>& entries, bool with_rows);

// The same for the error tables of attempts at a task that has not finished.
void drop_unfinished_error_tables(Database& database, const RestartLog& log, bool with_rows);

// PAUSE ACQUISITION keeps the bytes of the inputs that it has read here, so that resuming needs none of their files.
class WorkTable {
 public:
  WorkTable(Database& database, RestartLog& log, TableName name)
      : database_(database), log_(log), name_(std::move(name)) {}

  // Stores the plan's first imports, as far as they are not stored yet.
  void store(const LoadPlan& plan, std::size_t count);
  // Makes the plan read from here those that are stored.
  void redirect(LoadPlan& plan) const;

 private:
  Database& database_;
  RestartLog& log_;
  TableName name_;
};

}  // namespace mload
