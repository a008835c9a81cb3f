// UPDATE and DELETE, with or without a join.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "interp/bind/statements.hpp"
#include "interp/sql/write_support.hpp"
#include "interp/sql/writes.hpp"
#include "runtime/load/application.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Node = ast::Expr::Kind;

ast::Expr conjunction(ast::Expr first, ast::Expr second) {
  if (!first || !second) return first ? first : second;
  const Span span = first.span;
  return {.kind = Node::operation, .text = "AND", .arguments = {std::move(first), std::move(second)}, .span = span};
}

// A bare name that is no table of the default database may be a slip for the other, or a table that has gone.
bool names_same_table(const ast::TableName& target, const ast::TableName& other, const Catalog& catalog) {
  if (!same_name(target.name.text, other.name.text)) return false;
  if (catalog.are_same(catalog.resolve(target), catalog.resolve(other))) return true;
  if (!target.database.text.empty() || catalog.find(catalog.resolve(target))) return false;
  throw BindError(Mistake::bad_expression, target.span,
                  fmt::format("the default database has no table {}", target.text()),
                  fmt::format("if {} is meant, name it so", other.text()));
}

// FROM may list the target again, perhaps under the name that the statement uses. That is the same instance.
ast::Update without_target_in_from(ast::Update update, const Catalog& catalog) {
  const auto is_target = [&](const ast::Source& source) {
    const ast::Name& meant = update.alias.text.empty() ? update.table.name : update.alias;
    if (source.table.name.text.empty() ||
        !same_name((source.alias.text.empty() ? source.table.name : source.alias).text, meant.text))
      return false;
    const bool names_alias =
        !source.alias.text.empty() && update.alias.text.empty() && update.table.database.text.empty();
    return names_alias || names_same_table(update.table, source.table, catalog);
  };
  auto target = std::ranges::find_if(update.from, is_target);
  // In "UPDATE t FROM t x SET ...", t has no other name than x.
  if (target == update.from.end() && update.alias.text.empty()) {
    bool uses_name = false;
    ast::for_each_node(update.where, [&](const ast::Expr& node) {
      const ast::Names& path = node.path;
      uses_name |=
          (path.size() == 2 && same_name(path[0].text, update.table.name.text)) ||
          (path.size() == 3 && catalog.are_same(catalog.resolve(update.table), catalog.resolve({path[0], path[1]})));
    });
    target = std::ranges::find_if(update.from, [&](const ast::Source& source) {
      return !uses_name && names_same_table(update.table, source.table, catalog);
    });
  }
  if (target == update.from.end()) return update;
  update.table = target->table;
  update.alias = target->alias;
  for (ast::Source& source : update.from) {
    if (source.on && source.join != "INNER")
      throw BindError(Mistake::unsupported, source.span, "the table that is changed cannot be part of an outer join");
    update.where = conjunction(std::move(update.where), std::exchange(source.on, {}));
    source.join.clear();
  }
  update.from.erase(target);
  return update;
}

DatabaseError several_sources(const Table& table) {
  return {Fault::several_sources, fmt::format("{}: {}.", table.name.shown, describe(Fault::several_sources).cause)};
}

// An update with no assignments is a delete. Its FROM has only other instances of tables than the target.
class JoinedWrite {
 public:
  JoinedWrite(ast::Update tree, Session& session)
      : tree_(std::move(tree)),
        session_(session),
        plan_(plan_for(tree_.table, session)),
        translation_(session.database(), session.catalog, session.settings),
        scope_(translation_, nullptr),
        target_(scope_.add_table(table(), tree_.table, tree_.alias)),
        others_(scope_.add_sources(tree_.from)) {
    std::vector<const ast::Expr*> exprs{&tree_.where};
    for (const ast::Assignment& assignment : tree_.assignments) exprs.push_back(&assignment.value);
    if (const auto implied = scope_.implied_sources(exprs); !implied.empty())
      others_ += (others_.empty() ? "" : ", ") + scope_.add_sources(implied);
    if (const ExprPtr condition = bind_where()) condition_ = scope_.split_condition(condition, filter_);
    for (const ast::Assignment& assignment : tree_.assignments) {
      const std::size_t column = assigned_.emplace_back(assigned_column(assignment, table(), assigned_));
      values_.push_back(typed_at(assignment.value.span, [&] {
        return assign(scope_.bind(assignment.value), table().columns[column].type, session.settings);
      }));
    }
  }

  std::uint64_t run() {
    Database& database = session_.database();
    const bool joins = !deletes() && !others_.empty() && !database.is_rehearsing();
    const bool counts_matches = product() != Product::mariadb && !table().has_triggers && !table().located_by_value;
    // Each row may have only one source. A database would silently pick one of several.
    const bool counts_first = joins && !filter_ && (table().located_by_value || (is_native() && !has_one_source()));
    const std::uint64_t matches = counts_first ? count(from_where()) : 0;
    if (counts_first && !counts_matches &&
        matches != count(fmt::format(" FROM {} WHERE EXISTS (SELECT 1 FROM {}{})", target_, others_, where()))) {
      throw several_sources(table());
    }
    const auto accept = [&](std::uint64_t changed) { return !counts_first || !counts_matches || changed == matches; };
    if (const auto changed = is_native() ? try_in_database(database, [this] { return print(); }, accept) : std::nullopt)
      return *changed;
    if (table().located_by_value && !others_.empty() && (filter_ || deletes())) {
      throw BindError(
          Mistake::unsupported, tree_.span,
          fmt::format("this join cannot be translated faithfully, because {} has no key", table().name.shown));
    }
    return run_in_engine();
  }

  const Table& table() const { return plan_.targets.front().table; }

  // As in SET k = k + 1, where a new row equals an old one that is about to change too.
  bool may_collide_midway() const {
    const Table& target = table();
    const auto is_assigned = [this](std::size_t column) { return includes(assigned_, column); };
    const bool moves_key = (target.is_set && target.unique_keys.empty()) ||
                           std::ranges::any_of(target.unique_keys, [&](const UniqueKey& key) {
                             return std::ranges::any_of(key.columns, is_assigned);
                           });
    const bool can_reinsert = !target.has_triggers && !target.is_referenced && !target.is_or_has_view() &&
                              std::ranges::all_of(target.columns, [](const Column& column) {
                                return column.generated <= Generated::by_default;
                              });
    return moves_key && can_reinsert && !session_.database().is_rehearsing();
  }

 private:
  Product product() const { return session_.database().dialect().product(); }
  bool deletes() const { return tree_.assignments.empty(); }
  const std::string& alias() const { return scope_.ranges().front().alias; }

  ExprPtr bind_where() {
    require_one_row(tree_.where);
    ExprPtr own = tree_.where ? scope_.bind_condition(tree_.where) : nullptr;
    if (!table().view_condition) return own;
    ExprPtr shown = rewrite(table().view_condition, [this](const ExprPtr& node) {
      return node->form == Expr::Form::column ? scope_.ranges().front().columns[node->slot].value : nullptr;
    });
    return own ? all_of({shown, own}) : shown;
  }

  std::string where() const { return condition_.empty() ? "" : " WHERE " + condition_; }
  std::string from_where() const {
    return fmt::format(" FROM {}{}{}{}", target_, others_.empty() ? "" : ", ", others_, where());
  }
  std::uint64_t count(const std::string& rest) const {
    std::uint64_t number = 0;
    session_.database().query("SELECT count(*)" + rest, std::array{Type::of(Kind::bigint)},
                              [&number](std::span<const Value> row) {
                                number = static_cast<std::uint64_t>(row.front().integer());
                                return true;
                              });
    return number;
  }

  // Whether the join gives every column of some unique key of its only other table.
  bool has_one_source() const {
    if (scope_.ranges().size() != 2 || tree_.from.size() != 1 || tree_.from[0].table.name.text.empty()) return false;
    if (same_name(scope_.ranges()[0].name, scope_.ranges()[1].name)) return false;
    const std::optional<Table> source = session_.catalog.find(session_.catalog.resolve(tree_.from[0].table));
    const ast::Exprs terms = tree_.where.is_operation("AND") ? tree_.where.arguments : ast::Exprs{tree_.where};
    const auto is_column = [](const ast::Expr& expr, const Scope::Range& range) {
      return expr.kind == Node::name && expr.path.size() == 2 && same_name(expr.path[0].text, range.name);
    };
    const auto is_given = [&](std::size_t column) {
      const auto gives = [&](const ast::Expr& own, const ast::Expr& other) {
        const auto target_column =
            is_column(other, scope_.ranges()[0]) ? table().find(other.path[1].text) : std::nullopt;
        return target_column && is_column(own, scope_.ranges()[1]) && source->find(own.path[1].text) == column &&
               table().columns[*target_column].type.kind == source->columns[column].type.kind;
      };
      return std::ranges::any_of(terms, [&](const ast::Expr& term) {
        return term.is_operation("=") &&
               (gives(term.arguments[0], term.arguments[1]) || gives(term.arguments[1], term.arguments[0]));
      });
    };
    return source && std::ranges::any_of(source->unique_keys, [&](const UniqueKey& key) {
             return std::ranges::all_of(key.columns, is_given);
           });
  }

  // Whether the database's own constraints are all that bear on the change.
  bool is_native() const {
    if (filter_ || (product() == Product::standard && (!condition_.empty() || !deletes()))) return false;
    // SQLite's subquery would see the statement's own changes, and MariaDB's DELETE allows none on its table.
    const bool may_read_target = translation_.has_subquery &&
                                 (translation_.tables_read.count(table().sql) > 1 || translation_.reads_foreign_view);
    if (may_read_target && (product() == Product::sqlite || (product() == Product::mariadb && deletes()))) return false;
    return deletes() || database_checks_update(table(), assigned_);
  }

  std::string print() const {
    const bool is_mariadb = product() == Product::mariadb;
    const std::string tables = others_.empty() ? target_ : target_ + ", " + others_;
    if (deletes()) {
      if (condition_.empty() && others_.empty()) return "DELETE FROM " + table().sql;
      if (is_mariadb) return fmt::format("DELETE {}{}", alias(), from_where());
      if (others_.empty()) return "DELETE" + from_where();
      if (product() == Product::postgresql) return fmt::format("DELETE FROM {} USING {}{}", target_, others_, where());
      if (table().locator.size() != 1) throw Untranslatable("the table has no rowid");
      return fmt::format("DELETE FROM {0} WHERE {1} IN (SELECT {2}.{1}{3})", table().sql,
                         translation_.printer->dialect().quote(table().locator[0].name), alias(), from_where());
    }
    std::vector<std::string> settings;
    for (std::size_t i = 0; i < assigned_.size(); ++i) {
      settings.push_back(fmt::format("{}{} = {}", is_mariadb ? alias() + "." : "",
                                     translation_.printer->dialect().quote(table().columns[assigned_[i]].name),
                                     translation_.printer->stored(*values_[i])));
    }
    if (is_mariadb) return fmt::format("UPDATE {} SET {}{}", tables, fmt::join(settings, ", "), where());
    return fmt::format("UPDATE {}{} SET {}{}{}", product() == Product::sqlite ? "OR ABORT " : "", target_,
                       fmt::join(settings, ", "), others_.empty() ? "" : " FROM " + others_, where());
  }

  std::uint64_t run_in_engine() {
    Printer& printer = *translation_.printer;
    Selection selection{.outputs = scope_.ranges().front().columns, .rest = from_where(), .filter = filter_};
    for (const Column& column : table().locator)
      selection.outputs.push_back(
          {"", Printer::leaf(alias() + "." + printer.dialect().quote(column.name), column.type)});
    const std::size_t pinned = selection.outputs.size();
    for (const ExprPtr& value : values_) selection.outputs.push_back({"", value});
    const Relation relation = make_relation(selection, Pushdown::least, printer, true, pinned);

    Statement& statement =
        plan_.statements.emplace_back(Statement{.verb = deletes() ? Verb::erase : Verb::update, .mark_missing = false});
    for (std::size_t i = 0; i < assigned_.size(); ++i)
      statement.assignments.push_back({assigned_[i], relation.outputs[i].value});
    if (only_shown(relation, table(), session_.database())) return 0;
    const TargetCounts counts =
        apply_to_rows(session_.database(), plan_, relation.rows(session_.database()), session_.site.resources)
            .targets.front();
    return counts.updates + counts.deletes;
  }

  ast::Update tree_;
  Session& session_;
  LoadPlan plan_;
  Translation translation_;
  Scope scope_;
  std::string target_;
  std::string others_;
  std::string condition_;
  ExprPtr filter_;
  Columns assigned_;
  Exprs values_;
};

// The rows that an update would leave.
ast::Select rows_after(const ast::Update& update, const Table& table) {
  ast::Select select{.from = {{.table = update.table, .alias = update.alias}}, .where = update.where};
  select.from.insert(select.from.end(), update.from.begin(), update.from.end());
  ast::Names path{update.alias.text.empty() ? update.table.name : update.alias, {}};
  if (update.alias.text.empty() && !update.table.database.text.empty())
    path.insert(path.begin(), update.table.database);
  for (const Column& column : table.columns) {
    const auto assignment = std::ranges::find_if(
        update.assignments, [&column](const ast::Assignment& a) { return same_name(a.column.text, column.shown()); });
    path.back() = {column.shown()};
    select.items.push_back(
        {assignment == update.assignments.end() ? ast::Expr{.kind = Node::name, .path = path} : assignment->value});
  }
  return select;
}

// Only the rows that a whole statement leaves need be distinct.
std::uint64_t run_or_reinsert(JoinedWrite& write, const ast::Update& update, Session& session) {
  Savepoint savepoint(session.database(), "mload_update");
  try {
    return write.run();
  } catch (const DatabaseError& error) {
    if (!concerns_repetition(error.fault())) throw;
  }
  savepoint.undo();

  const ast::Insert insert{.table = update.table, .query = query_of(rows_after(update, write.table()))};
  InsertSelect new_rows(insert, false, session);
  new_rows.read_ahead();
  ast::Update erase = update;
  erase.assignments.clear();
  const std::uint64_t changed = run_join(erase, session);
  if (new_rows.run() != changed) throw several_sources(write.table());
  return changed;
}

}  // namespace

std::uint64_t run_write(const ast::Update& update, Session& session) {
  if (!update.else_insert) {
    const ast::Update join = without_target_in_from(update, session.catalog);
    JoinedWrite write(join, session);
    return write.may_collide_midway() ? run_or_reinsert(write, join, session) : write.run();
  }
  if (update.else_insert->query || !update.from.empty() ||
      !names_same_table(update.else_insert->table, update.table, session.catalog)) {
    throw BindError(Mistake::upsert_shape, update.else_insert->span,
                    "ELSE INSERT takes values, for the table that is updated, and goes with no join");
  }
  return run_in_engine({update, *update.else_insert}, session);
}

std::uint64_t run_write(const ast::Delete& erase, Session& session) {
  const ast::Update join{
      .table = erase.table, .alias = erase.alias, .from = erase.from, .where = erase.where, .span = erase.span};
  return run_join(without_target_in_from(join, session.catalog), session);
}

std::uint64_t run_join(const ast::Update& update, Session& session) { return JoinedWrite(update, session).run(); }

}  // namespace mload
