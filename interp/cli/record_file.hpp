#pragma once

#include "interp/cli/chosen_rejects.hpp"

namespace mload {

// Writes the records of rejects to the file of the options, framed as their inputs were, so that the same job reads it.
// Says on standard error what must be known before they are loaded. Throws JobError before it touches the file if it
// cannot write them all.
void write_records(ChosenRejects& rejects, const OperatorOptions& options);

}  // namespace mload
