#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "grammar/command_tree.hpp"
#include "grammar/sql_tree.hpp"
#include "interp/script_text.hpp"

// The statements between BEGIN and END MLOAD only declare. This gathers them, and checks what needs no database.
namespace mload {

struct LayoutDeclaration {
  Declared<ast::Layout> layout;
  std::vector<Declared<std::variant<ast::Field, ast::TableFields>>> members;
};

using Dml = std::variant<ast::Insert, ast::Update, ast::Delete>;

struct LabelDeclaration {
  Declared<ast::Label> label;
  std::vector<Declared<Dml>> statements;
};

struct ImportDeclaration {
  Declared<ast::Import> import;
  std::shared_ptr<const LayoutDeclaration> layout;
  std::vector<std::size_t> labels;  // one for each APPLY
};

struct TaskDeclaration {
  Declared<ast::Begin> begin;
  std::vector<LabelDeclaration> labels;  // a delete task has one, without a name
  std::vector<ImportDeclaration> imports;
  std::optional<std::size_t> pause;  // after this many imports
};

const ast::TableName& table_of(const Dml& statement);
// Its values and its condition.
std::vector<const ast::Expr*> expressions_of(const Dml& statement);

class Declarations {
 public:
  using Origin = std::shared_ptr<const Written>;

  static bool is_declaration(const ast::Command& command);

  bool in_task() const { return task_.has_value(); }
  const std::optional<TaskDeclaration>& open_task() const { return task_; }

  // For the end of a script. Throws ScriptError.
  void require_closed() const;

  // Returns the task at its END MLOAD. Each throws BindError, and is then ready for the next statement.
  std::optional<TaskDeclaration> declare(const ast::Command& command, const Origin& origin);
  void declare(const ast::Sql& statement, const Origin& origin);
  // All the mistakes of the last IMPORT, of which only the first was thrown.
  const std::vector<BindError>& import_mistakes() const { return import_mistakes_; }
  bool in_layout() const { return open_layout_ != nullptr; }

 private:
  void begin(const ast::Begin& begin, const Origin& origin);
  void add_member(std::variant<ast::Field, ast::TableFields> member, const Origin& origin);
  void add_label(const ast::Label& label, const Origin& origin);
  void add_import(const ast::Import& import, const Origin& origin);
  std::shared_ptr<const LayoutDeclaration> find_layout(const ast::Name& name) const;
  TaskDeclaration end(const Origin& origin);
  TaskDeclaration& task(const Origin& origin);

  std::optional<TaskDeclaration> task_;
  std::map<std::string, std::shared_ptr<LayoutDeclaration>> layouts_;  // they outlive their task
  std::shared_ptr<LayoutDeclaration> open_layout_;
  std::set<std::string> field_names_;
  std::vector<BindError> import_mistakes_;
  bool label_is_open_ = false;
};

}  // namespace mload
