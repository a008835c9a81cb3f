#pragma once

#include "interp/listing/listing.hpp"
#include "runtime/load/acquisition.hpp"

// What --dry-run adds to a task's acquisition.
namespace mload {

// Shows the first records cut into fields, and the values that their statements would get. The import can still be
// read from its start afterwards, even from a pipe.
void show_first_records(const LoadPlan& plan, Import& import, Listing& listing);

// Adds to the outcome the UV rows that can be foreseen without looking at the target's rows.
void foresee_rejects(const LoadPlan& plan, Acquisition& acquired, const Resources& resources);

}  // namespace mload
