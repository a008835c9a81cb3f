#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "interp/bind/catalog.hpp"
#include "interp/bind/expressions.hpp"
#include "interp/sql/selection.hpp"

namespace mload {

// What all the queries of one statement share.
struct Translation {
  Translation(Database& database, const Catalog& catalog, const Settings& settings, bool portable = false)
      : catalog(catalog),
        settings(settings),
        printer(Printer::create(database, settings, portable)),
        algebra(*printer) {}

  const Catalog& catalog;
  const Settings& settings;
  std::unique_ptr<Printer> printer;
  Algebra algebra;
  std::vector<const ast::CommonTable*> common_tables;
  std::optional<std::string> view_database;  // within a view, the default database that it was created under
  std::multiset<std::string> tables_read;    // by their SQL names
  bool has_subquery = false;
  bool reads_foreign_view = false;  // whose tables are not among those read
  std::map<std::size_t, std::pair<Span, std::string>>
      stars;  // of the statement's own text, and the columns that each stands for
  int depth = 0;
};

// The names that one SELECT, UPDATE or DELETE can use. Its expressions are bound to SQL leaves. Throws BindError.
class Scope final : public ExpressionBinder {
 public:
  struct Range {
    std::string name;  // its alias, or else its table's name
    std::optional<TableName> table;
    bool has_database = false;  // it is written with one, and with no alias
    std::string alias;          // in the SQL
    std::vector<Output> columns;
  };

  Scope(Translation& translation, Scope* outer)
      : ExpressionBinder(translation.settings), translation_(translation), outer_(outer) {}

  // Each returns the SQL for a FROM clause.
  std::string add_table(Table table, const ast::TableName& name, const ast::Name& alias, bool is_target = true);
  std::string add_sources(const std::vector<ast::Source>& sources);
  // The tables that these expressions name only as qualifiers, here and in any outer query. Teradata joins them too.
  std::vector<ast::Source> implied_sources(const std::vector<const ast::Expr*>& exprs) const;
  const std::vector<Range>& ranges() const { return ranges_; }

  // A select list's aliases can be used anywhere in its SELECT.
  void add_aliases(const std::vector<ast::SelectItem>& items);
  std::vector<Output> expand(const ast::Expr& star) const;

  // From now on, bind_result() gives one value for each group.
  void group_by(Exprs groups) { groups_ = std::move(groups); }
  ExprPtr bind_result(const ast::Expr& expr) { return over_groups(bind(expr), expr.span); }
  ExprPtr over_groups(const ExprPtr& expr, Span span);
  bool has_windows() const { return has_windows_; }

  std::string print(const Expr& expr, Span span) const;
  std::string sort_key(const Expr& value, const ast::SortKey& key) const;

  // The SQL of the terms of a WHERE clause that can be translated; `filter` gets the others.
  std::string split_condition(const ExprPtr& whole, ExprPtr& filter) const;

 private:
  ExprPtr find_name(const ast::Expr& name) override;
  BindError unknown_name(const ast::Expr& name) const override;
  ExprPtr bind_for_database(const ast::Expr& expr) override;

  std::string add_source(const ast::Source& source, bool may_be_null);
  std::string add_derived(Selection selection, const ast::Source& source, const ast::Names& columns, bool may_be_null);
  TableName resolve(const ast::TableName& name) const;
  std::vector<const Range*> ranges_meant(const ast::Names& path, std::size_t skipped) const;
  bool is_table(const Range& range, const TableName& name) const;
  void refuse_shadowing(const Range& inner, const ast::Expr& name) const;
  bool knows_qualifier(const ast::Names& path) const;
  ExprPtr find_column(const ast::Expr& name) const;

  // In aggregates.cpp.
  ExprPtr bind_aggregate(const ast::Expr& call, const std::string& over);
  ExprPtr bind_window(const ast::Expr& call);
  ExprPtr bind_subquery(const ast::Expr& expr);
  ExprPtr bind_membership(const ast::Expr& expr);

  Translation& translation_;
  Scope* outer_;
  std::vector<Range> ranges_;
  std::map<std::string, const ast::Expr*> aliases_;
  std::map<std::string, ExprPtr> bound_aliases_;
  std::optional<Exprs> groups_;
  bool has_windows_ = false;
};

// These throw BindError for what cannot be translated, whatever the tables are.
void require_window_function(const ast::Expr& call);
void require_one_row(const ast::Expr& expr);
void require_not_recursive(const ast::Query& query);

// In query.cpp. `outer` has the names that a subquery may use, if this is one.
Selection translate_query(const ast::Query& query, Translation& translation, Scope* outer = nullptr);

}  // namespace mload
