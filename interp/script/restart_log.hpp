#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "interp/script/records.hpp"
#include "interp/script_text.hpp"
#include "runtime/db/database.hpp"

namespace mload {

// This run is not the unfinished job. It says nothing of why that one failed.
class RestartRefusal : public JobError {
 public:
  RestartRefusal(const std::string& reason, std::string help)
      : JobError("a restart is in progress, and " + reason, std::move(help)) {}
};

// The log table: what a job has done so far, so that a second run does each thing exactly once. Rows are only added.
class RestartLog {
 public:
  // The kinds of entry. Steps are the statements that a restart skips.
  static constexpr std::string_view job = "job";  // the first: the format's version and the time of the first run
  static constexpr std::string_view step = "step";
  static constexpr std::string_view task = "task";            // a step too
  static constexpr std::string_view intent = "intent";        // DDL that commits by itself is about to run
  static constexpr std::string_view helpers = "helpers";      // error and work tables that the job creates
  static constexpr std::string_view rewritten = "rewritten";  // the job has changed a file that an ACCEPT read
  static constexpr std::string_view input = "input";          // the file that a task reads, in a job with ACCEPT
  static constexpr std::string_view paused = "paused";
  static constexpr std::string_view failed = "failed";

  struct Entry {
    std::string kind;
    std::string digest;  // of the statement
    int code = 0;
    Json detail;
  };

  RestartLog(Database& database, TableName name);
  static std::vector<TableName> find_all(Database& database);

  // Until the process ends, no other can have the job. False if one still has after `grace`, which is for a
  // killed job's connection to end, or if that one was alive and has finished meanwhile.
  bool claim(std::chrono::milliseconds grace);
  // The names by which other processes can tell that the job is running, and waiting.
  std::string claim_name(bool waiting = false) const;

  // Reads the table, if there is one. Throws JobError if it is no log table of this version or an earlier one.
  void read();
  // The same, but of a log that was changed by hand it keeps what makes sense, and returns false.
  bool salvage();
  bool exists() const { return !entries_.empty(); }
  // Version 1 of the format does not say which rows the job left in its helper tables.
  bool notes_rows() const { return !exists() || entries_.front().code > 1; }
  void create(std::time_t start_time);
  void drop();

  const TableName& name() const { return name_; }
  const std::vector<Entry>& entries() const { return entries_; }
  // When the job first ran, in local time.
  std::string started() const;
  // The entries of a kind since the last task that finished.
  std::vector<Entry> since_last_task(std::string_view kind) const;

  std::vector<Entry> helpers_of_last_task() const;

  // The next step of an earlier run, if there is one. Throws JobError if the statement is not the one that ran.
  std::optional<Entry> replay(const std::string& digest, const Place& place);
  bool has_steps_to_replay() const;
  bool was_intended(const std::string& digest) const;

  // Within the caller's transaction, if there is one.
  void add(std::string_view kind, const std::string& digest, int code, const Json& detail = Json::object());

 private:
  Database& database_;
  TableName name_;
  std::optional<Table> table_;
  std::vector<Entry> entries_;
  std::size_t replayed_ = 0;  // entries
};

// A digest of a statement that ignores comments, spacing and the case of words.
std::string digest_of(std::string_view statement);

}  // namespace mload
