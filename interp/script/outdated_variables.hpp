#pragma once

#include <set>
#include <string>
#include <vector>

#include "interp/script/restart_log.hpp"
#include "interp/script/script_reader.hpp"
#include "interp/script/support.hpp"

namespace mload {

// A restart gives each ACCEPT its earlier values. These are the variables that would otherwise have new ones. A batch
// number should stay, but a file's name must not: the job would load yesterday's file and pass over today's.
class OutdatedVariables {
 public:
  // Notes the variables of an ACCEPT that a restart has given `earlier` values.
  void compare(const ast::Accept& accept, const std::vector<Accepted>& earlier, const RestartLog& log,
               const Site& site);
  // A file that the job itself has written since says nothing of what the operator wants. So each step that can write
  // one logs what the ACCEPTs so far would now read.
  void watch(const ast::Accept& accept);
  Json state_of_files(const Site& site) const;

  // Follows them through a SET, and throws JobError at an IMPORT whose file they name.
  void meet(const Cut& cut, const std::string& log_table);

 private:
  void add(const std::string& name);

  std::vector<ast::Accept> watched_;
  std::set<std::string> names_;  // in upper case
};

}  // namespace mload
