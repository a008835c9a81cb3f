#include "interp/bind/task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "interp/bind/statements.hpp"
#include "interp/bind/table_rules.hpp"
#include "runtime/load/effects.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// MARK is the default, except for the update of an upsert.
void apply_options(Statement& statement, const ast::Label& label) {
  statement.else_insert = label.upsert && statement.verb == Verb::update;
  statement.mark_missing = !statement.else_insert && !label.name.text.empty();
  for (const ast::Label::Option& option : label.options) {
    if (option.verb.empty() || option.verb == name_of(statement.verb))
      (option.missing ? statement.mark_missing : statement.mark_duplicates) = option.mark;
  }
}

class TaskBinder {
 public:
  TaskBinder(const TaskDeclaration& task, const BindContext& context) : task_(task), context_(context) {}

  LoadPlan bind() {
    const ast::Begin& begin = task_.begin.tree;
    if (!context_.attempt(*task_.begin.origin, [&] { names_ = name_tables(begin, context_.catalog); })) return {};
    for (std::size_t i = 0; i < names_.size(); ++i) {
      Target& target =
          plan_.targets.emplace_back(Target{{}, names_[i].acquisition_errors, names_[i].application_errors});
      context_.attempt(*task_.begin.origin, [&] { target.table = context_.catalog.require_target(begin.tables[i]); });
    }
    plan_.error_limit.count = static_cast<std::uint64_t>(begin.error_limit.value_or(0));
    if (begin.error_percent) plan_.error_limit.percent = *begin.error_percent;
    for (const ImportDeclaration& import : task_.imports) {
      if (import.layout) context_.attempt(*import.import.origin, [&] { add_import(import); });
    }
    if (begin.deletes && task_.imports.empty()) {
      Fields none;
      add_statements(0, {}, none);
    }
    overlook_idle_triggers(plan_);
    return std::move(plan_);
  }

 private:
  void add_import(const ImportDeclaration& declared) {
    const ast::Import& tree = declared.import.tree;
    const DataSet data_set = context_.site.find_file(tree.file.text);
    Import import{.name = tree.file.text,
                  .open = [path = data_set.path] { return open_source(path); },
                  .path = data_set.path,
                  .format = bind_format(tree, data_set, context_),
                  .first_record = static_cast<std::uint64_t>(tree.from.value_or(1)),
                  .skips_flawed_records = tree.no_stop,
                  .keeps_flawed_records = tree.display_errors};
    if (tree.thru) import.last_record = static_cast<std::uint64_t>(*tree.thru);
    if (tree.count) import.last_record = import.first_record - 1 + static_cast<std::uint64_t>(*tree.count);

    Fields fields(*declared.layout, import.format, context_);
    const int number = static_cast<int>(plan_.imports.size()) + 1;
    for (std::size_t i = 0; i < declared.labels.size(); ++i) {
      const ast::Expr& where = tree.applies[i].where;
      Apply& apply = import.applies.emplace_back();
      if (where)
        context_.attempt(*declared.import.origin, [&] { apply.condition = fields.bind_condition(where, context_); });
      apply.statements =
          add_statements(declared.labels[i], {.import = number, .apply = static_cast<int>(i) + 1}, fields);
    }
    if (task_.begin.tree.deletes) add_statements(0, {.import = number}, fields);
    import.layout = fields.layout();
    plan_.imports.push_back(std::move(import));
  }

  // Returns those that run for every record that is selected.
  std::vector<std::size_t> add_statements(std::size_t label_number, Origin origin, Fields& fields) {
    const LabelDeclaration& label = task_.labels[label_number];
    std::vector<std::size_t> numbers;
    origin.label = static_cast<int>(label_number) + 1;
    for (const Declared<Dml>& declared : label.statements) {
      ++origin.statement;
      const bool is_sound = context_.attempt(*declared.origin, [&] {
        const std::size_t target = target_of(table_of(declared.tree));
        if (label.label.tree.upsert && target != target_of(table_of(label.statements.front().tree)))
          throw BindError(Mistake::upsert_shape, table_of(declared.tree).span,
                          "an upsert inserts into the table that it updates");
        Statement statement =
            plan_.targets[target].table.columns.empty()
                ? bind_without_table(declared.tree, fields, context_.settings)
                : bind_statement(declared.tree, plan_.targets[target].table, fields, context_.settings);
        statement.target = target;
        statement.origin = origin;
        statement.label = label.label.tree.name.text;
        apply_options(statement, label.label.tree);
        if (!label.label.tree.upsert || statement.else_insert) numbers.push_back(plan_.statements.size());
        plan_.statements.push_back(std::move(statement));
      });
      if (!is_sound) check_each_name(declared, fields);
    }
    return numbers;
  }

  // Binding stops at a statement's first mistake, and a linter wants them all.
  void check_each_name(const Declared<Dml>& declared, const Fields& fields) const {
    for (const ast::Expr* expr : expressions_of(declared.tree)) {
      ast::for_each_node(*expr, [&](const ast::Expr& node) {
        if (node.kind == ast::Expr::Kind::field)
          context_.attempt(*declared.origin, [&] { fields.require(node.path.back()); });
      });
    }
    const auto* insert = std::get_if<ast::Insert>(&declared.tree);
    for (const ast::Name& column : insert == nullptr ? ast::Names{} : insert->columns) {
      context_.attempt(*declared.origin, [&] {
        if (const Table& table = plan_.targets[target_of(insert->table)].table; !table.columns.empty())
          require_column(table, column);
      });
    }
  }

  // A name without a database means the one target that is so called.
  std::size_t target_of(const ast::TableName& name) const {
    const TableName resolved = context_.catalog.resolve(name);
    std::vector<std::size_t> alike;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (context_.catalog.are_same(names_[i].table, resolved)) return i;
      if (same_name(names_[i].table.name, resolved.name)) alike.push_back(i);
    }
    if (alike.size() == 1 && name.database.text.empty()) return alike.front();
    throw BindError(Mistake::not_a_target, name.span,
                    fmt::format("{} is not among the TABLES of BEGIN MLOAD", name.text()));
  }

  const TaskDeclaration& task_;
  const BindContext& context_;
  std::vector<TargetNames> names_;
  LoadPlan plan_;
};

}  // namespace

std::vector<TargetNames> name_tables(const ast::Begin& begin, const Catalog& catalog) {
  std::vector<TargetNames> targets;
  std::set<std::string> taken;
  for (std::size_t i = 0; i < begin.tables.size(); ++i) {
    const ast::TableName& table = begin.tables[i];
    // A helper that is not named goes in its target's database.
    const auto name = [&](const std::optional<ast::TableName>& given, std::string_view prefix) {
      const ast::TableName tree =
          given.value_or(ast::TableName{table.database, {std::string(prefix) + table.name.text}, table.span});
      TableName resolved = catalog.resolve(tree);
      if (taken.insert(to_upper(resolved.schema + "." + resolved.name)).second) return resolved;
      throw BindError(Mistake::declared_twice, tree.span,
                      fmt::format("this task uses the table {} twice", tree.text()));
    };
    std::optional<ast::TableName> acquisition;
    std::optional<ast::TableName> application;
    if (i < begin.error_tables.size())
      std::tie(acquisition, application) = std::tie(begin.error_tables[i].first, begin.error_tables[i].second);
    if (begin.deletes && !application) std::swap(acquisition, application);
    targets.push_back({name(table, ""),
                       name(i < begin.work_tables.size() ? std::optional(begin.work_tables[i]) : std::nullopt, "WT_"),
                       name(acquisition, "ET_"), name(application, "UV_")});
  }
  return targets;
}

LoadPlan bind_task(const TaskDeclaration& task, const BindContext& context) { return TaskBinder(task, context).bind(); }

}  // namespace mload
