#pragma once

#include <map>

#include "interp/lint/rule.hpp"
#include "interp/sql/session.hpp"

namespace mload::lint {

struct Finding : Remark {
  const Rule* rule;
};

struct Report {
  std::vector<Analysis> analyses;  // of the file, or of each of its here-documents
  std::vector<Finding> findings;   // in the order of their places
};

// Checks scripts, one after another. It reads the site's database if the site names one, and never changes it.
class Linter {
 public:
  explicit Linter(Site site);

  const Site& site() const { return session_.site; }
  // Makes the tables that the file creates known to every later check.
  void learn_tables(const std::shared_ptr<const ScriptFile>& file);
  // Applies every rule that is not silenced by the site or by a comment.
  Report check(const std::shared_ptr<const ScriptFile>& file, bool reads_data = false);

 private:
  void note_log_table(Analysis& analysis);

  Session session_;
  bool has_database_;
  std::map<std::string, std::string> log_table_users_;
};

// The text with each safe replacement made.
std::string with_fixes(const ScriptFile& file, const std::vector<Finding>& findings);

}  // namespace mload::lint
