#pragma once

#include <vector>

#include "interp/bind/declarations.hpp"
#include "interp/bind/layouts.hpp"
#include "runtime/load/plan.hpp"

// INSERT, UPDATE and DELETE on one table, in a task or outside one. All throw BindError.
namespace mload {

Statement bind_statement(const Dml& dml, const Table& table, Fields& fields, const Settings& settings);

// For the linter, when the table is not known: checks the statement against one that has whatever columns it names.
Statement bind_without_table(const Dml& dml, Fields& fields, const Settings& settings);

// The columns that an INSERT of `count` values fills, in the order of its values.
Columns inserted_columns(const ast::Insert& insert, std::size_t count, const Table& table);

// An insert of these values, one for each column; a null one asks for the column's default.
Statement make_insert(const Exprs& values, const Table& table, Span span, const Settings& settings);

// The column that an assignment may change.
std::size_t assigned_column(const ast::Assignment& assignment, const Table& table, const Columns& earlier);

}  // namespace mload
