#pragma once

#include <string>
#include <vector>

#include "interp/script/job_state.hpp"

namespace mload {

// Makes loads of one table take turns, from before their error tables are looked at until these are cleaned up.
// A claim ends with its process, so a dead job holds nothing.
class TargetClaims {
 public:
  // Waits, saying so, up to TABLEWAIT or else TENACITY. Other locks are then awaited as long.
  TargetClaims(const LoadPlan& plan, const ast::Begin& begin, JobState& job, const RestartLog& log);
  TargetClaims(const TargetClaims&) = delete;
  TargetClaims& operator=(const TargetClaims&) = delete;
  ~TargetClaims();

 private:
  Dialect& dialect_;
  std::vector<std::string> held_;
};

}  // namespace mload
