#pragma once

#include "interp/lint/rule.hpp"

namespace mload::lint {

struct Finding : Remark {
  const Rule* rule;
};

struct Report {
  std::vector<Analysis> analyses;  // of the file, or of each of its here-documents
  std::vector<Finding> findings;   // in the order of their places
};

// Applies every rule that is not silenced by the site or by a comment.
Report check(const std::shared_ptr<const ScriptFile>& file, const Site& site, const Catalog& tables, bool reads_data);

// The text with each safe replacement made.
std::string with_fixes(const ScriptFile& file, const std::vector<Finding>& findings);

}  // namespace mload::lint
