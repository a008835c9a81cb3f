#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string_view>

// A signal ends the process at once: the database rolls back by itself, and no temporary file has a name.
namespace mload {

// What a failure now would leave behind.
enum class Exposure : std::uint8_t { between_steps, in_task, committing, task_committed };

void handle_signals();
// A signal that ends the job ends this process too. 0 is none.
void pass_signals_to(pid_t process);
void set_exposure(Exposure exposure);
Exposure exposure();

// A sentence on whether the targets have changed, and what to do next.
std::string_view consequence(Exposure exposure);

}  // namespace mload
