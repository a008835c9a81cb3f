#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "grammar/command_tree.hpp"
#include "interp/bind/catalog.hpp"
#include "interp/site.hpp"
#include "runtime/db/database.hpp"

namespace mload {

// A connection, with what Teradata keeps for one: the user, the default database and the settings.
class Session {
 public:
  // The URL of an empty database, for checking SQL without one.
  static constexpr const char* stand_in = "sqlite::memory:";

  explicit Session(Site site);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() = default;

  // `logon` is null for a script that has none.
  void connect(const ast::Logon* logon);

  bool is_connected() const { return database_ != nullptr; }
  Database& database() const { return *database_; }

  // Throws DatabaseError unless the database that a new table is to be in exists.
  void require_database_of(const TableName& name) const;
  // CURRENT_TIMESTAMP stays as it is until the next call.
  void read_clock();

  Site site;
  Settings settings;
  Catalog catalog;
  std::function<void(const std::string&)> warn = [](const std::string&) {};

 private:
  std::unique_ptr<Database> database_;
};

}  // namespace mload
