#pragma once

#include <chrono>
#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/load/plan.hpp"
#include "runtime/record/layout.hpp"
#include "runtime/value/settings.hpp"

namespace mload {

// An environment variable that is set and not empty.
std::optional<std::string> environment(const std::string& name);
// The user that runs the process.
std::string system_user();
// The local time in one of fmt's chrono formats, in English and upper case.
std::string local_time(std::time_t time, std::string_view format);

// The file behind a name in a script, with what a DD variable says of its records.
struct DataSet {
  std::string path;
  char record_format = 0;  // F or V
  std::size_t record_length = 0;
  bool is_text = false;
};

// Everything that a job is told from outside its script: mloadcfg.dat, overridden by the command line.
struct Site {
  // Reads the named file, or else the first mloadcfg.dat in the working directory, $MLOADLIB or /etc.
  static Site read(const std::string& file = {});

  DataSet find_file(const std::string& name) const;
  // The URL for a LOGON's tdpid, which may be empty, or for a script with no LOGON. Throws JobError if there is none.
  std::string find_database(const std::optional<std::string>& tdpid) const;
  // The schema that holds a Teradata database.
  std::string schema_of(const std::string& database) const;

  std::string database_url;
  std::string charset;
  std::string script_encoding;
  std::string listing_encoding;
  std::string error_log;
  std::string report_file;
  bool brief = false;
  bool verbose = false;
  bool match_length = false;
  bool mainframe = false;
  bool dry_run = false;
  std::size_t most_sessions = 0;
  bool sessions_are_fixed = false;  // by the command line, which outranks the script
  Positions positions = Positions::unstated;
  std::chrono::seconds lock_wait = std::chrono::hours(4);
  Resources resources;
  Settings settings;
  std::vector<std::string> silenced_rules;

  // The keys of these are in upper case.
  std::map<std::string, std::string> servers;
  std::map<std::string, std::string> schemas;
  std::map<std::string, std::string> default_databases;
  std::map<std::string, std::string> paths;
};

}  // namespace mload
