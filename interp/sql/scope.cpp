#include "interp/sql/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "interp/bind/table_rules.hpp"
#include "interp/bind/views.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Node = ast::Expr::Kind;

}  // namespace

TableName Scope::resolve(const ast::TableName& name) const {
  const Catalog& catalog = translation_.catalog;
  return translation_.view_database ? catalog.resolve_under(*translation_.view_database, name) : catalog.resolve(name);
}

// Those that a name's qualifiers, which are all but its last `skipped` parts, can mean.
std::vector<const Scope::Range*> Scope::ranges_meant(const ast::Names& path, std::size_t skipped) const {
  const std::size_t count = path.size() - skipped;
  std::vector<const Range*> meant;
  for (const Range& range : ranges_) {
    if (count == 0 || same_name(path[count - 1].text, range.name)) meant.push_back(&range);
  }
  if (count == 0 || meant.empty() || (count == 1 && meant.size() == 1)) return meant;
  const TableName named = resolve({count > 1 ? path[count - 2] : ast::Name{}, path[count - 1]});
  const auto is_other = [&](const Range* range) { return !is_table(*range, named); };
  if (count == 1 && !std::ranges::all_of(meant, &Range::has_database)) {
    std::erase_if(meant, [](const Range* range) { return range->has_database; });
  } else if (count > 1 || !std::ranges::all_of(meant, is_other)) {
    std::erase_if(meant, is_other);
  }
  return meant;
}

bool Scope::is_table(const Range& range, const TableName& name) const {
  return range.table && translation_.catalog.are_same(*range.table, name);
}

// Within a query on stage.t, t.k may be meant for it or for an outer t, and the wrong one would match every row.
void Scope::refuse_shadowing(const Range& inner, const ast::Expr& name) const {
  if (name.path.size() != 2 || !inner.has_database) return;
  for (const Scope* scope = outer_; scope != nullptr; scope = scope->outer_) {
    for (const Range& outer : scope->ranges_) {
      if (!same_name(outer.name, inner.name) || outer.has_database || (inner.table && is_table(outer, *inner.table)))
        continue;
      throw BindError(Mistake::bad_expression, name.span,
                      fmt::format("{} may mean either of two tables here", inner.name),
                      "give them aliases that differ");
    }
  }
}

bool Scope::knows_qualifier(const ast::Names& path) const {
  return !ranges_meant(path, 1).empty() || (outer_ != nullptr && outer_->knows_qualifier(path));
}

std::string Scope::add_table(Table table, const ast::TableName& name, const ast::Name& alias, bool is_target) {
  const auto shared = std::make_shared<const Table>(std::move(table));
  Range& range = ranges_.emplace_back(Range{(alias.text.empty() ? name.name : alias).text, resolve(name),
                                            alias.text.empty() && !name.database.text.empty()});
  range.alias = translation_.algebra.next_alias();
  for (std::size_t i = 0; i < shared->columns.size(); ++i) {
    const bool is_hidden = !shared->view_columns.empty() && !includes(shared->view_columns, i);
    range.columns.push_back(
        {is_hidden ? "" : shared->columns[i].shown(), translation_.printer->column(shared, i, range.alias)});
  }
  translation_.tables_read.insert(shared->sql);
  translation_.reads_foreign_view |= shared->is_view;
  const Dialect& dialect = translation_.printer->dialect();
  return fmt::format("{} {}{}", is_target ? shared->sql : dialect.as_source(*shared),
                     dialect.product() == Product::standard ? "" : "AS ", range.alias);
}

std::string Scope::add_sources(const std::vector<ast::Source>& sources) {
  const bool joins_right = std::ranges::any_of(
      sources, [](const ast::Source& source) { return source.join == "RIGHT" || source.join == "FULL"; });
  const Product product = translation_.printer->dialect().product();
  std::string sql;
  for (const ast::Source& source : sources) {
    if (source.join == "FULL" && product == Product::mariadb)
      throw BindError(Mistake::unsupported, source.span, "MariaDB has no FULL JOIN");
    if (!source.join.empty() && source.join != "CROSS" && !source.on)
      throw BindError(Mistake::syntax, source.span, "this join needs its ON directly after it");
    const std::string table = add_source(source, joins_right || source.join == "LEFT");
    // An ON may name any table before it, even across a comma. SQLite would take CROSS JOIN for an order to follow.
    const std::string join = source.on ? source.join + " JOIN" : product == Product::sqlite ? "JOIN" : "CROSS JOIN";
    sql += sql.empty() ? table : fmt::format(" {} {}", join, table);
    if (source.on) sql += " ON " + print(*bind_condition(source.on), source.on.span);
  }
  return sql;
}

std::string Scope::add_source(const ast::Source& source, bool may_be_null) {
  if (!source.nested.empty()) {
    const std::string sql = add_sources(source.nested);
    return source.nested.size() == 1 ? sql : "(" + sql + ")";
  }
  if (source.query)
    return add_derived(translate_query(*source.query, translation_, outer_), source, source.columns, may_be_null);

  auto& common = translation_.common_tables;
  const auto named = std::ranges::find_if(common, [&source](const ast::CommonTable* table) {
    return source.table.database.text.empty() && same_name(table->name.text, source.table.name.text);
  });
  if (named != common.end()) {
    const ast::CommonTable* table = *named;
    const auto others = common;
    common.erase(named);  // within its own query, the name means a real table
    Selection selection = translate_query(*table->query, translation_);
    common = others;
    return add_derived(std::move(selection), source, table->columns, may_be_null);
  }
  const ast::TableName& name = source.table;
  Table table = translation_.catalog.require(name, resolve(name));
  if (!table.is_view || table.rules.empty()) return add_table(std::move(table), source.table, source.alias, false);

  const ViewDefinition view(table.rules);
  const auto outer_database = std::exchange(translation_.view_database, view.default_database);
  const auto outer_tables = std::exchange(common, {});
  try {
    Selection selection = translate_query(*view.tree.query, translation_);
    translation_.view_database = outer_database;
    common = outer_tables;
    std::string sql = add_derived(std::move(selection), source, view.tree.columns, may_be_null);
    ranges_.back().table = resolve(name);
    ranges_.back().has_database = source.alias.text.empty() && !name.database.text.empty();
    return sql;
  } catch (const BindError& error) {
    throw BindError(error.mistake, source.table.span, fmt::format("in view {}: {}", name.name.text, error.what()));
  }
}

std::string Scope::add_derived(Selection selection, const ast::Source& source, const ast::Names& columns,
                               bool may_be_null) {
  if (!columns.empty() && columns.size() != selection.outputs.size()) {
    throw BindError(Mistake::value_count, source.span,
                    fmt::format("there are {} names for {} columns", columns.size(), selection.outputs.size()));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) selection.outputs[i].name = columns[i].text;
  // What is left to the evaluator is computed after the join, so it has to be told whether there was a row.
  selection.outputs.push_back({"", Printer::leaf("1", Type::of(Kind::integer))});
  std::string sql;
  std::vector<Output> outputs =
      typed_at(source.span, [&] { return translation_.algebra.wrap(selection, Pushdown::most, &sql).outputs; });
  const ExprPtr present = outputs.back().value;
  outputs.pop_back();
  for (Output& output : outputs) {
    const Expr& value = *output.value;
    const bool is_column = value.form == Expr::Form::foreign ||
                           (value.name == fit_node && value.arguments[0]->form == Expr::Form::foreign);
    if (may_be_null && !is_column)
      output.value =
          retype(choice({is_null(present), make_constant({}, value.type), output.value}, settings()), value.type);
  }
  ranges_.push_back({.name = (source.alias.text.empty() ? source.table.name : source.alias).text,
                     .alias = present->name,
                     .columns = std::move(outputs)});
  return sql;
}

std::vector<ast::Source> Scope::implied_sources(const std::vector<const ast::Expr*>& exprs) const {
  std::vector<ast::Source> sources;
  const auto note = [&](const ast::Expr& node) {
    const ast::Names& path = node.path;
    if (node.kind != Node::name || path.size() < 2 || knows_qualifier(path)) return;
    const ast::TableName table{path.size() > 2 ? path[path.size() - 3] : ast::Name{}, path[path.size() - 2], node.span};
    const auto is_same = [&](const ast::Source& source) {
      return translation_.catalog.are_same(resolve(source.table), resolve(table));
    };
    if (std::ranges::none_of(sources, is_same)) sources.push_back({.table = table, .span = node.span});
  };
  for (const ast::Expr* expr : exprs) ast::for_each_node(*expr, note);
  return sources;
}

void Scope::add_aliases(const std::vector<ast::SelectItem>& items) {
  for (const ast::SelectItem& item : items) {
    const bool named_by_cast = item.value.kind == Node::cast && !item.value.attributes->named.text.empty();
    const std::string& alias =
        named_by_cast && item.alias.text.empty() ? item.value.attributes->named.text : item.alias.text;
    if (!alias.empty()) aliases_.try_emplace(to_upper(alias), &item.value);
  }
}

std::vector<Output> Scope::expand(const ast::Expr& star) const {
  std::vector<Output> outputs;
  std::vector<std::string> names;
  for (const Range* meant : ranges_meant(star.path, 0)) {
    const Range& range = *meant;
    const auto is_namesake = [&range](const Range& other) { return same_name(other.name, range.name); };
    outputs.insert(outputs.end(), range.columns.begin(), range.columns.end());
    for (const Output& column : range.columns) {
      if (!range.name.empty() && !column.name.empty() && std::ranges::count_if(ranges_, is_namesake) == 1)
        names.push_back(quoted_name(range.name) + "." + quoted_name(column.name));
    }
  }
  if (!translation_.view_database && names.size() == outputs.size())
    translation_.stars[star.span.begin] = {star.span, fmt::format("{}", fmt::join(names, ", "))};
  if (outputs.empty()) throw BindError(Mistake::unknown_table, star.span, "This * stands for no table.");
  return outputs;
}

ExprPtr Scope::find_column(const ast::Expr& name) const {
  ExprPtr found;
  for (const Range* range : ranges_meant(name.path, 1)) {
    const auto column = std::ranges::find_if(
        range->columns, [&name](const Output& output) { return same_name(output.name, name.path.back().text); });
    if (column == range->columns.end()) continue;
    if (found)
      throw BindError(Mistake::bad_expression, name.span,
                      fmt::format("more than one table has a column {}", column->name));
    refuse_shadowing(*range, name);
    found = column->value;
  }
  return found;
}

ExprPtr Scope::find_name(const ast::Expr& name) {
  if (ExprPtr column = find_column(name)) return column;
  const std::string key = name.path.size() == 1 ? to_upper(name.path[0].text) : "";
  // An alias leaves the map while it is bound, so that it cannot define itself.
  if (auto alias = aliases_.extract(key)) bound_aliases_[key] = bind(*alias.mapped());
  if (const auto bound = bound_aliases_.find(key); bound != bound_aliases_.end()) return bound->second;
  return outer_ == nullptr ? nullptr : outer_->find_name(name);
}

BindError Scope::unknown_name(const ast::Expr& name) const {
  std::vector<std::string> known;
  for (const Range& range : ranges_) {
    for (const Output& column : range.columns) known.push_back(column.name);
  }
  const ast::Name& last = name.path.back();
  return BindError::unknown(Mistake::unknown_column, last.span, fmt::format("Column {} not found.", last.text),
                            last.text, known);
}

ExprPtr Scope::over_groups(const ExprPtr& expr, Span span) {
  if (!groups_) return expr;
  return rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->form == Expr::Form::constant) return node;
    for (const ExprPtr& group : *groups_) {
      // A FORMAT given later does not make it another value.
      if (same_expression(*retype(node, group->type), *group))
        return retype(translation_.algebra.representative(*group), node->type);
    }
    if (node->form != Expr::Form::foreign || std::ranges::count(ranges_, node->name, &Range::alias) == 0)
      return nullptr;
    throw BindError(Mistake::bad_expression, span, "a column here is neither in GROUP BY nor within an aggregate");
  });
}

std::string Scope::print(const Expr& expr, Span span) const {
  return typed_at(span, [&] { return translation_.printer->value(expr); });
}

std::string Scope::sort_key(const Expr& value, const ast::SortKey& key) const {
  if (!contains(value, Expr::Form::foreign)) return "coalesce(0, 0)";  // a bare number would be taken for a position
  return typed_at(key.value.span, [&] {
    return translation_.printer->sort_key(value, key.descending, key.nulls_first.value_or(!key.descending));
  });
}

std::string Scope::split_condition(const ExprPtr& whole, ExprPtr& filter) const {
  std::string sql;
  Exprs untranslated;
  for (const ExprPtr& term : whole->form == Expr::Form::all ? whole->arguments : Exprs{whole}) {
    try {
      const std::string printed = translation_.printer->value(*term);
      sql.append(sql.empty() ? "" : " AND ").append(printed);
    } catch (const Untranslatable&) {
      untranslated.push_back(term);
    }
  }
  if (!untranslated.empty()) filter = all_of(std::move(untranslated));
  return sql;
}

}  // namespace mload
