#include "interp/script/task_transaction.hpp"

#include <algorithm>

#include "interp/script/signals.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/stop_request.hpp"

namespace mload {

// After DDL in its transaction, SQLite reads its whole schema again for each row that it refuses.
bool keeps_ddl_apart(const Dialect& dialect, const LoadPlan& plan) {
  const auto may_refuse = [](const Target& target) {
    const Table& table = target.table;
    return table.has_row_checks || table.has_cross_checks || table.has_triggers || table.is_referenced ||
           !table.foreign_keys.empty() || table.unique_keys.size() > 1;
  };
  return dialect.commits_ddl() ||
         (dialect.product() == Product::sqlite && std::ranges::any_of(plan.targets, may_refuse));
}

TaskTransaction::TaskTransaction(Database& database, ErrorTables& error_tables, const LoadPlan& plan)
    : database_(database), error_tables_(error_tables), keeps_ddl_apart_(keeps_ddl_apart(database.dialect(), plan)) {}

bool TaskTransaction::begin() {
  if (transaction_) return false;
  if (keeps_ddl_apart_) error_tables_.create();
  transaction_.emplace(database_);
  if (!keeps_ddl_apart_) error_tables_.create();
  return true;
}

void TaskTransaction::commit(const Outcome& outcome, const std::function<void()>& conclude) {
  error_tables_.note_filled(outcome);
  conclude();
  if (!keeps_ddl_apart_) error_tables_.drop_empty(outcome);
  // The signal may have ended the writer of a pipe too, and so cut the input short.
  heed_stop_request();
  if (!outcome.reached_error_limit) set_exposure(Exposure::committing);
  transaction_.value().commit();
  if (!outcome.reached_error_limit) set_exposure(Exposure::task_committed);
}

void TaskTransaction::clean_up(const Outcome& outcome) {
  if (keeps_ddl_apart_) error_tables_.drop_empty(outcome);
}

}  // namespace mload
