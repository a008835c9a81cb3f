#pragma once

#include <functional>

#include "interp/bind/declarations.hpp"
#include "interp/script/job_state.hpp"
#include "runtime/load/acquisition.hpp"

namespace mload {

// Acquires one import of a task, and tells the operator how that goes. `after_block` is called for each block of it.
void read_import(
    const TaskDeclaration& task, const LoadPlan& plan, std::size_t number, Acquisition& acquired, JobState& job,
    const std::function<void()>& after_block = [] {});

}  // namespace mload
