#include "runtime/db/odbc/odbc_database.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <unordered_map>

#include "runtime/db/odbc/mariadb_dialect.hpp"
#include "runtime/db/odbc/standard_dialect.hpp"
#include "runtime/db/odbc/statement.hpp"
#include "runtime/db/postgres/postgres_dialect.hpp"
#include "runtime/db/postgres/row_statements.hpp"
#include "runtime/db/row_sql.hpp"
#include "runtime/db/sqlite/sqlite_dialect.hpp"
#include "runtime/db/url.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// A statement of many rows beats a parameter array, which drivers mostly run row by row. Its parameters stay under
// the lowest limit among them, and its text well under MariaDB's packet size.
constexpr std::size_t most_rows = 128;
constexpr std::size_t most_cases = 32;  // each row is tested against them in turn
constexpr std::size_t most_parameters = 2000;
constexpr std::size_t most_text = 1 << 20;

std::string attribute_value(const std::string& text) {
  if (text.find_first_of(";{}= ") == std::string::npos) return text;
  return "{" + boost::replace_all_copy(text, "}", "}}") + "}";
}

std::unique_ptr<odbc::Connection> connect(const odbc::Environment& environment, const std::string& attributes,
                                          const Credentials& credentials) {
  if (credentials.user.empty() || odbc::has_attribute(attributes, "(uid|user|username)\\s*=")) {
    return std::make_unique<odbc::Connection>(environment, attributes);
  }
  const auto log_on = [&](const std::string& user) {
    return std::make_unique<odbc::Connection>(
        environment, fmt::format("{};UID={};PWD={}", strip(attributes, ";", false, true), attribute_value(user),
                                 attribute_value(credentials.password)));
  };
  // Teradata's user names ignore case. Which database this is shows only after the logon.
  try {
    return log_on(to_lower(credentials.user));
  } catch (const DatabaseError&) {
    if (to_lower(credentials.user) == credentials.user) throw;
    return log_on(credentials.user);
  }
}

// How many of the rows the next statement takes: a power of two, so that few statements need preparing.
std::size_t rows_for_statement(const Slots& slots, Rows rows, std::size_t limit) {
  std::size_t count = 0;
  limit = std::min({limit, rows.size(), std::max<std::size_t>(most_parameters / slots.size(), 1)});
  for (std::size_t text = 0; count < limit && text < most_text; ++count) {
    for (const Slot& slot : slots)
      text += rows[count][slot.index].state() == Value::State::text ? rows[count][slot.index].text().size() : 0;
  }
  return std::bit_floor(count);
}

std::string repeated(const std::string& part, std::string_view separator, std::size_t count) {
  std::string text = part;
  for (std::size_t i = 1; i < count; ++i) text.append(separator).append(part);
  return text;
}

class OdbcDatabase final : public Database {
 public:
  OdbcDatabase(const std::string& attributes, const Credentials& credentials)
      : connection_(connect(environment_, attributes, credentials)) {
    const std::string product =
        odbc::has_attribute(attributes, "mloaddialect\\s*=\\s*standard") ? "" : connection_->info(SQL_DBMS_NAME);
    if (product == "PostgreSQL") {
      set_dialect(make_postgres_dialect(*this, false));

    } else if (product == "SQLite") {
      set_dialect(make_sqlite_dialect(*this, false));
    } else if (product == "MariaDB" || connection_->info(SQL_DBMS_VER).find("MariaDB") != std::string::npos) {
      set_dialect(make_mariadb_dialect(*this));
      if (ask("SELECT @@character_set_client", 1).at(0).at(0) == "utf8mb4") return;
      // A data source's own set would garble or lose characters. Of two such attributes, the driver takes the last.
      connection_ =
          connect(environment_, fmt::format("{};Charset=utf8mb4", strip(attributes, ";", false, true)), credentials);
      dialect().start_session();
    } else {
      set_dialect(make_standard_dialect(*this, *connection_));
    }
  }

  std::string description() const override {
    return fmt::format("{} {} through ODBC, database {}", connection_->info(SQL_DBMS_NAME),
                       connection_->info(SQL_DBMS_VER), connection_->info(SQL_DATABASE_NAME));
  }

  std::uint64_t run(const std::string& sql) override {
    odbc::Statement statement(*connection_, dialect());
    patiently([&] { statement.execute(sql); });
    return statement.rows_changed();
  }

  void query(const std::string& sql, std::span<const Type> types, const RowSink& sink) override {
    odbc::Statement statement(*connection_, dialect());
    patiently([&] { statement.execute(sql); });
    statement.read(types, sink);
  }

  // SQLite's driver would begin without the write lock.
  void begin() override {
    statements_.clear();
    if (dialect().product() == Product::sqlite) {
      execute("BEGIN IMMEDIATE");
    } else {
      set_autocommit(false);
    }
  }

  void commit() override { end(SQL_COMMIT); }
  void rollback() override { end(SQL_ROLLBACK); }

  void fetch(const Table& table, std::span<const Column* const> wanted, const Match& match, Rows keys,
             const RowSink& sink) override {
    const std::vector<Type> types = types_of(wanted);
    if (takes_arrays(match.equal, keys)) {
      run_with_arrays(arrays().fetch(table, wanted, match, keys))->read(types, sink);
      return;
    }
    const std::string select = fmt::format("SELECT {} FROM {}{} WHERE ", select_list(dialect(), wanted, ""), table.sql,
                                           match.indexed ? dialect().index_hint(table) : "");
    if (match.equal.empty()) return query(select + any_of(match, 1) + std::string(dialect().for_update()), types, sink);
    for (bool more = true; more && !keys.empty();) {
      const std::size_t count =
          rows_for_statement(match.equal, keys, match.equal.size() == 1 ? most_parameters : most_rows);
      odbc::Statement& statement = prepared(select + any_of(match, count) + std::string(dialect().for_update()));
      patiently([&] { statement.execute({match.equal}, keys.first(count)); });
      more = statement.read(types, sink);
      keys = keys.subspan(count);
    }
  }

  std::uint64_t insert(const Table& table, const Slots& values, Rows rows) override {
    if (takes_arrays(values, rows)) return run_with_arrays(arrays().insert(table, values, rows))->rows_changed();
    const std::string start =
        fmt::format("INSERT{} INTO {} ({}) VALUES ", on_conflict(), table.sql, name_list(dialect(), values));
    const std::string row = fmt::format("({})", value_list(values, question_mark));
    const std::size_t limit = dialect().product() == Product::standard ? 1 : most_rows;
    return run_in_parts({values}, rows, limit, [&](std::size_t count) { return start + repeated(row, ", ", count); });
  }

  std::uint64_t update(const Table& table, const Slots& values, const Match& match, Rows rows) override {
    if (takes_arrays(values, rows)) return run_with_arrays(arrays().update(table, values, match, rows))->rows_changed();
    if (dialect().product() == Product::mariadb && !match.by_value && rows.size() > 1)
      return update_by_cases(table, values, match, rows);
    const std::string sql = fmt::format("UPDATE{} {} SET {} WHERE {}", on_conflict(), table.sql,
                                        assignment_list(dialect(), values, question_mark),
                                        match_condition(dialect(), match, "", question_mark));
    return run_each(sql, joined(values, match.equal), match, rows);
  }

  std::uint64_t erase(const Table& table, const Match& match, Rows rows) override {
    if (takes_arrays(match.equal, rows)) return run_with_arrays(arrays().erase(table, match, rows))->rows_changed();
    const std::string start = fmt::format("DELETE FROM {} WHERE ", table.sql);
    if (match.by_value) return run_each(start + any_of(match, 1), match.equal, match, rows);
    return run_in_parts({match.equal}, rows, most_rows,
                        [&](std::size_t count) { return start + any_of(match, count); });
  }

 private:
  void patiently(const std::function<void()>& call) const {
    const auto start = std::chrono::steady_clock::now();
    for (bool is_first = true;; is_first = false) {
      try {
        return call();
      } catch (const DatabaseError& error) {
        const bool has_time = std::chrono::steady_clock::now() - start < patience().limit;
        if (error.fault() != Fault::lock_timeout || !dialect().waits_briefly() || !has_time) throw;
      }
      if (is_first) patience().on_wait();
    }
  }

  // PostgreSQL takes a whole batch as a few arrays.
  RowStatements arrays() const { return {dialect(), RowStatements::Marks::question}; }
  bool takes_arrays(const Slots& slots, Rows rows) const {
    return dialect().product() == Product::postgresql && RowStatements::takes_arrays(slots, rows);
  }

  std::string_view on_conflict() const { return dialect().product() == Product::sqlite ? " OR ABORT" : ""; }

  // A condition that matches any of `count` rows of parameters.
  std::string any_of(const Match& match, std::size_t count) const {
    if (match.equal.size() != 1 || !match.null.empty()) {
      return repeated("(" + match_condition(dialect(), match, "", question_mark) + ")", " OR ", count);
    }
    const Slot& slot = match.equal.front();
    return fmt::format("{} IN ({})", matched_column(dialect(), slot, ""),
                       repeated(matched_value(dialect(), slot, question_mark(slot)), ", ", count));
  }

  odbc::Statement& prepared(const std::string& sql) {
    if (const auto found = statements_.find(sql); found != statements_.end()) return *found->second;
    auto statement = std::make_unique<odbc::Statement>(*connection_, dialect());
    patiently([&] { statement->prepare(sql); });
    return *statements_.emplace(sql, std::move(statement)).first->second;
  }

  std::unique_ptr<odbc::Statement> run_with_arrays(const RowStatements::Statement& request) {
    static const Column array{.type = Type::varchar()};
    Slots slots;
    std::vector<Value> values;
    for (const auto& text : request.parameters) {
      slots.push_back({&array, values.size()});
      values.push_back(Value::text(text.value()));
    }
    auto statement = std::make_unique<odbc::Statement>(*connection_, dialect());
    statement->prepare(request.sql);
    statement->execute({slots}, std::array<Row, 1>{values.data()});
    return statement;
  }

  // Unlike a join with a list of rows, CASE compares and converts each parameter just as an UPDATE of one row would.
  // It tests the key as it was before the statement, thanks to the session's SIMULTANEOUS_ASSIGNMENT.
  std::uint64_t update_by_cases(const Table& table, const Slots& values, const Match& match, Rows rows) {
    std::vector<Slots> passes;
    for (const Slot& slot : values) passes.push_back(joined(match.equal, {slot}));
    passes.push_back(match.equal);
    const std::string branch = fmt::format("WHEN {} THEN ?", match_condition(dialect(), match, "", question_mark));
    return run_in_parts(passes, rows, most_cases, [&](std::size_t count) {
      const auto cases = [&](const Slot&) { return fmt::format("CASE {} END", repeated(branch, " ", count)); };
      return fmt::format("UPDATE {} SET {} WHERE {}", table.sql, assignment_list(dialect(), values, cases),
                         any_of(match, count));
    });
  }

  std::uint64_t run_in_parts(const std::vector<Slots>& passes, Rows rows, std::size_t limit,
                             const std::function<std::string(std::size_t)>& sql_for) {
    const Slots slots = std::accumulate(passes.begin(), passes.end(), Slots(), joined);
    std::uint64_t changed = 0;
    odbc::Statement* statement = nullptr;
    for (std::size_t prepared_for = 0; !rows.empty();) {
      const std::size_t count = slots.empty() ? 1 : rows_for_statement(slots, rows, limit);
      if (count != std::exchange(prepared_for, count)) statement = &prepared(sql_for(count));
      patiently([&] { statement->execute(passes, rows.first(count)); });
      changed += statement->rows_changed();
      rows = rows.subspan(count);
    }
    return changed;
  }

  std::uint64_t run_each(std::string sql, const Slots& slots, const Match& match, Rows rows) {
    if (match.by_value) sql += dialect().one_row_only();
    const bool hits_all_copies = match.by_value && dialect().one_row_only().empty();
    return run_in_parts({slots}, hits_all_copies ? distinct_rows(match, rows) : rows, 1,
                        [&sql](std::size_t) { return sql; });
  }

  void set_autocommit(bool on) {
    const auto mode = odbc::as_pointer(on ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF);
    connection_->check(SQLSetConnectAttrW(connection_->get(), SQL_ATTR_AUTOCOMMIT, mode, 0), &dialect());
  }

  void end(SQLSMALLINT completion) {
    statements_.clear();
    if (dialect().product() == Product::sqlite) {
      execute(completion == SQL_COMMIT ? "COMMIT" : "ROLLBACK");
      return;
    }
    connection_->check(SQLEndTran(SQL_HANDLE_DBC, connection_->get(), completion), &dialect());
    set_autocommit(true);
  }

  odbc::Environment environment_;
  std::unique_ptr<odbc::Connection> connection_;
  std::unordered_map<std::string, std::unique_ptr<odbc::Statement>> statements_;
};

}  // namespace

std::unique_ptr<Database> open_odbc(const std::string& connection_string, const Credentials& credentials) {
  return std::make_unique<OdbcDatabase>(connection_string, credentials);
}

std::optional<std::string> find_data_source(std::string_view name) {
  const odbc::Environment environment;
  std::array<SQLCHAR, 256> found{};
  for (SQLUSMALLINT direction = SQL_FETCH_FIRST; SQL_SUCCEEDED(
           SQLDataSources(environment.get(), direction, found.data(), found.size(), nullptr, nullptr, 0, nullptr));
       direction = SQL_FETCH_NEXT) {
    std::string source = reinterpret_cast<const char*>(found.data());
    if (same_name(source, name)) return source;
  }
  return std::nullopt;
}

}  // namespace mload
