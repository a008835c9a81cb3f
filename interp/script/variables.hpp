#pragma once

#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "grammar/expression_tree.hpp"
#include "runtime/load/outcome.hpp"
#include "runtime/value/expression.hpp"
#include "runtime/value/settings.hpp"

namespace mload {

// A job's own variables and the system's. Names ignore case.
class Variables {
 public:
  struct Variable {
    ExprPtr value;
    std::string text;  // what &name becomes
  };

  static bool is_system(const std::string& name);
  static std::vector<std::string> system_names();
  // A number if the text spells one, and otherwise a string. Either way &name gives the text back unchanged.
  static Variable from_text(const std::string& text, bool quoted);

  // Empty for a name that is unknown; without a value for one that ACCEPT found nothing for.
  std::optional<Variable> find(const std::string& name) const;
  // For a bare name in an expression: null if it is unknown.
  ExprPtr operand(const std::string& name) const;
  std::vector<std::string> names() const;

  // These throw BindError.
  void set(const ast::Name& name, Variable variable);
  Variable evaluate(const ast::Expr& expr, const Settings& settings) const;
  bool holds(const ast::Expr& condition, const Settings& settings) const;

  std::time_t start_time = std::time(nullptr);
  int last_code = 0;  // &SYSRC
  std::vector<ImportCounts> imports;
  std::vector<TargetCounts> targets;

 private:
  std::optional<Variable> find_system(const std::string& name) const;

  std::map<std::string, Variable> own_;
};

}  // namespace mload
