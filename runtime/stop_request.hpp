#pragma once

#include <atomic>

#include "runtime/job_error.hpp"

namespace mload {

// Set by a signal's handler, and never cleared. Long work and waits look at it between their steps.
inline std::atomic<bool> stop_is_requested = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

inline constexpr int stop_check_milliseconds = 100;

inline JobError stop_error() { return JobError("stopped by a signal"); }

// A call that a signal has interrupted fails in its own words, which would mislead.
inline const JobError& true_cause(const JobError& error) {
  static const JobError stop = stop_error();
  return stop_is_requested ? stop : error;
}

inline void heed_stop_request() {
  if (stop_is_requested) throw stop_error();
}

}  // namespace mload
