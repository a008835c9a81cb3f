#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grammar/span.hpp"

// Syntax trees of names, types, expressions and queries. Keywords are kept in upper case, names as written.
namespace mload::ast {

struct Name {
  std::string text;  // without quotes; empty if there is none
  Span span;
};

using Names = std::vector<Name>;

struct TableName {
  Name database;
  Name name;
  Span span;

  std::string text() const { return database.text.empty() ? name.text : database.text + "." + name.text; }
};

struct DataType {
  std::string name;                   // such as CHAR, LONG VARCHAR or INTERVAL
  std::vector<std::int64_t> numbers;  // -1 stands for *
  bool zoned = false;
  std::string first_unit;  // of an interval; a period's element
  std::string last_unit;
  std::optional<std::int64_t> fraction;  // of an interval TO SECOND
  Span span;
};

// What a cast or a column definition says of a value.
struct Attributes {
  std::optional<DataType> type;
  std::optional<std::string> format;
  std::optional<bool> case_specific;
  bool uppercase = false;
  std::string character_set;
  Name named;
  Span span;
};

struct Query;
struct Window;

struct Expr {
  enum class Kind : std::uint8_t {
    absent,  // an empty position in a list of values, or an open end of a range
    null,
    number,
    string,
    bytes,
    literal,    // DATE '2031-07-04' and the like: `attributes` has the type
    name,       // `path` is the name with its qualifiers
    field,      // :name
    star,       // `path` has the qualifiers
    operation,  // `text` is the operator
    call,
    cast,  // postfix
    ansi_cast,
    choice,      // CASE: the operand or an absent one, pairs of WHEN and THEN, and the ELSE or an absent one
    subquery,    // `text` is empty, EXISTS, ANY or ALL
    difference,  // (a - b) DAY TO SECOND: `attributes` has the interval type
  };

  Kind kind = Kind::absent;
  std::string text;
  Names path;
  std::vector<Expr> arguments;
  std::shared_ptr<const Attributes> attributes;
  std::shared_ptr<const Query> query;
  std::shared_ptr<const Window> window;
  bool distinct = false;
  int depth = 1;
  Span span;

  explicit operator bool() const { return kind != Kind::absent; }
  bool is_operation(std::string_view op) const { return kind == Kind::operation && text == op; }
};

using Exprs = std::vector<Expr>;

struct SortKey {
  Expr value;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct FrameBound {
  std::optional<std::int64_t> rows;  // none is UNBOUNDED
  std::string side;                  // PRECEDING, FOLLOWING or CURRENT ROW
};

struct Window {
  Exprs partition;
  std::vector<SortKey> order;
  std::vector<FrameBound> frame;  // of ROWS
};

struct SelectItem {
  Expr value;
  Name alias;
};

// One table of a FROM clause, and how it joins those before it.
struct Source {
  std::string join;  // empty after a comma, else INNER, LEFT, RIGHT, FULL or CROSS
  TableName table;
  std::shared_ptr<const Query> query;
  std::vector<Source> nested;  // a join in parentheses
  Name alias;
  Names columns;
  Expr on;
  Span span;
};

struct Select {
  bool distinct = false;
  std::optional<std::int64_t> top;
  std::vector<SelectItem> items;
  std::vector<Source> from;
  Expr where;
  Exprs group_by;
  Expr having;
  Expr qualify;
  Span span;
};

struct CommonTable {
  Name name;
  Names columns;
  std::shared_ptr<const Query> query;
};

struct QueryTerm {
  std::string op;  // joining it to the terms before: UNION, INTERSECT or EXCEPT
  bool all = false;
  Select select;
  std::shared_ptr<const Query> nested;  // in place of `select`
};

struct Query {
  bool recursive = false;
  std::vector<CommonTable> with;
  std::vector<QueryTerm> terms;
  std::vector<SortKey> order_by;
  Span span;
};

// Calls `visit` on the expression and on those within it, but not on those of its subqueries.
template <typename Visit>
void for_each_node(const Expr& expr, const Visit& visit) {
  visit(expr);
  for (const Expr& argument : expr.arguments) for_each_node(argument, visit);
}

inline bool contains_subquery(const Expr& expr) {
  bool found = false;
  for_each_node(expr, [&found](const Expr& node) { found |= node.query != nullptr; });
  return found;
}

inline std::shared_ptr<const Query> query_of(const Select& select, Span span = {}) {
  return std::make_shared<Query>(Query{.terms = {{.select = select}}, .span = span});
}

}  // namespace mload::ast
