#pragma once

#include <set>
#include <string>
#include <vector>

#include "interp/script/script_reader.hpp"

namespace mload {

// The variable that a SET assigns, in upper case.
std::string variable_set_by(const Cut& set);
// Those that its value may read.
std::vector<std::string> variables_read_by(const Cut& set);

// Which variables a password comes from or goes to, so that none of them is shown.
class Secrets {
 public:
  // ---- While reading ahead
  void foresee(const Cut& cut);
  // The LOGON may be in text that cannot be read yet, and may use any variable that nothing else does.
  void expect_unread_logon();
  // Hides the values of the SETs that have been foreseen, where they may be secret.
  void hide_foreseen();

  // ---- While running
  // Takes the secrets of a statement with its variables substituted. After the LOGON's, a variable is secret only if
  // its value has to do with one of them.
  void meet(const Cut& cut, std::string_view substituted);
  bool is_secret(const std::string& variable) const;
  bool is_secret(const std::string& variable, const std::string& value) const;

 private:
  void meet_set(const Cut& set);

  std::set<std::string> secret_;     // names in upper case
  std::set<std::string> suspected_;  // their SETs are hidden, but their uses are not
  std::set<std::string> shown_;
  std::vector<Cut> sets_;
  std::size_t sets_before_unread_ = 0;
  bool has_unread_logon_ = false;
  bool has_seen_logon_ = false;
  std::vector<std::string> known_;
  bool knows_all_ = false;
};

}  // namespace mload
