#pragma once

#include <map>
#include <optional>
#include <string>

#include "grammar/sql_tree.hpp"
#include "interp/site.hpp"
#include "runtime/db/database.hpp"

namespace mload {

// Says which table a script's name means, and describes it with its Teradata rules.
class Catalog {
 public:
  // All that a script changes here.
  struct Assumptions {
    std::string default_database;
    std::map<std::string, std::optional<Table>> tables;
  };

  Catalog(const Site& site, const Settings& settings) : site_(site), settings_(settings) {}

  // Without one, only assumed tables exist.
  void use(Database* database) { database_ = database; }
  const std::string& default_database() const { return default_database_; }
  void set_default_database(std::string name) { default_database_ = std::move(name); }

  TableName resolve(const ast::TableName& name) const;
  TableName resolve(const std::string& database, const std::string& table) const;
  // The same for a name within a view, which keeps the default database that it was created under.
  TableName resolve_under(const std::string& default_database, const ast::TableName& name) const;
  bool are_same(const TableName& left, const TableName& right) const;

  std::optional<Table> find(const TableName& name) const;
  // Throws BindError.
  Table require(const ast::TableName& name) const { return require(name, resolve(name)); }
  Table require(const ast::TableName& name, const TableName& resolved) const;

  // Throws BindError for one of Teradata's own tables, such as DBC.Tables, unless the site has made one of that name.
  void require_not_system_view(const ast::TableName& name) const;

  // require() for a table to be changed: a view that mload created stands for the table that it shows.
  Table require_target(const ast::TableName& name) const;

  // Takes the table to be so, or not to exist, whatever the database says. For a run that changes nothing, and for
  // volatile tables, which belong to no database.
  void assume(const TableName& name, std::optional<Table> table);
  void forget(const TableName& name);
  Assumptions assumptions() const { return {default_database_, assumed_}; }
  void restore(Assumptions assumptions);
  bool is_volatile(const ast::TableName& name) const;
  // The name of a volatile table.
  static TableName volatile_name(const std::string& name) { return {"", name, name}; }

 private:
  static std::string key(const TableName& name);
  std::string stored_name(const std::string& table) const;
  void refuse_cut_name(const TableName& name) const;

  const Site& site_;
  const Settings& settings_;
  Database* database_ = nullptr;
  std::string default_database_;
  std::map<std::string, std::optional<Table>> assumed_;
};

}  // namespace mload
