#include "interp/bind/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/value/text.hpp"

namespace mload {
namespace {

Span whole(const Declarations::Origin& origin) {
  return Span::of(0, std::min(origin->text().find('\n'), origin->text().size()));
}

void check_tables(const ast::Begin& begin) {
  const auto refuse = [](Span span, const std::string& message) {
    throw BindError(Mistake::bad_option, span, message);
  };
  if (begin.tables.empty()) refuse(begin.span, "BEGIN MLOAD needs TABLES");
  if (begin.deletes && begin.tables.size() > 1) refuse(begin.tables[1].span, "a delete task has one table");
  if (begin.work_tables.size() > begin.tables.size())
    refuse(begin.work_tables.back().span, "there are more work tables than targets");
  if (begin.error_tables.size() > begin.tables.size()) {
    throw BindError(Mistake::bad_option, begin.error_tables.back().first.span,
                    "there are more pairs of error tables than targets",
                    "a blank separates a target's ET and UV tables, and a comma one target's from the next's");
  }
  if (begin.most_sessions == 0 || begin.least_sessions == 0) refuse(begin.span, "SESSIONS must be at least 1");
  if (begin.error_percent > 100) refuse(begin.span, "ERRLIMIT's percentage is at most 100");
  if (begin.notify && !begin.notify->exit.text.empty()) {
    throw BindError(Mistake::unsupported, begin.notify->exit.span, "NOTIFY EXIT and QUEUE are not supported",
                    "use NOTIFY MSG, or read the JSON that --report FILE writes");
  }
}

void check_source(const ast::Import& import, bool in_delete_task) {
  if (!import.inmod.text.empty()) {
    throw BindError(Mistake::unsupported, import.inmod.span, "INMOD routines are not supported",
                    "run the routine as a program that writes to a named pipe, and name the pipe in INFILE");
  }
  if (!import.access_module.text.empty() &&
      to_lower(import.access_module.text).find("np_axsmod") == std::string::npos) {
    throw BindError(Mistake::unsupported, import.access_module.span,
                    "the only access module that is built in is np_axsmod",
                    "have a program write the data to a named pipe, and name the pipe in INFILE");
  }
  const auto require = [&import](bool present, std::string_view clause) {
    if (!present)
      throw BindError(Mistake::syntax, {import.span.begin, import.span.begin + 6},
                      fmt::format("this IMPORT has no {}", clause));
  };
  require(!import.file.text.empty(), "INFILE");
  require(!import.layout.text.empty(), "LAYOUT");
  require(in_delete_task || !import.applies.empty(), "APPLY");
  if (import.from == 0 || (import.count && import.thru) || (import.thru && import.thru < import.from)) {
    throw BindError(Mistake::bad_option, import.span,
                    "records count from 1, and FROM goes with FOR or with a later THRU");
  }
}

void check_label(const LabelDeclaration& declared) {
  const auto& [label, origin] = declared.label;
  const auto& statements = declared.statements;
  origin->locate([&, &label = label] {
    if (statements.empty())
      throw BindError(Mistake::upsert_shape, label.name.span,
                      fmt::format("label {} has no statement", label.name.text));
    const bool is_pair = statements.size() == 2 && std::holds_alternative<ast::Update>(statements[0].tree) &&
                         std::holds_alternative<ast::Insert>(statements[1].tree);
    if (label.upsert &&
        (!is_pair || !same_name(table_of(statements[0].tree).name.text, table_of(statements[1].tree).name.text))) {
      throw BindError(Mistake::upsert_shape, label.name.span,
                      "DO INSERT FOR needs one UPDATE and then one INSERT, on the same table");
    }
  });
}

std::size_t find_label(const TaskDeclaration& task, const ast::Name& name) {
  std::vector<std::string> known;
  for (const LabelDeclaration& label : task.labels) {
    if (same_name(label.label.tree.name.text, name.text)) return known.size();
    known.push_back(label.label.tree.name.text);
  }
  throw BindError::unknown(Mistake::unknown_label, name.span,
                           fmt::format("no label named {} comes before this in the task", name.text), name.text, known);
}

Dml as_dml(const ast::Sql& statement, Span span) {
  if (const auto* insert = std::get_if<ast::Insert>(&statement); insert != nullptr && !insert->query) return *insert;
  if (const auto* update = std::get_if<ast::Update>(&statement);
      update != nullptr && update->from.empty() && !update->else_insert)
    return *update;
  if (const auto* erase = std::get_if<ast::Delete>(&statement); erase != nullptr && erase->from.empty()) return *erase;
  throw BindError(Mistake::order, span,
                  "a task takes only INSERT ... VALUES, UPDATE and DELETE, each on one table and without a join",
                  "other SQL goes before BEGIN MLOAD or after END MLOAD");
}

}  // namespace

const ast::TableName& table_of(const Dml& statement) {
  return std::visit([](const auto& dml) -> const ast::TableName& { return dml.table; }, statement);
}

std::vector<const ast::Expr*> expressions_of(const Dml& statement) {
  std::vector<const ast::Expr*> expressions;
  if (const auto* insert = std::get_if<ast::Insert>(&statement)) {
    for (const ast::Expr& value : insert->values) expressions.push_back(&value);
  } else if (const auto* update = std::get_if<ast::Update>(&statement)) {
    for (const ast::Assignment& assignment : update->assignments) expressions.push_back(&assignment.value);
    expressions.push_back(&update->where);
  } else {
    expressions.push_back(&std::get<ast::Delete>(statement).where);
  }
  return expressions;
}

bool Declarations::is_declaration(const ast::Command& command) {
  return command.index() >= ast::Command(ast::Begin{}).index();
}

void Declarations::require_closed() const {
  if (task_) throw error_in(task_->begin.origin->place(), Mistake::order, "this task has no END MLOAD");
}

TaskDeclaration& Declarations::task(const Origin& origin) {
  if (!task_)
    throw BindError(Mistake::order, whole(origin),
                    fmt::format("{} comes without a BEGIN MLOAD before it", origin->piece.head));
  return *task_;
}

std::optional<TaskDeclaration> Declarations::declare(const ast::Command& command, const Origin& origin) {
  label_is_open_ = false;
  if (const auto* field = std::get_if<ast::Field>(&command)) return add_member(*field, origin), std::nullopt;
  if (const auto* table = std::get_if<ast::TableFields>(&command)) return add_member(*table, origin), std::nullopt;
  open_layout_ = nullptr;
  if (const auto* layout = std::get_if<ast::Layout>(&command)) {
    field_names_.clear();
    open_layout_ = layouts_[to_upper(layout->name.text)] =
        std::make_shared<LayoutDeclaration>(LayoutDeclaration{{*layout, origin}});
  }
  if (const auto* opening = std::get_if<ast::Begin>(&command)) begin(*opening, origin);
  if (const auto* label = std::get_if<ast::Label>(&command)) add_label(*label, origin);
  if (const auto* import = std::get_if<ast::Import>(&command)) add_import(*import, origin);
  if (std::holds_alternative<ast::Pause>(command)) {
    TaskDeclaration& open = task(origin);
    if (open.pause || open.begin.tree.deletes)
      throw BindError(Mistake::order, whole(origin), "only an import task can pause, and only once");
    open.pause = open.imports.size();
  }
  return std::holds_alternative<ast::End>(command) ? std::optional(end(origin)) : std::nullopt;
}

void Declarations::declare(const ast::Sql& statement, const Origin& origin) {
  open_layout_ = nullptr;
  TaskDeclaration& open = task(origin);
  Dml dml = as_dml(statement, whole(origin));
  if (open.begin.tree.deletes) {
    if (!open.labels.empty() || !std::holds_alternative<ast::Delete>(dml))
      throw BindError(Mistake::order, whole(origin), "a delete task takes one DELETE");
    open.labels.push_back({{{}, origin}});
  } else if (!label_is_open_) {
    throw BindError(Mistake::order, whole(origin), "a task's statements must follow a DML LABEL");
  }
  const ast::TableName name = table_of(dml);
  open.labels.back().statements.push_back({std::move(dml), origin});
  std::vector<std::string> targets;
  for (const ast::TableName& target : open.begin.tree.tables) targets.push_back(target.name.text);
  if (std::ranges::none_of(targets, [&name](const std::string& target) { return same_name(target, name.name.text); })) {
    throw BindError::unknown(Mistake::not_a_target, name.name.span,
                             fmt::format("{} is not among the TABLES of BEGIN MLOAD", name.text()), name.name.text,
                             targets);
  }
}

void Declarations::begin(const ast::Begin& begin, const Origin& origin) {
  const bool was_open = std::exchange(task_, TaskDeclaration{{begin, origin}}).has_value();
  if (was_open) throw BindError(Mistake::order, whole(origin), "the task before this one has no END MLOAD");
  check_tables(begin);
}

void Declarations::add_member(std::variant<ast::Field, ast::TableFields> member, const Origin& origin) {
  if (!open_layout_)
    throw BindError(Mistake::order, whole(origin),
                    fmt::format("{} must follow a LAYOUT or another field", origin->piece.head));
  if (const auto* field = std::get_if<ast::Field>(&member); field != nullptr && !field->name.text.empty()) {
    // Generated layouts call every filler by one name.
    if (!field_names_.insert(to_upper(field->name.text)).second && !field->filler) {
      throw BindError(Mistake::declared_twice, field->name.span,
                      fmt::format("this layout has a field named {} already", field->name.text));
    }
  }
  open_layout_->members.push_back({std::move(member), origin});
}

void Declarations::add_label(const ast::Label& label, const Origin& origin) {
  TaskDeclaration& open = task(origin);
  if (open.begin.tree.deletes) throw BindError(Mistake::order, whole(origin), "a delete task has no DML LABEL");
  const bool taken = std::ranges::any_of(open.labels, [&label](const LabelDeclaration& other) {
    return same_name(other.label.tree.name.text, label.name.text);
  });
  open.labels.push_back({{label, origin}});
  label_is_open_ = true;
  if (taken)
    throw BindError(Mistake::declared_twice, label.name.span,
                    fmt::format("this task has a label named {} already", label.name.text));
}

void Declarations::add_import(const ast::Import& import, const Origin& origin) {
  TaskDeclaration& open = task(origin);
  const bool deletes = open.begin.tree.deletes;
  ImportDeclaration& declared = open.imports.emplace_back(ImportDeclaration{{import, origin}});
  import_mistakes_.clear();
  const auto attempt = [this](const std::function<void()>& check) {
    try {
      check();
    } catch (const BindError& error) {
      import_mistakes_.push_back(error);
    }
  };
  attempt([&] { check_source(import, deletes); });
  if (deletes && (open.imports.size() > 1 || !import.applies.empty()))
    throw BindError(Mistake::order, whole(origin), "a delete task takes one IMPORT, without APPLY");
  if (!import.layout.text.empty()) attempt([&] { declared.layout = find_layout(import.layout); });
  for (const ast::Import::Apply& apply : import.applies)
    attempt([&] { declared.labels.push_back(find_label(open, apply.label)); });
  if (import_mistakes_.empty()) return;
  if (import.file.text.empty() || (deletes && open.labels.empty())) declared.layout = nullptr;
  throw BindError(import_mistakes_.front());
}

std::shared_ptr<const LayoutDeclaration> Declarations::find_layout(const ast::Name& name) const {
  const auto found = layouts_.find(to_upper(name.text));
  if (found != layouts_.end() && !found->second->members.empty()) return found->second;
  if (found != layouts_.end())
    throw BindError(Mistake::unknown_layout, name.span, fmt::format("layout {} has no fields", name.text));
  std::vector<std::string> known;
  for (const auto& [key, layout] : layouts_) known.push_back(layout->layout.tree.name.text);
  throw BindError::unknown(Mistake::unknown_layout, name.span,
                           fmt::format("no layout named {} comes before this", name.text), name.text, known);
}

TaskDeclaration Declarations::end(const Origin& origin) {
  TaskDeclaration finished = std::move(task(origin));
  task_.reset();
  const bool deletes = finished.begin.tree.deletes;
  if (deletes ? finished.labels.empty() : finished.imports.empty()) {
    throw BindError(Mistake::order, whole(origin), deletes ? "this task has no DELETE" : "this task has no IMPORT");
  }
  for (const LabelDeclaration& label : finished.labels) check_label(label);
  return finished;
}

}  // namespace mload
