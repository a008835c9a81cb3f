#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "interp/bind/declarations.hpp"
#include "interp/script/job_state.hpp"
#include "interp/script/script_reader.hpp"
#include "interp/script/support.hpp"

namespace mload {

// A restart gives each ACCEPT its earlier values. These are the variables that would otherwise have new ones. A run's
// number should stay, but the job must neither load yesterday's file, nor today's under yesterday's date.
class OutdatedVariables {
 public:
  explicit OutdatedVariables(JobState& job) : job_(job) {}

  // Notes, and warns of, the variables of an ACCEPT that a restart has given `earlier` values.
  void compare(const ast::Accept& accept, const std::vector<Accepted>& earlier);

  // A file that the job itself has written since says nothing of what the operator wants. So a command that can write
  // one is run this way, which logs any change to what the ACCEPTs so far would read.
  void watch(const ast::Accept& accept);
  void run_watched(const std::function<void()>& command);

  // Follows them through a SET, and throws JobError at an IMPORT whose file they name.
  void meet(const Cut& cut);
  // Logs which files a task is about to read. Throws JobError if the job uses one of them, and a file is another than
  // the unfinished run's.
  void check_inputs(const TaskDeclaration& task);

 private:
  std::optional<std::vector<Accepted>> read_again(const ast::Accept& accept) const;
  std::set<std::string> digests_of_files() const;
  RestartRefusal refusal(const std::string& reason) const;

  JobState& job_;
  std::vector<ast::Accept> watched_;
  bool has_met_system_ = false;
  std::set<std::string> names_;  // in upper case
  std::set<std::string> used_;   // those that bear on what is loaded
};

}  // namespace mload
