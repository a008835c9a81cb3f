#pragma once

#include <map>

#include "interp/lint/rule.hpp"
#include "interp/sql/session.hpp"

namespace mload::lint {

struct Finding : Remark {
  const Rule* rule;
};

struct Report {
  std::vector<Analysis> analyses;  // of each path through the file, or through its here-documents
  std::vector<Finding> findings;   // in the order of their places
};

struct Checks {
  bool reads_data = false;
  bool heeds_silencing = true;  // by the site, or by a comment
};

// Checks scripts, one after another. It reads the site's database if the site names one, and never changes it.
class Linter {
 public:
  explicit Linter(Site site, const std::string& first_commands = {});

  const Site& site() const { return session_.site; }
  // Makes the tables that the file creates known to every later check. Returns what it could not use.
  std::vector<Finding> learn_tables(const std::shared_ptr<const ScriptFile>& file);
  Report check(const std::shared_ptr<const ScriptFile>& file, const Checks& checks = {});

 private:
  void note_log_table(Analysis& analysis);
  void apply_rules(Analysis& analysis, const Checks& checks, std::vector<Finding>& findings);

  Session session_;
  Surroundings shared_;  // by all scripts
  std::map<std::string, std::string> log_table_users_;
};

// The text with each safe replacement made.
std::string with_fixes(const ScriptFile& file, const std::vector<Finding>& findings);

}  // namespace mload::lint
