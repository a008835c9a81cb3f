#include "interp/script/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <tuple>

#include "runtime/stop_request.hpp"

namespace mload {
namespace {

std::atomic<Exposure> current = Exposure::between_steps;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

std::atomic<pid_t> child = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

constexpr unsigned seconds_to_stop = 2;

void stop_at_once(int /*signal*/) {
  for (const std::string_view text :
       {std::string_view("mload: error: stopped by a signal\nmload: "), consequence(current), std::string_view("\n")}) {
    if (::write(STDERR_FILENO, text.data(), text.size()) < 0) break;
  }
  ::_exit(return_code::fatal);
}

void request_stop(int signal) {
  if (const pid_t running = child; running > 0) ::kill(running, signal);
  if (!stop_is_requested.exchange(true)) ::alarm(seconds_to_stop);
}

// Without SA_RESTART, so that a wait for a pipe or a command ends.
void on_ending_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    ::sigaction(signal, nullptr, &before);
    // nohup asks for SIGHUP to be ignored.
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace

void handle_signals() {
  on_ending_signals(stop_at_once);
  // The write then fails with an error that can be reported. Unlike SIG_IGN, this is not passed on to SYSTEM commands.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, [](int) {});
}

void let_signals_wait() {
  std::ignore = std::signal(SIGALRM, stop_at_once);
  on_ending_signals(request_stop);
}

void pass_signals_to(pid_t process) { child = process; }

void set_exposure(Exposure exposure) { current = exposure; }
Exposure exposure() { return current; }

std::string_view consequence(Exposure exposure) {
  switch (exposure) {
    case Exposure::in_task:
      return "The task has not changed its targets. What came before it stays done, and running the job again resumes "
             "at this task.";
    case Exposure::committing:
      return "The task's targets have either all of its changes or none. Running the job again finds out, and finishes "
             "it.";
    case Exposure::task_committed:
      return "The task's changes to its targets are committed. Running the job again resumes after it.";
    default:
      return "No task was under way, and no target has a change in part. Once the cause is mended, the job resumes "
             "where it stopped.";
  }
}

}  // namespace mload
