#pragma once

#include <string>

#include "runtime/db/database.hpp"

namespace mload {

// InnoDB numbers the rows of a table that has no key, but does not show the number. This invisible column does.
inline constexpr std::string_view row_number_column = "mload$row";

// Fills in the columns, keys, constraints and rules of a table, whose schema and name are spelt as they are stored.
void read_mariadb_table(Database& database, const std::string& schema, const std::string& name, Table& table);

// The hidden column that holds a text column's value as Teradata compares it.
std::string key_column_name(const std::string& name);

}  // namespace mload
