#include "interp/script/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <tuple>

#include "runtime/job_error.hpp"

namespace mload {
namespace {

std::atomic<Exposure> current = Exposure::between_steps;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

std::atomic<pid_t> child = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void stop(int signal) {
  if (const pid_t running = child; running > 0) ::kill(running, signal);
  for (const std::string_view text :
       {std::string_view("mload: error: stopped by a signal\nmload: "), consequence(current), std::string_view("\n")}) {
    if (::write(STDERR_FILENO, text.data(), text.size()) < 0) break;
  }
  ::_exit(return_code::fatal);
}

}  // namespace

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup asks for SIGHUP to be ignored.
    if (std::signal(signal, stop) == SIG_IGN && signal == SIGHUP) std::ignore = std::signal(signal, SIG_IGN);
  }
  // The write then fails with an error that can be reported. Unlike SIG_IGN, this is not passed on to SYSTEM commands.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, [](int) {});
}

void pass_signals_to(pid_t process) { child = process; }

void set_exposure(Exposure exposure) { current = exposure; }
Exposure exposure() { return current; }

std::string_view consequence(Exposure exposure) {
  switch (exposure) {
    case Exposure::in_task: return "The task has not changed its targets. Running the job again resumes at this task.";
    case Exposure::committing:
      return "The task's targets have either all of its changes or none. Running the job again finds out, and finishes "
             "it.";
    case Exposure::task_committed:
      return "The task's changes to its targets are committed. Running the job again resumes after it.";
    default:
      return "No task was under way, and no target has a change in part. Running the job again resumes where it "
             "stopped.";
  }
}

}  // namespace mload
