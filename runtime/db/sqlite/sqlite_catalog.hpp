#pragma once

#include <string>

#include "runtime/db/database.hpp"

namespace mload {

// Fills in the columns, keys and constraints of a table, given its name in the file and its CREATE statement.
void read_sqlite_table(Database& database, const std::string& stored_name, const std::string& sql, Table& table);

// From the CREATE TRIGGER. It may err towards yes.
bool may_watch_inserts(const std::string& trigger);

}  // namespace mload
