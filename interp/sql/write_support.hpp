#pragma once

#include <functional>
#include <optional>

#include "interp/bind/declarations.hpp"
#include "interp/sql/scope.hpp"
#include "interp/sql/session.hpp"
#include "runtime/load/acquisition.hpp"

// What the statements that write share.
namespace mload {

// A plan with the table as its only target, locked for writing.
LoadPlan plan_for(const ast::TableName& name, Session& session);

// Runs a statement of one row or one key, such as INSERT ... VALUES, in the load engine.
std::uint64_t run_in_engine(const std::vector<Dml>& statements, Session& session);

// Runs an UPDATE, or without assignments a DELETE, whose FROM never stands for its target.
std::uint64_t run_join(const ast::Update& update, Session& session);

// Runs what `print` gives, under a savepoint. Gives nothing if it cannot be printed, if a row is refused, or if
// `accept` does not like the number of rows changed.
std::optional<std::uint64_t> try_in_database(Database& database, const std::function<std::string()>& print,
                                             const std::function<bool(std::uint64_t)>& accept = nullptr);

// Translated SQL has only text for a type that mload does not know, and PostgreSQL will not assign that.
inline bool refuses_text(const Column& column) { return column.type.kind == Kind::opaque && !column.cast_type.empty(); }

// Whether the database's own constraints are all that bear on a change to these columns.
bool database_checks_update(const Table& table, const Columns& assigned);

// The database's own INSERT ... SELECT, which fails unless the rows keep Teradata's rules. Throws Untranslatable.
class InsertPrinter {
 public:
  InsertPrinter(const Table& table, const Statement& insert, Printer& printer);

  std::string print(const std::string& target, const std::string& rest) const;

  Exprs row;                            // a value for each column
  std::vector<std::string> conditions;  // that each row must meet

 private:
  void add_conditions();

  const Table& table_;
  Printer& printer_;
};

// When SQL is only being shown, shows that the engine would take these rows, and returns true.
bool only_shown(const Relation& relation, const Table& table, Database& database);

// INSERT ... SELECT.
class InsertSelect {
 public:
  InsertSelect(const ast::Insert& insert, bool drops_duplicates, Session& session);

  // Reads the rows now, so that later changes to the tables do not bear on them.
  void read_ahead();
  std::uint64_t run();
  bool reads_target_twice() const { return translation_.tables_read.count(table().sql) > 1; }

 private:
  const Table& table() const { return plan_.targets.front().table; }
  Statement statement_for(const std::vector<Output>& outputs) const;
  std::string print();

  const ast::Insert& insert_;
  bool drops_duplicates_;
  Session& session_;
  LoadPlan plan_;
  Translation translation_;
  Selection selection_;
  std::optional<Acquisition> acquired_;
};

}  // namespace mload
