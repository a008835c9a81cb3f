#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string_view>

namespace mload {

// What a failure now would leave behind.
enum class Exposure : std::uint8_t { between_steps, in_task, committing, task_committed };

// A signal ends the process at once: the database rolls back by itself, and no temporary file has a name.
void handle_signals();
// From here on it first requests a stop, and leaves two seconds for the job to record its failure.
void let_signals_wait();
// A signal that ends the job ends this process too. 0 is none.
void pass_signals_to(pid_t process);
void set_exposure(Exposure exposure);
Exposure exposure();

// A sentence on whether the targets have changed, and what to do next.
std::string_view consequence(Exposure exposure);

}  // namespace mload
