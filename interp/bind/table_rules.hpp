#pragma once

#include <string>

#include "grammar/sql_tree.hpp"
#include "interp/bind/expressions.hpp"
#include "runtime/db/table.hpp"

// Teradata's rules for a table: from its DDL, to the text that is stored with it, and back onto its description.
namespace mload {

class Dialect;

// Moves the constraints on columns to the table, and writes out what Teradata's and the site's defaults decide, so
// that the result means the same under any settings. Throws BindError.
ast::CreateTable normalise(ast::CreateTable definition, const Settings& settings);

// The text of a normalised definition, and the definition in such a text.
std::string print_definition(const ast::CreateTable& definition);
ast::CreateTable parse_definition(const std::string& rules);
// In Teradata's double quotes.
std::string quoted_name(const std::string& name);

// A definition that declares a column of this type.
ast::ColumnDefinition definition_of(const std::string& name, const Type& type);

// The table that a normalised definition describes, without its foreign keys. Throws BindError.
Table define_table(const ast::CreateTable& definition, const TableName& name, const Settings& settings);

// Gives a table as its database describes it the rules that are stored with it.
void apply_rules(Table& table, const Dialect& dialect, const Settings& settings);

// A condition on the columns of one row. Throws BindError.
ExprPtr bind_row_condition(const ast::Expr& condition, const Table& table, const Settings& settings);

// The value that an INSERT gives a column that it leaves out. Null if there is none to give.
ExprPtr default_for(const Column& column);

// The error suggests the nearest name.
BindError unknown_column(const Table& table, const ast::Name& name);
std::size_t require_column(const Table& table, const ast::Name& name);

}  // namespace mload
