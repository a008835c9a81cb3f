#pragma once

#include <functional>

#include "runtime/db/database.hpp"
#include "runtime/load/acquisition.hpp"

// The application phase. The caller holds the transaction, so that its own records can commit with the rows.
namespace mload {

// Keeps other writers from the targets until the transaction ends.
void lock_targets(Database& database, const LoadPlan& plan);

// Applies what was acquired, and writes the UV rows. `progressed` is told the fraction that is done.
void apply_changes(Database& database, const LoadPlan& plan, Acquisition& acquired, const Resources& resources,
                   const std::function<void(double)>& progressed);

// Applies the plan's first statement once, with these values of a layout's fields.
Outcome apply_once(Database& database, const LoadPlan& plan, Row fields, const Resources& resources);

// Applies the plan's UPDATE or DELETE to the rows that a join found. Each has the target's columns, its locator, and
// then whatever else the statement reads as its inputs.
Outcome apply_to_rows(Database& database, const LoadPlan& plan, const RowProducer& produce, const Resources& resources);

}  // namespace mload
