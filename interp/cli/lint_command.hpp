#pragma once

#include <functional>
#include <string>
#include <vector>

#include "interp/site.hpp"

namespace mload {

inline constexpr int lint_misuse = 2;

struct LintOptions {
  std::vector<std::string> paths;
  std::vector<std::string> ddl_files;
  std::string format = "text";
  std::string explained;
  std::string first_commands;
  bool fixes = false;
  bool summarises = false;
  bool reads_data = false;
};

// Returns 0 if there is no error or warning, 1 if there is, and lint_misuse if the scripts could not be checked.
int run_lint_command(const std::function<Site()>& read_site, const LintOptions& options);

}  // namespace mload
