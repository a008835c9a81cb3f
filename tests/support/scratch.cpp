#include "support/scratch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "grammar/parse.hpp"
#include "interp/cli/operator_commands.hpp"
#include "interp/script/support.hpp"
#include "interp/sql/execution.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/db/url.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload::test {
namespace {

constexpr std::string_view password = "Test-Pass1";

std::string port(const std::string& variable) {
  if (const std::optional<std::string> number = environment(variable)) return *number;
  throw std::runtime_error("the servers are not running: run the tests with scripts/test");
}

// The quoted names of what a database holds, each after its kind. Views come first.
std::vector<std::string> objects_in(Database& database) {
  const Dialect& dialect = database.dialect();
  const std::string query =
      dialect.product() == Product::sqlite
          ? "SELECT 'main', name, upper(type) FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE "
            "'sqlite%' ORDER BY 3 DESC"
          : fmt::format(
                "SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema IN ({}, "
                "'stage') AND table_name NOT LIKE 'citus%' ORDER BY 3 DESC",
                dialect.product() == Product::mariadb ? "database()" : "current_schema");
  std::vector<std::string> objects;
  for (const auto& row : database.ask(query, 3))
    objects.push_back(fmt::format("{} IF EXISTS {}.{}", row[2] == "VIEW" ? "VIEW" : "TABLE", dialect.quote(row[0]),
                                  dialect.quote(row[1])));
  return objects;
}

}  // namespace

const std::vector<std::string>& backends() {
  static const auto all =
      environment("MLOAD_TEST_URL")
          ? std::vector<std::string>{"given"}
          : std::vector<std::string>{"sqlite", "postgresql", "odbc_sqlite", "odbc_postgresql", "odbc_mariadb"};
  return all;
}

bool is_citus() {
  static const bool citus = [] {
    const std::optional<std::string> url = environment("MLOAD_TEST_URL");
    const auto database = url ? open_database(*url) : nullptr;
    return database && database->dialect().product() == Product::postgresql &&
           !database->ask("SELECT 'x' FROM pg_extension WHERE extname = 'citus'", 1).empty();
  }();
  return citus;
}

unsigned rounds(unsigned usual) {
  return usual * static_cast<unsigned>(std::stoi(environment("MLOAD_TEST_EFFORT").value_or("1")));
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Scratch::Scratch(std::string backend) : backend_(std::move(backend)) {
  static int count = 0;
  name_ = fmt::format("mload_{}_{}", ::getpid(), ++count);
  directory_ = std::filesystem::temp_directory_path() / name_;
  std::filesystem::create_directories(directory_);
  write("mloadcfg.dat", "");
  const std::string file = (directory_ / "test.db").string();
  if (backend_.ends_with("postgresql")) create_postgresql();
  if (backend_.ends_with("mariadb")) create_mariadb();
  if (backend_ == "given") borrow_given();
  if (backend_ == "sqlite") url_ = "sqlite:" + file;
  if (backend_ == "odbc_sqlite") url_ = "odbc:Driver=SQLite3;Database=" + file;
}

void Scratch::borrow_given() {
  url_ = environment("MLOAD_TEST_URL").value_or("");
  if (!objects_in(*open_database(url_)).empty())
    throw std::runtime_error("MLOAD_TEST_URL must name an empty database, as the tests drop all that is in it");
}

void Scratch::empty_given() {
  const auto given = open_database(url_);
  const Product product = given->dialect().product();
  if (product == Product::sqlite) given->execute("PRAGMA foreign_keys = OFF");
  if (product == Product::mariadb) given->execute("SET foreign_key_checks = 0");
  for (const std::string& object : objects_in(*given))
    given->execute("DROP " + object + (product == Product::sqlite ? "" : " CASCADE"));
  if (product != Product::sqlite) given->execute("DROP SCHEMA IF EXISTS stage");
}

void Scratch::create_postgresql() {
  const std::string number = port("MLOAD_TEST_PG_PORT");
  admin_url_ = fmt::format("postgresql://admin:{}@127.0.0.1:{}/postgres", password, number);
  open_database(admin_url_)->execute(fmt::format("CREATE DATABASE {} OWNER loader STRATEGY FILE_COPY", name_));
  clean_up_ = {fmt::format("DROP DATABASE {} WITH (FORCE)", name_)};
  url_ = backend_ == "postgresql"
             ? fmt::format("postgresql://loader:{}@127.0.0.1:{}/{}", password, number, name_)
             : fmt::format("odbc:Driver=PostgreSQL Unicode;Server=127.0.0.1;Port={};Database={};UID=loader;PWD={}",
                           number, name_, password);
}

// MariaDB's databases belong to the whole server, so each test has its own user, and its own for the name "stage".
void Scratch::create_mariadb() {
  const auto url = [number = port("MLOAD_TEST_MARIADB_PORT")](std::string_view user) {
    return fmt::format("odbc:Driver=MariaDB Unicode;Server=127.0.0.1;Port={};UID={};PWD={}", number, user, password);
  };
  admin_url_ = url("admin");
  const auto admin = open_database(admin_url_);
  admin->execute("CREATE DATABASE " + name_);
  admin->execute(fmt::format("CREATE USER {}@'127.0.0.1' IDENTIFIED BY '{}'", name_, password));
  for (const char* suffix : {"", "stage"}) {
    admin->execute(fmt::format("GRANT ALL ON {0}{1}.* TO {0}@'127.0.0.1'", name_, suffix));
    clean_up_.push_back(fmt::format("DROP DATABASE IF EXISTS {}{}", name_, suffix));
  }
  clean_up_.push_back(fmt::format("DROP USER {}@'127.0.0.1'", name_));
  write("mloadcfg.dat", fmt::format("DATABASE.stage={}stage\n", name_));
  url_ = url(name_) + ";Database=" + name_;
}

Scratch::~Scratch() {
  session_.reset();
  try {
    if (backend_ == "given") empty_given();
    const auto admin = clean_up_.empty() ? nullptr : open_database(admin_url_);
    for (const std::string& sql : clean_up_) admin->execute(sql);
    std::filesystem::remove_all(directory_);
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

void Scratch::write(const std::string& name, std::string_view bytes) const {
  std::ofstream(directory_ / name, std::ios::binary) << bytes;
}

std::string Scratch::read(const std::string& name) const { return read_file(directory_ / name); }

Result Scratch::shell(const std::string& commands) const {
  write(".commands", commands);
  const int status =
      run_system_command(fmt::format("cd '{}' && PATH='{}':$PATH SOURCE='{}' MLOAD_DB='{}' ADMIN_DB='{}' DB_NAME={} "
                                     "timeout 120 bash .commands </dev/null >.output 2>&1",
                                     directory_.string(), MLOAD_BINARY_DIR, MLOAD_SOURCE_DIR, url_, admin_url_, name_));
  return {status, read(".output")};
}

Result Scratch::job(const std::string& script, const std::string& options) const {
  write("job.mload", script);
  return shell(fmt::format("mload {} < job.mload", options));
}

Session& Scratch::session() {
  if (!session_) {
    Site site = Site::read(directory_ / "mloadcfg.dat");
    site.database_url = url_;
    session_ = std::make_unique<Session>(site);
    session_->connect(nullptr);
  }
  return *session_;
}

void Scratch::sql(const std::string& statements) {
  for (auto piece = grammar::cut_statement(statements, 0); piece;
       piece = grammar::cut_statement(statements, piece->whole.end)) {
    const std::string text(piece->body.in(statements));
    execute(grammar::parse_sql(text), text, session());
  }
}

std::string Scratch::query(const std::string& select) {
  const Query query(std::get<ast::Query>(grammar::parse_sql(select)), session());
  std::string rows;
  query.run([&](std::span<const Value> row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Type& type = query.outputs()[i].value->type;
      const std::string text = row[i].is_present() ? to_canonical(row[i], type) : "NULL";
      rows.append(type.kind == Kind::character ? trim_right(text) : text).append(i + 1 < row.size() ? "|" : "\n");
    }
  });
  return rows;
}

void Scratch::add_idle_trigger(const std::string& table) {
  const Product product = database().dialect().product();
  if (product == Product::postgresql)
    database().execute(
        "CREATE OR REPLACE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'");
  const char* const body = product == Product::sqlite    ? "BEGIN SELECT 1; END"
                           : product == Product::mariadb ? "SET @seen = 1"
                                                         : "EXECUTE FUNCTION watch()";
  for (const char* event : {"INSERT", "UPDATE"})
    database().execute(
        fmt::format("CREATE TRIGGER watch_{0}_{1} BEFORE {1} ON {0} FOR EACH ROW {2}", table, event, body));
}

bool Scratch::has_table(const std::string& name) {
  return session().catalog.find(session().catalog.resolve(parse_table_name(name))).has_value();
}

}  // namespace mload::test
