#include "interp/lint/sql_gaps.hpp"

#include "interp/sql/scope.hpp"

namespace mload::lint {
namespace {

class GapFinder {
 public:
  GapFinder(const Catalog& tables, const std::function<void(const BindError&)>& report)
      : tables_(tables), report_(report) {}

  void look(const ast::Insert& insert) { look(insert.values, insert.query); }
  void look(const ast::Update& update) { look(update.from, update.assignments, update.where, update.else_insert); }
  void look(const ast::Delete& erase) { look(erase.from, erase.where); }
  void look(const ast::Merge& merge) {
    look(merge.source, merge.source_values, merge.on, merge.assignments, merge.insert);
  }
  void look(const ast::CreateTable& create) { look(create.query); }
  void look(const ast::CreateView& create) { look(create.query); }

  template <typename Other>
  void look(const Other& other) {
    if constexpr (std::ranges::range<Other>) {
      for (const auto& item : other) look(item);
    } else if constexpr (requires { *other; }) {
      if (other) look(*other);
    } else if constexpr (requires { other.value; }) {
      look(other.value);
    }
  }

  template <typename First, typename Second, typename... Rest>
  void look(const First& first, const Second& second, const Rest&... rest) {
    look(first);
    look(second, rest...);
  }

  void look(const ast::Query& query) {
    attempt([&query] { require_not_recursive(query); });
    for (const ast::CommonTable& table : query.with) look(table.query);
    for (const ast::QueryTerm& term : query.terms) {
      const ast::Select& select = term.select;
      look(term.nested, select.items, select.from, select.where, select.group_by, select.having, select.qualify);
    }
    look(query.order_by);
  }

  void look(const ast::Source& source) {
    attempt([&] { tables_.require_not_system_view(source.table); });
    look(source.query, source.nested, source.on);
  }

  void look(const ast::Expr& expr) {
    if (expr.window) {
      attempt([&expr] { require_window_function(expr); });
      look(expr.window->partition, expr.window->order);
    } else if (expr.kind == ast::Expr::Kind::call && !is_aggregate(expr) && !is_ordered_function(expr) &&
               !is_quantified(expr)) {
      attempt([&expr] { require_function(expr); });
    }
    look(expr.arguments, expr.query);
  }

 private:
  void attempt(const std::function<void()>& check) {
    try {
      check();
    } catch (const BindError& error) {
      report_(error);
    }
  }

  const Catalog& tables_;
  const std::function<void(const BindError&)>& report_;
};

}  // namespace

void find_gaps(const ast::Sql& statement, const Catalog& tables, const std::function<void(const BindError&)>& report) {
  std::visit([finder = GapFinder(tables, report)](const auto& tree) mutable { finder.look(tree); }, statement);
}

}  // namespace mload::lint
