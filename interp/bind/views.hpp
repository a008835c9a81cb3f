#pragma once

#include <optional>
#include <string>

#include "grammar/sql_tree.hpp"
#include "interp/bind/catalog.hpp"

namespace mload {

// A view that mload created is stored as its Teradata text, and is read again by name whenever it is used.
struct ViewDefinition {
  explicit ViewDefinition(const std::string& rules);
  static std::string rules(const std::string& default_database, const std::string& statement);

  std::string default_database;
  ast::CreateView tree;
};

// For a view that shows plain columns of some rows of one table: that table, as the view shows it.
std::optional<Table> table_behind(const Table& view, const Catalog& catalog, const Settings& settings);

}  // namespace mload
