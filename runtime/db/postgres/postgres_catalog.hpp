#pragma once

#include <string>

#include "runtime/db/database.hpp"

namespace mload {

// Fills in the columns, indexes and constraints of the relation with this object identifier.
void read_postgres_table(Database& database, const std::string& relation, Table& table);

}  // namespace mload
