#pragma once

#include <functional>
#include <string>
#include <vector>

#include "grammar/sql_tree.hpp"
#include "interp/sql/session.hpp"

namespace mload {

// The statements that define tables and views. The caller holds the transaction. What Teradata would refuse is a
// DatabaseError with its fault.
class Definitions {
 public:
  // `before_change` is called once a statement has passed its checks, just before it first changes anything.
  Definitions(Session& session, std::function<void()> before_change)
      : session_(session), before_change_(std::move(before_change)) {}

  void run(const ast::CreateTable& create);
  void run(const ast::CreateView& create, const std::string& text);
  void run(const ast::Drop& drop);
  void run(const ast::Rename& rename);
  void run(const ast::CreateDatabase& create);
  void run(const ast::Comment& comment);
  void run(const ast::CollectStatistics& collect);

  // In alterations.cpp.
  void run(const ast::AlterTable& alter);
  void run(const ast::CreateIndex& create);
  void run(const ast::DropIndex& drop);

  // In adoption.cpp.
  // Gives an existing table the rules of its original DDL. Returns the ways in which the two disagree.
  std::vector<std::string> adopt(const ast::CreateTable& original);
  void adopt(const ast::CreateIndex& original);

 private:
  Dialect& dialect() const { return session_.database().dialect(); }
  static void require_rules(const Table& table, Span span);
  void require_free(const TableName& name) const;
  ast::CreateTable with_copied_columns(const ast::CreateTable& create);
  Table described_if_possible(Table table) const;
  void add_foreign_keys(Table& table, const ast::CreateTable& definition) const;
  // Keeps the catalogue true where the database cannot: for volatile tables, and when nothing is really changed.
  void remember(const TableName& name, std::optional<Table> table, bool is_volatile);

  void alter(const ast::AlterTable::Action& action, const ast::TableName& name);
  void add_column(const ast::ColumnDefinition& column, const Table& table);
  void add_constraint(const ast::Constraint& constraint, const ast::TableName& name, const Table& table);
  // Stores the table's new rules, and brings its indexes into line.
  void redefine(const Table& table, const ast::CreateTable& definition);

  Session& session_;
  std::function<void()> before_change_;
};

}  // namespace mload
