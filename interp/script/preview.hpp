#pragma once

#include <memory>
#include <string>

#include "interp/script/secrets.hpp"
#include "interp/script_text.hpp"
#include "interp/site.hpp"

namespace mload {

// What can be learnt of a script before any of it runs.
struct Preview {
  // Reads ahead through the file, and those that it surely runs. Hides the SETs that a password comes from, and
  // throws the first mistake that the job would surely meet, so that no DELETE runs ahead of a doomed task.
  // `is_whole` is false for a file that is only a part of its job.
  void read(const std::shared_ptr<const ScriptFile>& file, const Site& site, bool is_whole);

  bool may_log_on = false;
  bool surely_logs_on = false;
  Secrets secrets;
};

}  // namespace mload
