#pragma once

#include "interp/lint/linter.hpp"

namespace mload::lint {

// `format` is text, gcc, json or sarif.
std::string format_findings(const std::vector<Finding>& findings, const std::string& format);

// How many scripts run unchanged, and what blocks the others. One list of findings for each script.
std::string summarise(const std::vector<std::vector<Finding>>& scripts, bool as_json);

// Every rule's entry.
std::string manual();

}  // namespace mload::lint
