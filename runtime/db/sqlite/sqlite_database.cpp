#include "runtime/db/sqlite/sqlite_database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <optional>
#include <thread>
#include <unordered_map>

#include "runtime/db/row_sql.hpp"
#include "runtime/db/sqlite/row_table.hpp"
#include "runtime/db/sqlite/sql_functions.hpp"
#include "runtime/db/sqlite/sqlite_dialect.hpp"
#include "runtime/db/sqlite/sqlite_values.hpp"
#include "runtime/stop_request.hpp"

namespace mload {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

// Stepping past so many rows costs less than one search.
constexpr int most_rowids_per_row = 5;

// Names the columns of a RowTable in turn.
ValueSql row_table_columns() {
  return [next = 0](const Slot&) mutable { return fmt::format("v.c{}", next++); };
}

// A locator that is no column can only be the rowid.
bool is_by_rowid(const Table& table, const Match& match) {
  if (match.equal.size() != 1) return false;
  const Column& column = *match.equal.front().column;
  return column.is_plain_rowid || std::ranges::count(table.columns, column.name, &Column::name) == 0;
}

// SQLite counts a statement's violations of foreign keys, so a row that mends an old one would hide another's.
bool may_break_reference(const Table& table, const Slots& values) {
  Columns assigned;
  for (const Slot& slot : values) assigned.push_back(slot.index);
  const auto may_change = [&](const Columns& columns) { return table.may_change(assigned, columns); };
  return std::ranges::any_of(table.foreign_keys, may_change, &ForeignKey::columns) ||
         (table.is_referenced && std::ranges::any_of(table.indexes, may_change));
}

class SqliteDatabase final : public Database {
 public:
  explicit SqliteDatabase(const std::string& path) : path_(path) {
    if (path.empty()) throw JobError("the URL sqlite: names no file", "write sqlite:PATH");
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &handle,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(handle);
    if (status != SQLITE_OK)
      throw DatabaseError(Fault::database_failure, fmt::format("'{}': {}", path, sqlite3_errmsg(handle)));
    sqlite3_busy_handler(
        handle, [](void* self, int tries) { return static_cast<SqliteDatabase*>(self)->keep_waiting(tries); }, this);
    set_dialect(make_sqlite_dialect(*this, true));
  }

  std::string description() const override { return fmt::format("SQLite {}, file {}", sqlite3_libversion(), path_); }

  std::uint64_t run(const std::string& sql) override { return finish(prepare(sql).get()); }

  void query(const std::string& sql, std::span<const Type> types, const RowSink& sink) override {
    read(prepare(sql).get(), types, sink);
  }

  void begin() override { execute("BEGIN IMMEDIATE"); }

  void fetch(const Table& table, std::span<const Column* const> wanted, const Match& match, Rows keys,
             const RowSink& sink) override {
    make_room();
    std::string sql = fmt::format("SELECT {} FROM ", select_list(dialect(), wanted, "t."));
    const std::string source = match.equal.empty() ? "" : rows_.show(connection_.get(), match.equal, keys) + " v";
    // Without an index, one pass over the table is cheapest.
    if (match.indexed && !source.empty()) {
      sql += fmt::format("{} CROSS JOIN {} t ON {}", source, table.sql,
                         match_condition(dialect(), match, "t.", row_table_columns()));
    } else {
      sql +=
          fmt::format("{} t WHERE {}", table.sql, membership_condition(dialect(), match, source, row_table_columns()));
    }
    read(cached(sql), types_of(wanted), sink);
  }

  std::uint64_t insert(const Table& table, const Slots& values, Rows rows) override {
    const std::string source = rows_.show(connection_.get(), values, rows);
    const auto rowid = std::ranges::find_if(values, [](const Slot& slot) { return slot.column->is_plain_rowid; });
    if (rowid != values.end() && rows.size() > 1 && !table.has_triggers)
      rows_.leave_out_next_rowids(static_cast<std::size_t>(rowid - values.begin()),
                                  highest(table, *rowid->column).value_or(rows.front()[rowid->index].integer()));
    // OR ABORT overrides a table's own ON CONFLICT, which could replace or drop rows unseen.
    return finish(cached(
        fmt::format("INSERT OR ABORT INTO {} ({}) SELECT * FROM {}", table.sql, name_list(dialect(), values), source)));
  }

  std::uint64_t update(const Table& table, const Slots& values, const Match& match, Rows rows) override {
    if (rows.size() > 1 && is_by_rowid(table, match) && !may_break_reference(table, values))
      return update_by_rowid(table, values, match.equal, rows);
    const std::string sql =
        fmt::format("UPDATE OR ABORT {} SET {} WHERE {}", table.sql, assignment_list(dialect(), values, question_mark),
                    match_condition(dialect(), match, "", question_mark));
    return run_each(sql, joined(values, match.equal), match.by_value ? distinct_rows(match, rows) : rows);
  }

  std::uint64_t erase(const Table& table, const Match& match, Rows rows) override {
    return run_each(
        fmt::format("DELETE FROM {} WHERE {}", table.sql, match_condition(dialect(), match, "", question_mark)),
        match.equal, rows);
  }

 private:
  struct ResetOnExit {
    sqlite3_stmt* statement;
    ~ResetOnExit() { sqlite3_reset(statement); }
  };

  // A cache full of changed pages would drop those that are fetched before they are written to, and read them twice.
  void make_room() const {
    int spilled = 0;
    int unused = 0;
    sqlite3_db_status(connection_.get(), SQLITE_DBSTATUS_CACHE_SPILL, &spilled, &unused, 1);
    const int status = spilled > 0 ? sqlite3_db_cacheflush(connection_.get()) : SQLITE_OK;
    if (status != SQLITE_OK && status != SQLITE_BUSY)
      throw DatabaseError(dialect().classify("", status, ""), sqlite3_errstr(status));
  }

  int keep_waiting(int tries) const {
    using namespace std::chrono_literals;
    constexpr auto pause = 10ms;
    if (stop_is_requested || pause * tries >= std::max<std::chrono::milliseconds>(patience().limit, 2s)) return 0;
    if (pause * tries == 1s) patience().on_wait();
    std::this_thread::sleep_for(pause);
    return 1;
  }

  [[noreturn]] void fail() const {
    const std::string message = sqlite3_errmsg(connection_.get());
    throw DatabaseError(dialect().classify("", sqlite3_errcode(connection_.get()), message),
                        message.substr(0, message.rfind(fault_mark)));
  }

  Statement prepare(const std::string& sql) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) fail();
    return {statement, sqlite3_finalize};
  }

  sqlite3_stmt* cached(const std::string& sql) {
    auto found = statements_.find(sql);
    if (found == statements_.end()) found = statements_.emplace(sql, prepare(sql)).first;
    return found->second.get();
  }

  bool step(sqlite3_stmt* statement) const {
    const int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) fail();
    return status == SQLITE_ROW;
  }

  std::uint64_t finish(sqlite3_stmt* statement) {
    const ResetOnExit reset{statement};
    while (step(statement)) {
    }
    return static_cast<std::uint64_t>(sqlite3_changes64(connection_.get()));
  }

  std::optional<std::int64_t> highest(const Table& table, const Column& rowid) {
    sqlite3_stmt* statement = cached(fmt::format("SELECT max({}) FROM {}", dialect().quote(rowid.name), table.sql));
    const ResetOnExit reset{statement};
    step(statement);
    if (sqlite3_column_type(statement, 0) == SQLITE_NULL) return std::nullopt;
    return sqlite3_column_int64(statement, 0);
  }

  // This is quicker than a statement for each row, and than UPDATE ... FROM, which first copies all the values.
  std::uint64_t update_by_rowid(const Table& table, const Slots& values, const Slots& rowid, Rows rows) {
    const Slots slots = joined(values, rowid);
    const std::string source = rows_.show(connection_.get(), slots, rows);
    rows_.show_by_rowid(connection_.get());
    const std::string name = dialect().quote(rowid.front().column->name);
    const auto value = [&name, next = 0](const Slot&) mutable {
      return fmt::format("mload_value({}, {})", name, next++);
    };
    const std::string start =
        fmt::format("UPDATE OR ABORT {} SET {} WHERE {}", table.sql, assignment_list(dialect(), values, value), name);
    const auto range = dense_range(rowid.front(), rows, most_rowids_per_row);
    if (!range) return finish(cached(fmt::format("{} IN (SELECT c{} FROM {})", start, values.size(), source)));
    // NOTNULL skips the rows of the range that were not given.
    sqlite3_stmt* statement =
        cached(fmt::format("{} BETWEEN ? AND ? AND mload_value({}, {}) NOTNULL", start, name, values.size()));
    sqlite3_bind_int64(statement, 1, range->min);
    sqlite3_bind_int64(statement, 2, range->max);
    return finish(statement);
  }

  std::uint64_t run_each(const std::string& sql, const Slots& slots, Rows rows) {
    sqlite3_stmt* statement = cached(sql);
    std::uint64_t changed = 0;
    for (const Row row : rows) {
      int parameter = 0;
      for (const Slot& slot : slots)
        bind_value(statement, ++parameter, row[slot.index], slot.column->type, rows_.scratch);
      changed += finish(statement);
    }
    return changed;
  }

  void read(sqlite3_stmt* statement, std::span<const Type> types, const RowSink& sink) {
    const ResetOnExit reset{statement};
    std::vector<Value> values(types.size());
    while (step(statement)) {
      arena_.reset();
      for (std::size_t i = 0; i < types.size(); ++i) {
        values[i] = read_value(sqlite3_column_value(statement, static_cast<int>(i)), types[i], arena_);
      }
      if (!sink(values)) return;
    }
  }

  std::string path_;
  RowTable rows_;
  Arena arena_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
  std::unordered_map<std::string, Statement> statements_;
};

}  // namespace

std::unique_ptr<Database> open_sqlite(const std::string& path) { return std::make_unique<SqliteDatabase>(path); }

}  // namespace mload
