#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "interp/script/script_reader.hpp"

namespace mload::lint {

// The ways through a script's IFs, for declarations that depend on them. On one path, IFs that compare the same thing
// agree with each other. There are as many paths as it takes to reach every declaration.
class Paths {
 public:
  void on_if(const Cut& cut);
  void on_else();
  void on_endif();
  // Whether a declaration here is on this path. If not, a later path will come here.
  bool reaches();
  // Starts the next path, if there is need of one.
  bool next();

 private:
  using Values = std::map<std::string, std::string>;          // by what is compared
  using Branch = std::tuple<std::string, std::size_t, bool>;  // the file, the place of the IF, and whether it is ELSE

  struct Open {
    Branch branch;
    std::string subject;
    std::string value;
    bool wants_equal;
  };

  bool is_taken(const Open& open) const { return (values_.at(open.subject) == open.value) == open.wants_equal; }

  Values values_;
  std::vector<Open> open_;
  std::set<Branch> tried_;
  std::map<Branch, Values> untried_;
  int taken_ = 1;
};

}  // namespace mload::lint
