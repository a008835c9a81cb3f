#pragma once

#include <vector>

#include "runtime/db/database.hpp"
#include "runtime/load/change.hpp"
#include "runtime/load/outcome.hpp"
#include "runtime/load/plan.hpp"

namespace mload {

// The error tables' definitions. The second throws if a target's column has one of its own names.
Table acquisition_error_table(const TableName& name);
Table application_error_table(const Table& target, const TableName& name);

// Whether an existing table has the columns of a definition, so that rows can go into it.
bool has_columns_of(const Table& existing, const Table& definition);

// Writes the ET rows that the outcome counts.
void write_acquisition_errors(Database& database, const LoadPlan& plan, Spool& rows, const Outcome& outcome,
                              const Resources& resources);

// The table as the database has it, read with the types that its values have here.
Table describe_as(Database& database, const Table& definition);

// The values that both error tables have.
void add_sequence_numbers(std::vector<Value>& row, const Origin& origin, std::uint64_t record);
Value error_field(const Table& table, std::size_t column);

}  // namespace mload
