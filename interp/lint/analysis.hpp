#pragma once

#include <map>
#include <memory>
#include <set>
#include <variant>
#include <vector>

#include "interp/bind/task.hpp"
#include "interp/lint/paths.hpp"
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
  bool reads_by_guess = false;               // an IMPORT or a layout has a value known only at run time
  bool writes_by_guess = false;              // a statement has
};

// What is known of a script from outside it.
struct Surroundings {
  std::set<std::string> variables;            // that get their values from a shell, in upper case
  std::map<std::size_t, std::string> values;  // of those that the shell script sets to a constant, by offset
  std::optional<Span> template_variable;      // the first ${NAME} of a file that is no shell script
  bool has_start = true;                      // otherwise the job has statements before these
  bool has_end = true;
  std::shared_ptr<const ScriptFile> first_commands;
  bool knows_all_tables = false;
  bool reads_data = false;
  bool has_ddl = false;  // definitions of the targets were given
};

// Of one path through the script.
struct Analysis {
  const Site& site;
  Surroundings surroundings;
  std::shared_ptr<const ScriptFile> file;
  std::vector<Step> steps;
  std::vector<Task> tasks;
  std::vector<ScriptError> errors;
  bool is_whole = true;  // no statement or file was beyond reading
  bool has_other_paths = false;
  std::vector<Place> unread;           // statements that may be sound, but cannot be read before the job runs
  std::map<std::string, Span> run_at;  // for each other file, the RUN in this one that leads to it
  std::string log_table_user;          // another script with the same log table
};

// The session must be rehearsing. Its catalogue holds the definitions known beforehand, and gains the script's.
Analysis analyse(const std::shared_ptr<const ScriptFile>& file, Session& session, const Surroundings& surroundings,
                 Paths& paths);

}  // namespace mload::lint
