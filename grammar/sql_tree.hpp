#pragma once

#include <variant>

#include "grammar/expression_tree.hpp"

// Syntax trees of Teradata's SQL statements.
namespace mload::ast {

struct Assignment {
  Name column;
  Expr value;
};

struct Insert {
  TableName table;
  bool all_fields = false;  // INSERT t.*
  Names columns;
  Exprs values;
  std::shared_ptr<const Query> query;
  Span span;
};

struct Update {
  TableName table;
  Name alias;
  std::vector<Source> from;
  std::vector<Assignment> assignments;
  Expr where;
  std::optional<Insert> else_insert;
  Span span;
};

struct Delete {
  TableName table;
  Name alias;
  std::vector<Source> from;  // further tables, perhaps with the target among them
  Expr where;
  Span span;
};

struct Merge {
  TableName table;
  Name alias;
  Source source;
  Exprs source_values;  // USING VALUES (...)
  Expr on;
  std::vector<Assignment> assignments;
  bool deletes = false;
  std::optional<Insert> insert;
  Span span;
};

// An expression with its text, for storing with a table.
struct Quoted {
  Expr value;
  std::string text;
};

struct Constraint {
  enum class Kind : std::uint8_t { check, unique, primary_key, foreign_key };

  Kind kind = Kind::check;
  Name name;
  Names columns;
  Quoted check;
  TableName parent;
  Names parent_columns;
  bool enforced = true;
  Span span;
};

struct Identity {
  bool always = false;
  std::int64_t start = 1;
  std::int64_t step = 1;
};

struct ColumnDefinition {
  Name name;
  Attributes attributes;
  std::optional<bool> not_null;
  Quoted default_value;
  bool with_default = false;
  std::optional<Identity> identity;
  std::vector<Constraint> constraints;
  Span span;
};

struct Index {
  bool primary = false;
  bool unique = false;
  Name name;
  Names columns;
  Span span;
};

struct CreateTable {
  TableName table;
  std::optional<bool> multiset;
  bool is_volatile = false;
  bool global_temporary = false;
  bool preserves_rows = false;
  std::vector<ColumnDefinition> columns;
  std::vector<Constraint> constraints;
  std::vector<Index> indexes;
  bool no_primary_index = false;
  // RANGE_N is a call with the value and then pairs of bounds; CASE_N one with the conditions. NO RANGE, NO CASE
  // and UNKNOWN are in their `path`.
  std::vector<Quoted> partitioning;
  std::optional<TableName> like;
  std::shared_ptr<const Query> query;
  bool with_data = false;
  Span span;
};

struct AlterTable {
  struct Action {
    enum class Kind : std::uint8_t {
      add_column,
      drop_column,
      rename_column,
      add_constraint,
      drop_constraint,
      add_range
    };

    Kind kind = Kind::add_column;
    ColumnDefinition column;
    Name name;
    Name new_name;
    Constraint constraint;
    Quoted ranges;  // of RANGE_N
    Span span;
  };

  TableName table;
  std::vector<Action> actions;
};

struct CreateView {
  bool replaces = false;
  TableName view;
  Names columns;
  std::shared_ptr<const Query> query;
};

struct Drop {
  bool view = false;
  TableName table;
};

struct Rename {
  TableName table;
  TableName to;
};

struct CreateIndex {
  std::vector<Index> indexes;
  TableName table;
};

struct DropIndex {
  Index index;
  TableName table;
};

struct CreateDatabase {
  Name name;
};

struct Database {
  Name name;
};

struct CollectStatistics {
  TableName table;
};

struct Comment {
  std::string object;  // TABLE, VIEW, COLUMN or another word; empty if the name decides
  Names path;
  std::optional<std::string> text;
  Span span;
};

struct ReleaseMload {
  std::vector<TableName> tables;
};

// A statement that has no effect on data, such as SET QUERY_BAND or GRANT.
struct Inert {};

// DROP of a kind of object that mload never creates, such as a macro.
struct DropOfNothing {};

struct SessionDateform {
  bool ansi = false;
};

// Text that begins no Teradata statement. The database would have refused it, and the job gone on.
struct NotSql {};

using Sql = std::variant<NotSql, Query, Insert, Update, Delete, Merge, CreateTable, AlterTable, CreateView, Drop,
                         Rename, CreateIndex, DropIndex, CreateDatabase, Database, CollectStatistics, Comment,
                         ReleaseMload, SessionDateform, DropOfNothing, Inert>;

}  // namespace mload::ast
