#pragma once

#include <set>
#include <string>

#include "interp/script/script_reader.hpp"

namespace mload {

// A restart gives each ACCEPT its earlier values. These are the variables that would otherwise have new ones. A batch
// number should stay, but a file's name must not: the job would load yesterday's file and pass over today's.
class OutdatedVariables {
 public:
  void add(const std::string& name);
  // Follows them through a SET, and throws JobError at an IMPORT whose file they name.
  void meet(const Cut& cut, const std::string& log_table);

 private:
  std::set<std::string> names_;  // in upper case
};

}  // namespace mload
