#pragma once

#include <optional>
#include <vector>

#include "interp/script/records.hpp"
#include "runtime/db/database.hpp"

namespace mload {

// The table mload_history, beside a job's log table: one row for each target of each task.
class History {
 public:
  // The positions of its columns. `detail` is JSON: the task's imports and that target.
  enum Field : std::uint8_t {
    format,
    finished_at,
    seconds,
    job,
    target,
    outcome,
    inputs,
    records,
    inserts,
    updates,
    deletes,
    et_rows,
    uv_rows,
    message,
    detail
  };

  // Creates the table if it is missing, within the caller's transaction unless DDL commits by itself.
  // A job does not fail for want of a history: then nothing is kept.
  History(Database& database, const TableName& log_table);
  bool is_kept() const { return table_.has_value(); }

  // Within the caller's transaction. `notes` has more detail for each target.
  void add(const Json& task, const Json& notes, std::string_view failure = {});

  static Table definition(const std::string& schema);
  // Every row of every history that the user can read, the oldest first. The arena holds them.
  static std::vector<Row> read_all(Database& database, Arena& arena);

 private:
  Database& database_;
  std::string job_;
  std::optional<Table> table_;
};

}  // namespace mload
