#pragma once

#include <string>

#include "interp/site.hpp"

namespace mload {

// Runs `first_commands`, if any, and then the script at `path` ("*" is standard input). Returns the exit status.
int run_job(Site site, const std::string& first_commands, const std::string& path);

}  // namespace mload
