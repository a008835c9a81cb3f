#pragma once

#include <functional>
#include <optional>

#include "runtime/db/database.hpp"
#include "runtime/load/acquisition.hpp"
#include "runtime/load/stream_applier.hpp"

// The application phase. The caller holds the transaction, so that its own records can commit with the rows.
namespace mload {

// Keeps other writers from the targets until the transaction ends.
void lock_targets(Database& database, const LoadPlan& plan);

// Applies what is acquired, and writes the ET and UV rows.
class Application {
 public:
  Application(Database& database, const LoadPlan& plan, Acquisition& acquired, const Resources& resources);

  // Input that arrives in key order need not wait to be sorted: this starts on the first run of the first stream.
  // The database is then another thread's, until undo() or finish().
  void get_ahead();
  void undo();

  // Applies the rest, and adds to the acquisition's outcome. `progressed` is told the fraction that is done.
  void finish(const std::function<void(double)>& progressed = [](double) {});

 private:
  void settle_ahead();

  Database& database_;
  const LoadPlan& plan_;
  Acquisition& acquired_;
  Resources resources_;
  Outcome outcome_;
  std::optional<Savepoint> at_start_;
  Spool ahead_;  // what get_ahead() has started on and not yet settled
  std::optional<StreamApplier> applier_;
};

// Applies the plan's first statement once, with these values of a layout's fields.
Outcome apply_once(Database& database, const LoadPlan& plan, Row fields, const Resources& resources);

// Applies the plan's UPDATE or DELETE to the rows that a join found. Each has the target's columns, its locator, and
// then whatever else the statement reads as its inputs.
Outcome apply_to_rows(Database& database, const LoadPlan& plan, const RowProducer& produce, const Resources& resources);

}  // namespace mload
