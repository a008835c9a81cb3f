#pragma once

#include <string>

#include "runtime/db/database.hpp"

// PostgreSQL's views follow a table when it is renamed. Teradata's keep to the name, and read whichever table has it
// next. All names here are SQL.
namespace mload {

// Before a rename: notes with each view of the relation what it reads, under that name.
void detach_views(Database& database, const std::string& relation);

// Before a drop: the same, and makes those of the views that mload created fail until the name is taken again.
void suspend_views(Database& database, const std::string& relation);

// After a relation takes a name: defines again the views that wait for it.
void attach_views(Database& database, const std::string& relation);

// Creates a view, or replaces one and keeps its owner and grants. `definition` is what follows CREATE VIEW.
void define_view(Database& database, const std::string& view, const std::string& definition);

}  // namespace mload
