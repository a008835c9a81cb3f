#pragma once

#include <memory>
#include <set>
#include <variant>
#include <vector>

#include "interp/bind/task.hpp"
#include "interp/sql/session.hpp"

// All that can be known of a script without running it, gathered by the interpreter's own parser and binder.
namespace mload::lint {

struct Step {
  std::shared_ptr<const Written> origin;
  std::variant<ast::Command, ast::Sql> tree;
  bool is_conditional;  // inside an IF
  bool in_task;

  template <typename Tree>
  const Tree* command() const {
    return std::get_if<Tree>(std::get_if<ast::Command>(&tree));
  }
  template <typename Tree>
  const Tree* sql() const {
    return std::get_if<Tree>(std::get_if<ast::Sql>(&tree));
  }
};

struct Task {
  TaskDeclaration declared;
  LoadPlan plan;                             // a target whose definition is unknown has no columns
  bool is_bound;                             // every import and statement is in the plan
  std::size_t ends_at;                       // the number of steps so far
  std::vector<TableName> tables_in_the_way;  // error tables that exist, and cannot be used
};

struct Analysis {
  const Site& site;
  std::shared_ptr<const ScriptFile> file;
  std::vector<Step> steps;
  std::vector<Task> tasks;
  std::vector<ScriptError> errors;
  bool is_whole = true;                   // no statement or file was beyond reading
  std::optional<Span> template_variable;  // the first ${NAME} of a file that is no shell script
  std::string log_table_user;             // another script with the same log table
};

// The session must be rehearsing. Its catalogue holds the definitions known beforehand, and gains the script's.
// `outside` names, in upper case, the variables that get their values from outside the script.
Analysis analyse(const std::shared_ptr<const ScriptFile>& file, Session& session, bool knows_all_tables,
                 const std::set<std::string>& outside = {});

}  // namespace mload::lint
