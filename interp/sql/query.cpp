// Translates SELECT, clause by clause.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "interp/sql/scope.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Node = ast::Expr::Kind;

// Views and WITH can nest further than the text does, or in a circle.
constexpr int max_query_depth = 64;
constexpr std::size_t max_tables = 2000;

std::string name_of(const ast::SelectItem& item) {
  if (!item.alias.text.empty()) return item.alias.text;
  const ast::Expr* value = &item.value;
  for (; value->kind == Node::cast || value->kind == Node::ansi_cast; value = value->arguments.data()) {
    if (!value->attributes->named.text.empty()) return value->attributes->named.text;
  }
  return value->kind == Node::name ? value->path.back().text : value->kind == Node::call ? to_lower(value->text) : "";
}

// The output that a position such as 2, or a bare name, stands for.
std::optional<std::size_t> output_meant(const ast::Expr& expr, const std::vector<Output>& outputs, bool by_name) {
  std::size_t position = 0;
  if (expr.kind == Node::number &&
      std::from_chars(expr.text.data(), expr.text.data() + expr.text.size(), position).ec == std::errc{}) {
    if (position < 1 || position > outputs.size())
      throw BindError(Mistake::bad_expression, expr.span, "there is no column at this position");
    return position - 1;
  }
  for (std::size_t i = 0; by_name && expr.kind == Node::name && expr.path.size() == 1 && i < outputs.size(); ++i) {
    if (same_name(outputs[i].name, expr.path[0].text)) return i;
  }
  return std::nullopt;
}

std::string order_clause(const std::vector<ast::SortKey>& keys, const Exprs& values, Scope& scope) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < keys.size(); ++i) parts.push_back(scope.sort_key(*values[i], keys[i]));
  return parts.empty() ? "" : fmt::format(" ORDER BY {}", fmt::join(parts, ", "));
}

class SelectTranslator {
 public:
  SelectTranslator(const ast::Select& select, const std::vector<ast::SortKey>& order, Translation& translation,
                   Scope* outer)
      : select_(select), order_(order), translation_(translation), scope_(translation, outer) {}

  Selection translate() {
    add_from();
    add_where();
    add_outputs();
    add_groups();
    const std::size_t width = result_.outputs.size();
    for (const ast::SortKey& key : order_) add_sort_value(key.value, width);
    if (select_.qualify) add_qualify();
    // These all need every row that the database sees to count.
    if (result_.is_aggregate || scope_.has_windows() || select_.top || select_.distinct) require_translated_filter();
    if (select_.distinct) result_ = typed_at(select_.span, [this] { return translation_.algebra.distinct(result_); });

    Exprs sort_values;
    for (const std::size_t output : sort_outputs_) sort_values.push_back(result_.outputs[output].value);
    result_.rest += order_clause(order_, sort_values, scope_);
    result_.outputs.resize(width);
    if (!select_.top) return std::move(result_);
    const bool standard = translation_.printer->dialect().product() == Product::standard;
    result_.rest += fmt::format(fmt::runtime(standard ? " FETCH FIRST {} ROWS ONLY" : " LIMIT {}"), *select_.top);
    return std::move(result_);
  }

 private:
  void add_from() {
    std::string from = scope_.add_sources(select_.from);
    std::vector<const ast::Expr*> exprs{&select_.where};
    for (const ast::SelectItem& item : select_.items) exprs.push_back(&item.value);
    if (const auto implied = scope_.implied_sources(exprs); !implied.empty()) {
      from += (from.empty() ? "" : ", ") + scope_.add_sources(implied);
    }
    if (from.empty() && select_.where && translation_.printer->dialect().product() == Product::mariadb) from = "DUAL";
    if (!from.empty()) result_.rest = " FROM " + from;
    scope_.add_aliases(select_.items);
  }

  // Printing it says what cannot be translated.
  void require_translated_filter() const {
    if (result_.filter) scope_.print(*result_.filter, select_.where.span);
  }

  void add_where() {
    require_one_row(select_.where);
    const std::string condition =
        select_.where ? scope_.split_condition(scope_.bind_condition(select_.where), result_.filter) : "";
    if (!condition.empty()) result_.rest += " WHERE " + condition;
  }

  // Their values wait until the groups are known, because a window function works on those.
  void add_outputs() {
    for (const ast::SelectItem& item : select_.items) {
      if (item.value.kind == Node::star) {
        for (Output& output : scope_.expand(item.value)) add_output(std::move(output), &item.value);
      } else {
        add_output({name_of(item), nullptr}, &item.value);
      }
    }
  }

  void add_output(Output output, const ast::Expr* tree) {
    result_.outputs.push_back(std::move(output));
    trees_.push_back(tree);
  }

  void add_groups() {
    const auto note_aggregates = [this](const ast::Expr& expr) {
      ast::for_each_node(expr, [this](const ast::Expr& node) { result_.is_aggregate |= is_aggregate(node); });
    };
    for (const ast::Expr* tree : trees_) note_aggregates(*tree);
    result_.is_aggregate |= !select_.group_by.empty() || select_.having;
    Exprs groups;
    for (const ast::Expr& expr : select_.group_by) {
      const std::optional<std::size_t> position = output_meant(expr, result_.outputs, false);
      groups.push_back(position && result_.outputs[*position].value
                           ? result_.outputs[*position].value
                           : scope_.bind(position ? *trees_[*position] : expr));
    }
    if (!groups.empty())
      result_.rest +=
          " GROUP BY " + typed_at(select_.group_by.front().span, [&] { return translation_.algebra.key_list(groups); });
    if (result_.is_aggregate) scope_.group_by(std::move(groups));
    for (std::size_t i = 0; i < trees_.size(); ++i) {
      ExprPtr& value = result_.outputs[i].value;
      value = typed_at(trees_[i]->span,
                       [&] { return scope_.over_groups(value ? value : scope_.bind(*trees_[i]), trees_[i]->span); });
    }
    if (!select_.having) return;
    const ExprPtr condition = scope_.over_groups(scope_.bind_condition(select_.having), select_.having.span);
    result_.rest += " HAVING " + scope_.print(*condition, select_.having.span);
  }

  void add_sort_value(const ast::Expr& expr, std::size_t width) {
    const std::vector<Output> shown(result_.outputs.begin(),
                                    result_.outputs.begin() + static_cast<std::ptrdiff_t>(width));
    if (const std::optional<std::size_t> output = output_meant(expr, shown, true))
      return sort_outputs_.push_back(*output);
    const ExprPtr value = scope_.bind_result(expr);
    const auto same =
        std::ranges::find_if(shown, [&value](const Output& output) { return same_expression(*output.value, *value); });
    if (same == shown.end() && select_.distinct)
      throw BindError(Mistake::bad_expression, expr.span, "with DISTINCT, only a selected value can be sorted by");
    sort_outputs_.push_back(same == shown.end() ? result_.outputs.size()
                                                : static_cast<std::size_t>(same - shown.begin()));
    if (same == shown.end()) result_.outputs.push_back({"", value});
  }

  void add_qualify() {
    const ExprPtr condition = scope_.over_groups(scope_.bind_condition(select_.qualify), select_.qualify.span);
    require_translated_filter();
    keep_where(condition, select_.qualify.span);
  }

  // Makes the result so far a derived table, and keeps the rows for which the condition holds.
  void keep_where(const ExprPtr& condition, Span span) {
    result_.outputs.push_back({"", condition});
    result_ = typed_at(span, [this] { return translation_.algebra.wrap(result_, Pushdown::most); });
    result_.rest += " WHERE " + scope_.print(*result_.outputs.back().value, span);
    result_.outputs.pop_back();
  }

  const ast::Select& select_;
  const std::vector<ast::SortKey>& order_;
  Translation& translation_;
  Scope scope_;

  Selection result_;
  std::vector<const ast::Expr*> trees_;  // of the outputs
  std::vector<std::size_t> sort_outputs_;
};

class QueryTranslator {
 public:
  QueryTranslator(const ast::Query& query, Translation& translation, Scope* outer)
      : query_(query), translation_(translation), outer_(outer) {}

  Selection translate() {
    const auto& terms = query_.terms;
    if (terms.size() == 1 && !terms[0].nested)
      return SelectTranslator(terms[0].select, query_.order_by, translation_, outer_).translate();
    Selection result = typed_at(query_.span, [this] { return union_of_terms(); });
    if (query_.order_by.empty()) return result;
    result = typed_at(query_.span, [&] { return translation_.algebra.wrap(result, Pushdown::most); });
    Exprs values;
    for (const ast::SortKey& key : query_.order_by) {
      const std::optional<std::size_t> output = output_meant(key.value, result.outputs, true);
      if (!output)
        throw BindError(Mistake::bad_expression, key.value.span, "sort this by the position or the name of a column");
      values.push_back(result.outputs[*output].value);
    }
    Scope scope(translation_, nullptr);
    result.rest += order_clause(query_.order_by, values, scope);
    return result;
  }

 private:
  // INTERSECT binds tighter than UNION and EXCEPT.
  Selection union_of_terms() {
    Selection result = intersection();
    while (next_ < query_.terms.size()) {
      const ast::QueryTerm& term = query_.terms[next_];
      result = translation_.algebra.combine(result, term.op, term.all, intersection());
    }
    return result;
  }

  Selection intersection() {
    Selection result = next_term();
    while (next_ < query_.terms.size() && query_.terms[next_].op == "INTERSECT") {
      const bool all = query_.terms[next_].all;
      result = translation_.algebra.combine(result, "INTERSECT", all, next_term());
    }
    return result;
  }

  // The first SELECT decides the types.
  Selection next_term() {
    const ast::QueryTerm& term = query_.terms[next_++];
    Selection selection = term.nested ? translate_query(*term.nested, translation_, outer_)
                                      : SelectTranslator(term.select, {}, translation_, outer_).translate();
    if (query_.terms.size() == 1) return selection;
    if (term.nested || term.select.top) selection = translation_.algebra.wrap(selection, Pushdown::most);
    for (std::size_t i = 0; next_ == 1 && i < selection.outputs.size(); ++i) {
      const Type& type = selection.outputs[i].value->type;
      types_.push_back(type.kind == Kind::null ? Type::of(Kind::integer) : type);
    }
    if (selection.outputs.size() != types_.size())
      throw TypeError("the SELECTs of this query differ in their number of columns");
    for (std::size_t i = 0; i < types_.size(); ++i) {
      ExprPtr& value = selection.outputs[i].value;
      if (value->type != types_[i]) value = implicitly(value, types_[i], translation_.settings);
    }
    return selection;
  }

  const ast::Query& query_;
  Translation& translation_;
  Scope* outer_;
  std::size_t next_ = 0;
  std::vector<Type> types_;
};

}  // namespace

void require_not_recursive(const ast::Query& query) {
  if (query.recursive) throw BindError(Mistake::unsupported, query.span, "WITH RECURSIVE is not supported");
}

Selection translate_query(const ast::Query& query, Translation& translation, Scope* outer) {
  require_not_recursive(query);
  if (++translation.depth > max_query_depth || translation.tables_read.size() > max_tables) {
    throw BindError(Mistake::unsupported, query.span,
                    fmt::format("with its views, this query goes beyond the limits of {} levels and {} tables",
                                max_query_depth, max_tables));
  }
  translation.has_subquery |= outer != nullptr;
  const auto outer_tables = translation.common_tables;
  for (const ast::CommonTable& table : query.with)
    translation.common_tables.insert(translation.common_tables.begin(), &table);
  Selection selection = QueryTranslator(query, translation, outer).translate();
  translation.common_tables = outer_tables;
  --translation.depth;
  return selection;
}

}  // namespace mload
