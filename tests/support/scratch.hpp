#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "interp/sql/session.hpp"

namespace mload::test {

// Every way to reach the servers of scripts/servers; or just "given", if MLOAD_TEST_URL names a database.
const std::vector<std::string>& backends();
bool is_citus();

// For a TEST_P over `backends`.
using BackendTest = testing::TestWithParam<std::string>;
#define ON_EVERY_BACKEND(suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(::mload::test::backends()), \
                           [](const auto& named) { return named.param; })

struct Result {
  int status;
  std::string output;  // standard output and standard error together
};

// An empty directory and an empty database, both gone afterwards.
class Scratch {
 public:
  explicit Scratch(std::string backend);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& url() const { return url_; }
  const std::filesystem::path& directory() const { return directory_; }
  void write(const std::string& name, std::string_view bytes) const;
  std::string read(const std::string& name) const;

  // Runs bash in the directory, with mload on the path and MLOAD_DB set.
  Result shell(const std::string& commands) const;
  Result job(const std::string& script, const std::string& options = {}) const;

  // Teradata SQL, in this process. Failures throw.
  void sql(const std::string& statements);
  // One line for each row, with | between its values.
  std::string query(const std::string& select);
  bool has_table(const std::string& name);
  // One that does nothing, but makes a load go one statement at a time.
  void add_idle_trigger(const std::string& table);
  // The database's own SQL.
  Database& database() { return session().database(); }
  Session& session();
  // Ends this process's connection; the next use makes another.
  void disconnect() { session_.reset(); }

 private:
  void create_postgresql();
  void create_mariadb();
  void borrow_given();
  void empty_given();

  std::string backend_;
  std::string name_;
  std::filesystem::path directory_;
  std::string url_;
  std::string admin_url_;
  std::vector<std::string> clean_up_;
  std::unique_ptr<Session> session_;
};

// How often a seeded test repeats: `usual` times MLOAD_TEST_EFFORT, if that is set.
unsigned rounds(unsigned usual);

std::string read_file(const std::filesystem::path& path);

}  // namespace mload::test
