#include "runtime/db/postgres/postgres_dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/db/postgres/citus.hpp"
#include "runtime/db/postgres/postgres_catalog.hpp"
#include "runtime/db/postgres/postgres_views.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr int longest_varchar = 10'485'760;

constexpr std::string_view relation_query = R"(
SELECT c.relname::text, n.nspname::text, c.oid::text, c.relkind::text, c.relpersistence::text,
       coalesce((SELECT obj_description(k.oid, 'pg_constraint') FROM pg_constraint k
                 WHERE k.conrelid = c.oid AND k.conname = 'mload_rules'),
                (SELECT obj_description(r.oid, 'pg_rewrite') FROM pg_rewrite r WHERE r.ev_class = c.oid AND r.rulename = '_RETURN'))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(c.relname) = lower({}::name) AND {})";

class PostgresDialect final : public Dialect {
 public:
  PostgresDialect(Database& database, bool native) : Dialect(database), native_(native) {}

  Product product() const override { return Product::postgresql; }
  std::size_t longest_name() const override { return 63; }
  bool commits_ddl() const override { return false; }
  bool folds_all_letters() const override { return false; }
  void analyze(const Table& table) override { database_.execute("ANALYZE " + table.sql); }

  // The server would cut a longer one without an error.
  std::string new_name(std::string_view name) const override {
    if (name.size() <= longest_name()) return to_lower(name);
    throw JobError(fmt::format("the name {} is longer than PostgreSQL's limit of {} bytes", name, longest_name()), {},
                   return_code::user_error);
  }

  // The last setting lets the server notice a killed client in mid-statement, and free its locks.
  void start_session() override {
    const auto answer = database_.ask(R"(
SELECT count(set_config(name, wanted, false))::text, (SELECT extname::text FROM pg_extension WHERE extname = 'citus')
FROM (VALUES ('standard_conforming_strings', 'on'), ('DateStyle', 'ISO'),
  ('TimeZone', 'UTC'), ('extra_float_digits', '3'), ('bytea_output', 'hex'), ('jit', 'off'), ('client_min_messages', 'error'),
  ('synchronize_seqscans', 'off'), ('default_transaction_isolation', 'read committed'), ('client_connection_check_interval', '1000')) s (name, wanted)
WHERE current_setting(name, true) IS NOT NULL)",
                                      2);
    if (!answer.at(0).at(1).empty()) citus_.emplace(database_);
  }

  void run_statement(const std::function<void()>& work) override { citus_ ? citus_->run_statement(work) : work(); }
  std::string as_source(const Table& table) const override { return citus_ ? citus_->as_source(table) : table.sql; }

  void await_commit() override {
    if (citus_) citus_->await_workers();
  }

  Fault classify(std::string_view sql_state, int native_code, std::string_view message) const override {
    // Citus passes on a worker's refusal of a COPY without its state. One row alone then gets the true one.
    if (citus_ && sql_state == "XX000" &&
        (message.find(" violates ") != std::string_view::npos || message.starts_with("no partition of")))
      return Fault::refused;
    const bool unrouted = sql_state == "23514" && message.find("no partition of relation") != std::string_view::npos;
    // The same state is for a bad enum, boolean or json value.
    const auto names = [message](std::string_view type) {
      return message.substr(0, message.find('"')).find(type) != std::string_view::npos;
    };
    if (sql_state == "22P02" &&
        std::ranges::none_of(std::array{" integer", " smallint", " bigint", " numeric", " real", " double"}, names))
      return Fault::refused;
    return unrouted ? Fault::partition : Dialect::classify(sql_state, native_code, message);
  }

  std::optional<Table> describe(const TableName& name) override {
    const std::string place = name.schema.empty()
                                  ? "pg_table_is_visible(c.oid) AND n.nspname <> 'pg_catalog'"
                                  : fmt::format("lower(n.nspname) = lower({})", string_literal(name.schema));
    const auto rows = database_.ask(fmt::format(relation_query, string_literal(name.name), place), 6);
    const std::optional<std::size_t> best = best_spelling(rows, name);
    if (!best) return std::nullopt;
    const auto& row = rows[*best];
    const bool is_view = row[3] == "v" || row[3] == "m";
    Table table{.name = name,
                .sql = quote(row[1]) + "." + quote(row[0]),
                .is_view = is_view,
                .rules = decode_rules(row[5]),
                .has_row_checks = is_view,
                .has_cross_checks = is_view,
                .takes_bulk_copy = !is_view,
                .is_temporary = row[4] == "t"};
    if (row[3] == "f") table.not_atomic = "it is a foreign table";
    read_postgres_table(database_, row[2], table);
    if (citus_ && !is_view) citus_->describe(row[2], table);
    return table;
  }

  // Of several rights, any will do.
  bool has_right(const Table& table, std::string_view right) override {
    return holds(fmt::format("has_table_privilege({}, '{}')", string_literal(table.sql), right));
  }

  bool may_create_in(const std::string& schema) override {
    const std::optional<std::string> stored = stored_schema(schema);
    if (!schema.empty() && !stored) return true;
    return holds(fmt::format("has_schema_privilege({0}, 'CREATE') AND has_schema_privilege({0}, 'USAGE')",
                             stored ? string_literal(*stored) : "current_schema"));
  }

  // ANALYZE passes over another's table with a mere warning. From version 17, MAINTAIN is enough.
  bool may_analyze(const Table& table) override {
    return holds(fmt::format(R"((SELECT pg_has_role(relowner, 'USAGE') OR pg_has_role(datdba, 'USAGE') OR
  CASE WHEN current_setting('server_version_num')::int >= 170000 THEN has_table_privilege(c.oid, 'MAINTAIN') END
  FROM pg_class c, pg_database WHERE c.oid = to_regclass({}) AND datname = current_database()))",
                             string_literal(table.sql)));
  }

  bool has_schema(const std::string& schema) override { return stored_schema(schema).has_value(); }

  std::vector<TableName> tables_with_column(const std::string& column) override {
    std::vector<TableName> names;
    for (const auto& row : database_.ask(fmt::format(R"(
SELECT n.nspname::text, c.relname::text FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE attname = {} AND relkind = 'r' AND has_table_privilege(c.oid, 'SELECT') ORDER BY 1, 2)",
                                                     string_literal(column)),
                                         2)) {
      names.push_back({row[0], row[1], row[0] + "." + row[1]});
    }
    return names;
  }

  std::string new_table_name(const TableName& name) override {
    if (name.schema.empty()) return Dialect::new_table_name(name);
    return quote(stored_schema(name.schema).value_or(new_name(name.schema))) + "." + quote(new_name(name.name));
  }

  // Spelt as format_type() spells them.
  std::string column_type(const Type& type) const override {
    const std::string_view zone = type.zoned ? "with" : "without";
    switch (type.kind) {
      case Kind::boolean: return "boolean";
      case Kind::byteint:
      case Kind::smallint: return "smallint";
      case Kind::integer: return "integer";
      case Kind::bigint: return "bigint";
      case Kind::decimal:
      case Kind::number:
        return type.scale == floating_scale ? "numeric" : fmt::format("numeric({},{})", type.precision, type.scale);
      case Kind::floating: return "double precision";
      case Kind::character: return fmt::format("character({})", type.length);
      case Kind::varchar:
        return type.length > longest_varchar || type.length == 0 ? "text"
                                                                 : fmt::format("character varying({})", type.length);
      case Kind::byte:
      case Kind::varbyte: return "bytea";
      case Kind::date: return "date";
      case Kind::time: return fmt::format("time({}) {} time zone", type.scale, zone);
      case Kind::timestamp: return fmt::format("timestamp({}) {} time zone", type.scale, zone);
      default: return "text";
    }
  }

  std::string literal(const Value& value, const Type& type) const override {
    if (!value.is_present() || !type.is_bytes()) return Dialect::literal(value, type);
    return fmt::format("'\\x{}'::bytea", to_canonical(value, type));
  }

  // The ODBC driver respells dates, booleans and more, unless they arrive as text.
  std::string readable(const std::string& sql, const Type& type) const override {
    const bool as_text = native_ ? type.kind == Kind::opaque : !type.is_bytes();
    return as_text ? fmt::format("({})::text", sql) : sql;
  }

  // Under "C", case is folded for ASCII only, whatever the server's locale.
  std::string key(const std::string& sql, const Type& type) const override {
    const std::string trimmed = fmt::format("rtrim({}) COLLATE \"C\"", sql);
    return fmt::format("{}({})", type.case_specific ? "" : "upper", trimmed);
  }

  // Some types, such as json, have no equality. A key's type always has.
  std::string identical(const Column& column, const std::string& sql) const override {
    // Some of these types have no = at all.
    return column.type.kind == Kind::opaque ? fmt::format("({})::{}::text", sql, column.declared) : sql;
  }

  // The usual name would stay with a renamed table, and be taken when the next one is created.
  std::string primary_key_phrase() const override { return fmt::format("CONSTRAINT {} PRIMARY KEY", new_index_name()); }

  void store_rules(const Table& table) override {
    if (table.rules.empty()) return;
    database_.execute(fmt::format("ALTER TABLE {} DROP CONSTRAINT IF EXISTS mload_rules", table.sql));
    database_.execute(fmt::format("ALTER TABLE {} ADD CONSTRAINT mload_rules CHECK (true) NOT VALID", table.sql));
    database_.execute(
        fmt::format("COMMENT ON CONSTRAINT mload_rules ON {} IS '{}'", table.sql, encode_rules(table.rules)));
  }

  void rename(const Table& table, const TableName& to) override {
    detach_views(database_, table.sql);
    const std::string name = quote(new_name(to.name));
    const std::string schema = schema_of(table);
    database_.execute(fmt::format("ALTER TABLE {} RENAME TO {}", table.sql, name));
    const std::string target =
        same_name(to.schema, table.name.schema)
            ? schema
            : quote(to.schema.empty() ? own_schema() : stored_schema(to.schema).value_or(to.schema));
    if (target != schema) database_.execute(fmt::format("ALTER TABLE {}.{} SET SCHEMA {}", schema, name, target));
    attach_views(database_, target + "." + name);
  }

  void drop(const Table& table) override {
    if (!table.rules.empty() && !database_.is_rehearsing()) suspend_views(database_, table.sql);
    Dialect::drop(table);
  }

  void create_index(Table& table, const Columns& columns, bool unique, const std::string& name) override {
    if (unique && table.distribution_column && !includes(columns, *table.distribution_column)) {
      throw JobError(
          fmt::format("on Citus, a unique index of {} must include its distribution column, {}", table.name.shown,
                      table.columns[*table.distribution_column].shown()),
          "declare the index in CREATE TABLE, or call undistribute_table(): the table is then kept on the coordinator",
          return_code::user_error);
    }
    Dialect::create_index(table, columns, unique, name);
  }

  // The server changes no column that a view reads.
  void change_type(const Table& table, const Column& column) override {
    if (citus_) database_.execute("SET LOCAL citus.multi_shard_modify_mode = 'sequential'");  // or no view could follow
    if (!database_.is_rehearsing()) suspend_views(database_, table.sql);
    Dialect::change_type(table, column);
    attach_views(database_, table.sql);
  }

  void drop_index(const Table& table, const std::string& name) override {
    database_.execute(fmt::format("DROP INDEX {}.{}", schema_of(table), quote(name)));
  }

  void create_view(const TableName& name, const std::vector<std::string>& columns, const std::string& query,
                   const std::string& rules) override {
    const std::string sql = new_table_name(name);
    define_view(database_, sql, fmt::format("{} {} AS {}", sql, name_list(columns), query));
    database_.execute(fmt::format("COMMENT ON RULE \"_RETURN\" ON {} IS '{}'", sql, encode_rules(rules)));
    attach_views(database_, sql);
  }

  bool replaces_views() const override { return true; }

  void comment(const Table& table, const Column* column, const std::string& text) override {
    const std::string object = column != nullptr ? "COLUMN " + table.sql + "." + quote(column->name)
                                                 : (table.is_view ? "VIEW " : "TABLE ") + table.sql;
    database_.execute(fmt::format("COMMENT ON {} IS {}", object, string_literal(text)));
  }

  void limit_lock_wait(std::chrono::milliseconds limit) override {
    database_.execute(fmt::format("SET lock_timeout = {}", std::clamp<std::int64_t>(limit.count(), 2000, 1 << 30)));
  }

  void lock(std::span<const Table* const> tables) override {
    // Keys arrive sorted, so an index is far cheaper than the planner believes.
    database_.execute("SET LOCAL enable_seqscan = off");
    database_.execute("SET LOCAL enable_mergejoin = off");
    for (const Table* table : tables) {
      // Someone who may only insert may not take the stronger lock; the table's own indexes then have the last word.
      const bool may_exclude = has_right(*table, "UPDATE, DELETE, TRUNCATE");
      const std::string sql =
          fmt::format("LOCK TABLE {} IN {}ROW EXCLUSIVE MODE", table->sql, may_exclude ? "SHARE " : "");
      if (!try_lock(sql)) {
        database_.patience().on_wait();
        database_.execute(sql);
      }
    }
  }

  bool claim(const std::string& name) override { return advise("pg_try_advisory_lock", name); }
  void release(const std::string& name) override { advise("pg_advisory_unlock", name); }

 private:
  static std::string schema_of(const Table& table) { return table.sql.substr(0, table.sql.find("\".\"") + 1); }

  std::string own_schema() override { return database_.ask("SELECT current_schema()::text", 1).at(0).at(0); }

  void finish_table(const Table& table) override {
    store_rules(table);
    if (table.rules.empty()) return;
    if (citus_) citus_->distribute(table);
    attach_views(database_, table.sql);
  }

  std::string stored_type(const Table& /*table*/, const Column& column) const override {
    return column.generated != Generated::no && !column.type.is_integer() ? "bigint" : column_type(column.type);
  }

  std::string identity(const Column& column) const override {
    return fmt::format(" GENERATED BY DEFAULT AS IDENTITY (START WITH {0} INCREMENT BY {1} {2}VALUE {0})",
                       column.identity_start, column.identity_step, column.identity_step > 0 ? "MIN" : "MAX");
  }

  std::optional<std::string> stored_schema(const std::string& schema) {
    const auto rows = database_.ask(
        fmt::format(
            "SELECT nspname::text FROM pg_namespace WHERE lower(nspname) = lower({0}) ORDER BY nspname <> lower({0})",
            string_literal(schema)),
        1);
    return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
  }

  bool holds(const std::string& condition) {
    return database_.ask(fmt::format("SELECT ({})::text", condition), 1).at(0).at(0) == "true";
  }

  bool try_lock(const std::string& sql) {
    Savepoint savepoint(database_, "mload_lock");
    try {
      database_.execute(sql + " NOWAIT");
    } catch (const DatabaseError& error) {
      if (error.fault() != Fault::lock_timeout) throw;
      savepoint.undo();
      return false;
    }
    savepoint.keep();
    return true;
  }

  bool advise(std::string_view function, const std::string& name) {
    return database_.ask(fmt::format("SELECT {}(hashtextextended({}, 0))::text", function, string_literal(name)), 1)
               .at(0)
               .at(0) == "true";
  }

  bool native_;
  std::optional<Citus> citus_;
};

}  // namespace

std::unique_ptr<Dialect> make_postgres_dialect(Database& database, bool native) {
  return std::make_unique<PostgresDialect>(database, native);
}

}  // namespace mload
