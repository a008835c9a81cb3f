#include "runtime/db/sqlite/sqlite_dialect.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/db/sqlite/sql_functions.hpp"
#include "runtime/db/sqlite/sqlite_catalog.hpp"
#include "runtime/db/sqlite/sqlite_values.hpp"
#include "runtime/file_descriptor.hpp"
#include "runtime/fingerprint.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/decimal.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

class SqliteDialect final : public Dialect {
 public:
  SqliteDialect(Database& database, bool embedded) : Dialect(database), embedded_(embedded) {}

  Product product() const override { return Product::sqlite; }
  bool commits_ddl() const override { return false; }
  bool folds_all_letters() const override { return false; }
  bool borrows_memory() const override { return true; }
  bool nets_foreign_key_violations() const override { return true; }
  bool has_schema(const std::string& /*schema*/) override { return true; }
  void create_schema(const std::string& /*schema*/) override {}
  void analyze(const Table& table) override { database_.execute("ANALYZE " + table.sql); }

  void start_session() override {
    if (database_.ask("PRAGMA page_count", 1).at(0).at(0) == "0") {
      database_.execute("PRAGMA page_size = 16384");
      database_.ask("PRAGMA journal_mode = WAL", 1);
    }
    database_.execute("PRAGMA foreign_keys = ON");
    database_.execute("PRAGMA legacy_alter_table = ON");  // views keep to the name, not to the table
    lend_memory(0);
  }

  void lend_memory(std::size_t bytes) override {
    constexpr std::size_t usual_kibibytes = 16384;
    database_.execute(fmt::format("PRAGMA cache_size = -{}", usual_kibibytes + bytes / 1024));
    // The allocator would keep the freed pages, beside the next task's spool.
    if (std::exchange(lent_bytes_, bytes) > bytes) ::malloc_trim(0);
  }

  Fault classify(std::string_view /*sql_state*/, int native_code, std::string_view message) const override {
    struct Wording {
      int code;
      std::string_view text;
      Fault fault;
    };
    // A trigger may raise any text, but only with the code of a constraint.
    static constexpr Wording by_message[]{
        {19, "UNIQUE constraint", Fault::unique_key}, {19, "NOT NULL constraint", Fault::null_value},
        {19, "CHECK constraint", Fault::check},       {19, "FOREIGN KEY constraint", Fault::foreign_key},
        {1, "no such table", Fault::no_such_table},   {1, "no such column", Fault::no_such_column},
        {1, "already exists", Fault::table_exists},   {1, "integer overflow", Fault::overflow}};
    static const std::map<int, Fault> by_code{
        {3, Fault::no_privilege}, {5, Fault::lock_timeout},  {6, Fault::lock_timeout}, {8, Fault::no_privilege},
        {13, Fault::no_room},     {18, Fault::row_too_long}, {19, Fault::refused},     {20, Fault::refused}};
    if (const std::optional<Fault> fault = evaluator_fault(message)) return *fault;
    for (const auto& [code, text, fault] : by_message) {
      if (code == (native_code & 0xFF) && message.find(text) != std::string_view::npos) return fault;
    }
    const auto found = by_code.find(native_code & 0xFF);
    return found == by_code.end() ? Fault::database_failure : found->second;
  }

  // One file holds every database, so that a task is atomic: db.t is the table "db.t".
  std::string new_table_name(const TableName& name) override { return quote(flat_name(name)); }

  std::optional<Table> describe(const TableName& name) override {
    const auto objects = database_.ask(fmt::format("SELECT type, tbl_name, sql, temporary FROM (SELECT *, 0 AS "
                                                   "temporary FROM sqlite_master UNION ALL SELECT *, 1 FROM "
                                                   "sqlite_temp_master) WHERE tbl_name = {} COLLATE NOCASE ORDER BY "
                                                   "type IN ('table', 'view') DESC, temporary DESC",
                                                   string_literal(flat_name(name))),
                                       4);
    if (objects.empty()) return std::nullopt;
    const std::string& stored_name = objects[0][1];
    Table table{.name = name,
                .sql = quote(stored_name),
                .is_view = objects[0][0] == "view",
                .is_temporary = objects[0][3] == "1"};
    for (const auto& object : objects) {
      table.has_triggers |= object[0] == "trigger";
      table.has_insert_triggers |= object[0] == "trigger" && may_watch_inserts(object[2]);
      if (std::string rules = decode_rules(object[2]); !rules.empty()) table.rules = std::move(rules);
    }
    if (!table.is_view || table.rules.empty()) read_sqlite_table(database_, stored_name, objects[0][2], table);
    return table;
  }

  std::vector<TableName> tables_with_column(const std::string& column) override {
    std::vector<TableName> names;
    for (const auto& row : database_.ask(
             fmt::format("SELECT m.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table' "
                         "AND c.name = {} ORDER BY 1",
                         string_literal(column)),
             1)) {
      names.push_back({.name = row[0], .shown = row[0]});
    }
    return names;
  }

  // The name decides the affinity, and BLOB's is to convert nothing.
  std::string column_type(const Type& type) const override {
    if (type.kind == Kind::interval || type.kind == Kind::period) return "TEXT";
    if (type.is_bytes()) return "BLOB";
    if (type.is_exact() && type.precision > digits_in_double) return "BLOB " + to_string(type);
    if (type.zoned) return fmt::format("{}TZ({})", type.kind == Kind::time ? "TIME" : "TIMESTAMP", type.scale);
    return type.is_text() && type.length == unlimited_length ? "TEXT" : to_string(type);
  }

  std::string literal(const Value& value, const Type& type) const override {
    if (!value.is_present() || !type.is_exact()) return Dialect::literal(value, type);
    const auto number = sqlite_number(value);
    if (const auto* integer = std::get_if<std::int64_t>(&number)) return std::to_string(*integer);
    return number.index() == 0 ? string_literal(to_canonical(value, type)) : to_canonical(value, type);
  }

  // The ODBC driver passes doubles on as text of 15 digits.
  std::string readable(const std::string& sql, const Type& type) const override {
    return embedded_ || type.kind != Kind::floating ? sql : fmt::format("nullif(quote({}), 'NULL')", sql);
  }

  // An index of no rows carries the rules of a table that mload did not create, or has altered.
  void store_rules(const Table& table) override {
    for (const auto& [name, columns] : table.index_names) {
      if (name.starts_with("mload_rules")) drop_index(table, name);
    }
    database_.execute(fmt::format("CREATE INDEX mload_rules_{} ON {} (0 + 0 /* {} */) WHERE 0", random_suffix(),
                                  table.sql, encode_rules(table.rules)));
  }

  void create_view(const TableName& name, const std::vector<std::string>& columns, const std::string& query,
                   const std::string& rules) override {
    Dialect::create_view(name, columns, fmt::format("/* {} */ {}", encode_rules(rules), query), rules);
  }

  // SQLite's types are only names, and the rules say what the column is now.
  void change_type(const Table& /*table*/, const Column& /*column*/) override {}

  void drop_column(const Table& table, const Column& column) override {
    despite_broken_views([&] { Dialect::drop_column(table, column); });
  }

  void rename_column(const Table& table, const Column& column, const std::string& name) override {
    despite_broken_views([&] { Dialect::rename_column(table, column, name); });
  }

  void rename(const Table& table, const TableName& to) override {
    if (!table.is_view) return Dialect::rename(table, to);
    const std::string definition =
        database_.ask("SELECT sql FROM sqlite_master WHERE name = " + string_literal(unquoted(table)), 1).at(0).at(0);
    const std::string start = "CREATE VIEW " + table.sql;
    if (!definition.starts_with(start))
      throw DatabaseError(Fault::database_failure, "SQLite cannot rename a view that mload did not create");
    drop(table);
    database_.execute("CREATE VIEW " + new_table_name(to) + definition.substr(start.size()));
  }

  void limit_lock_wait(std::chrono::milliseconds limit) override {
    if (!embedded_)
      database_.ask(fmt::format("PRAGMA busy_timeout = {}", std::min<std::int64_t>(limit.count(), 1 << 30)), 1);
  }

  void write_behind() const override {
    if (!file_.is_open()) return;
    ::sync_file_range(file_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    if (const FileDescriptor log = open_beside("-wal"); log.is_open())
      ::sync_file_range(log.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    // Only a rollback reads the journal, so its pages may also leave the cache now, and not while COMMIT deletes it.
    if (const FileDescriptor journal = open_beside("-journal"); journal.is_open())
      ::posix_fadvise(journal.get(), 0, 0, POSIX_FADV_DONTNEED);
  }

  // A lock on one byte far beyond the end of the database file, where SQLite takes none.
  bool claim(const std::string& name) override { return set_lock(name, F_WRLCK); }
  void release(const std::string& name) override { set_lock(name, F_UNLCK); }

 private:
  FileDescriptor open_beside(const char* suffix) const {
    return FileDescriptor(::open((path_ + suffix).c_str(), O_RDONLY | O_CLOEXEC));
  }

  // A view whose table is gone for now would otherwise fail every ALTER in the file.
  void despite_broken_views(const std::function<void()>& alter) {
    database_.execute("PRAGMA writable_schema = ON");
    try {
      alter();
    } catch (const DatabaseError&) {
      database_.execute("PRAGMA writable_schema = OFF");
      throw;
    }
    database_.execute("PRAGMA writable_schema = OFF");
  }

  static std::string flat_name(const TableName& name) {
    return name.schema.empty() || same_name(name.schema, "main") ? name.name : name.schema + "." + name.name;
  }

  static std::string unquoted(const Table& table) {
    std::string name;
    for (std::size_t i = 1; i + 1 < table.sql.size(); i += table.sql[i] == '"' ? 2U : 1U) name += table.sql[i];
    return name;
  }

  // An identity column has to be the primary key.
  Columns primary_key(const Table& table) const override {
    const bool has_identity =
        std::ranges::any_of(table.columns, [](const Column& c) { return c.generated != Generated::no; });
    return has_identity ? Columns{} : Dialect::primary_key(table);
  }

  std::string stored_type(const Table& table, const Column& column) const override {
    const Columns key = primary_key(table);
    const bool is_rowid = key.size() == 1 && &table.columns[key[0]] == &column && column.type.is_integer();
    return is_rowid || column.generated != Generated::no ? "INTEGER" : column_type(column.type);
  }

  std::string identity(const Column& /*column*/) const override { return " PRIMARY KEY AUTOINCREMENT"; }

  std::string create_statement(const Table& table, const std::string& body) const override {
    return Dialect::create_statement(
        table, table.rules.empty() ? body : fmt::format("{} /* {} */", body, encode_rules(table.rules)));
  }

  void finish_table(const Table& table) override {
    for (const Column& column : table.columns) {
      if (column.generated == Generated::no) continue;
      database_.execute(fmt::format("INSERT INTO {}sqlite_sequence VALUES ({}, {})",
                                    table.is_temporary ? "temp." : "main.", string_literal(unquoted(table)),
                                    column.identity_start - 1));
    }
  }

  bool set_lock(const std::string& name, short type) {
    if (!file_.is_open()) {
      path_ = database_.ask("SELECT file FROM pragma_database_list WHERE name = 'main'", 1).at(0).at(0);
      file_ = FileDescriptor(::open(path_.c_str(), O_RDWR | O_CLOEXEC));
    }
    const auto offset = static_cast<off_t>(std::stoull(Fingerprint::of(name).substr(0, 12), nullptr, 16) | 1ULL << 52U);
    struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    return ::fcntl(file_.get(), F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
  }

  bool embedded_;
  std::string path_;
  FileDescriptor file_;  // closing it drops SQLite's own locks, so the dialect outlives the connection
  std::size_t lent_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Dialect> make_sqlite_dialect(Database& database, bool embedded) {
  return std::make_unique<SqliteDialect>(database, embedded);
}

}  // namespace mload
