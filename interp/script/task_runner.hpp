#pragma once

#include "interp/bind/declarations.hpp"
#include "interp/script/job_state.hpp"

namespace mload {

// Returns false if the task paused. Throws JobError.
bool run_task(const TaskDeclaration& task, const std::string& digest, JobState& job);

// Sets the job's counters and return code from a finished task's record.
void adopt_record(const Json& record, JobState& job);

}  // namespace mload
