#pragma once

#include <functional>
#include <string>

#include "runtime/db/database.hpp"

namespace mload {

// What differs on a PostgreSQL server that has the Citus extension.
class Citus {
 public:
  explicit Citus(Database& database);

  // Adds to a description what it means for the table to be on the workers, if it is.
  void describe(const std::string& relation, Table& table);
  // Distributes a new table by its primary index, if no row that Teradata takes would then be refused.
  void distribute(const Table& table) const;
  // The coordinator decides a commit before the workers have made it, and a worker that was down learns of it later.
  void await_workers() const;

  // See Dialect.
  void run_statement(const std::function<void()>& work);
  std::string as_source(const Table& table) const;

 private:
  Database& database_;
  bool uses_workers_ = false;
  bool gathers_ = false;
};

}  // namespace mload
