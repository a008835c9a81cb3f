#include "runtime/db/odbc/mariadb_dialect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "runtime/db/odbc/mariadb_catalog.hpp"
#include "runtime/db/type_names.hpp"
#include "runtime/fingerprint.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// Longer text is stored outside the row, whose columns share 65,535 bytes at four to a character.
constexpr int longest_varchar = 700;
constexpr int most_characters_in_row = 15000;
constexpr int longest_key = 700;

class MariadbDialect final : public Dialect {
 public:
  using Dialect::Dialect;

  Product product() const override { return Product::mariadb; }
  std::size_t longest_name() const override { return 64; }
  // LOCK TABLES would block readers too. Other writers wait for the rows and gaps that are read this way.
  std::string_view for_update() const override { return " FOR UPDATE"; }
  std::string_view one_row_only() const override { return " LIMIT 1"; }
  bool counts_unchanged_rows() const override { return false; }
  std::string_view default_row() const override { return "VALUES ()"; }
  void analyze(const Table& table) override { database_.ask("ANALYZE TABLE " + table.sql, 1); }

  // Without a strict mode, the server cuts and coerces values silently. By default it sorts by 1,024 bytes of each; far
  // more than 16,384 would make it slow.
  void start_session() override {
    database_.execute(
        "SET sql_mode = 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES,"
        "NO_AUTO_VALUE_ON_ZERO,NO_ZERO_DATE,NO_ZERO_IN_DATE,NO_ENGINE_SUBSTITUTION,SIMULTANEOUS_ASSIGNMENT,"
        "NO_UNSIGNED_SUBTRACTION', time_zone = '+00:00', innodb_strict_mode = OFF, div_precision_increment = 30, "
        "collation_connection = 'utf8mb4_bin', tx_isolation = 'REPEATABLE-READ', "
        "max_sort_length = 16384, sort_buffer_size = greatest(@@sort_buffer_size, 33554432)");
  }

  Fault classify(std::string_view sql_state, int native_code, std::string_view message) const override {
    static const std::map<int, Fault> by_code{{1021, Fault::no_room},        {1044, Fault::no_privilege},
                                              {1048, Fault::null_value},     {1049, Fault::no_such_database},
                                              {1062, Fault::unique_key},     {1114, Fault::no_room},
                                              {1118, Fault::row_too_long},   {1142, Fault::no_privilege},
                                              {1143, Fault::no_privilege},   {1205, Fault::lock_timeout},
                                              {1264, Fault::overflow},       {1242, Fault::several_values},
                                              {1292, Fault::bad_date},       {1365, Fault::division_by_zero},
                                              {1690, Fault::overflow},       {1265, Fault::refused},
                                              {1267, Fault::untranslatable}, {1270, Fault::untranslatable},
                                              {1271, Fault::untranslatable}, {1364, Fault::null_value},
                                              {1366, Fault::untranslatable}, {1369, Fault::check},
                                              {1451, Fault::foreign_key},    {1452, Fault::foreign_key},
                                              {1526, Fault::partition},      {1644, Fault::refused},
                                              {4025, Fault::check},          {1441, Fault::bad_date}};
    if (native_code == 1292 && message.find("incorrect DECIMAL") != std::string_view::npos) return Fault::bad_number;
    const auto found = by_code.find(native_code);
    return found == by_code.end() ? Dialect::classify(sql_state, native_code, message) : found->second;
  }

  std::optional<Table> describe(const TableName& name) override {
    const std::optional<std::string> schema = stored_schema(name.schema);
    if (!schema) return std::nullopt;
    const auto rows = database_.ask(
        fmt::format("SELECT table_name, table_type, t.engine, e.savepoints FROM information_schema.tables t LEFT JOIN "
                    "information_schema.engines e ON e.engine = t.engine WHERE table_schema = {} AND lower(table_name) "
                    "= lower({})",
                    string_literal(*schema), string_literal(name.name)),
        4);
    const std::optional<std::size_t> best = best_spelling(rows, name);
    if (!best) return std::nullopt;
    const auto& row = rows[*best];
    const bool is_view = row[1] == "VIEW";
    Table table{.name = name,
                .sql = quote(*schema) + "." + quote(row[0]),
                .is_view = is_view,
                .has_row_checks = is_view,
                .has_cross_checks = is_view};
    if (!is_view && row[3] != "YES") table.not_atomic = fmt::format("its engine, {}, has no transactions", row[2]);
    read_mariadb_table(database_, *schema, row[0], table);
    return table;
  }

  bool has_schema(const std::string& schema) override { return stored_schema(schema).has_value(); }

  std::vector<TableName> tables_with_column(const std::string& column) override {
    std::vector<TableName> names;
    for (const auto& row :
         database_.ask("SELECT table_schema, table_name FROM information_schema.columns WHERE column_name = " +
                           string_literal(column) + " ORDER BY 1, 2",
                       2)) {
      names.push_back({row[0], row[1], row[0] + "." + row[1]});
    }
    return names;
  }

  std::string new_table_name(const TableName& name) override {
    return Dialect::new_table_name({stored_schema(name.schema).value_or(name.schema), name.name});
  }

  // Spelt as information_schema spells them.
  std::string column_type(const Type& type) const override {
    const std::string fraction = type.scale == 0 ? "" : fmt::format("({})", type.scale);
    switch (type.kind) {
      case Kind::byteint: return "tinyint(4)";
      case Kind::smallint: return "smallint(6)";
      case Kind::integer: return "int(11)";
      case Kind::bigint: return "bigint(20)";
      case Kind::decimal:
      case Kind::number:
        return type.scale == floating_scale ? "decimal(65,38)"
                                            : fmt::format("decimal({},{})", type.precision, type.scale);
      case Kind::floating: return "double";
      case Kind::character:
      case Kind::varchar:
        if (type.length > longest_varchar) return "longtext";
        return fmt::format("{}char({})", type.kind == Kind::character && type.length < 256 ? "" : "var", type.length);
      case Kind::byte:
      case Kind::varbyte: return type.length > longest_varchar ? "longblob" : fmt::format("varbinary({})", type.length);
      case Kind::date: return "date";
      case Kind::time: return "time" + fraction;
      case Kind::timestamp: return "datetime" + fraction;
      case Kind::interval:
      case Kind::period: return "varchar(80)";
      default: return "longtext";
    }
  }

  std::string literal(const Value& value, const Type& type) const override {
    if (!value.is_present() || !type.zoned || type.kind == Kind::period) return Dialect::literal(value, type);
    return Dialect::literal(Value::exact(value.integer()), Type::clock(type.kind, type.scale));
  }

  std::string readable(const std::string& sql, const Type& type) const override {
    if (type.is_bytes() || type.is_text()) return sql;
    // A BIT would come as its bytes, and a FLOAT as six digits that do not equal it.
    return fmt::format("CAST({}{} AS CHAR)", sql,
                       type.kind == Kind::bigint     ? " + 0"
                       : type.kind == Kind::floating ? " * 1e0"
                                                     : "");
  }

  // For a while after a load, the statistics make a scan of the table look cheaper than a list of keys.
  std::string index_hint(const Table& table) const override {
    std::vector<std::string> names;
    for (const auto& [name, columns] : table.index_names) {
      if (!name.empty() && (!columns.empty() || name.starts_with(own_index_prefix))) names.push_back(quote(name));
    }
    return names.empty() ? "" : fmt::format(" FORCE INDEX ({})", fmt::join(names, ", "));
  }

  // This collation pads with blanks, and is otherwise binary.
  std::string key(const std::string& sql, const Type& type) const override {
    const std::string text = fmt::format("CONVERT({} USING utf8mb4) COLLATE utf8mb4_bin", sql);
    return type.case_specific ? text : fmt::format("upper({})", text);
  }

  // A list of decimals that come as text would be compared as doubles, and a double equals few floats.
  std::string sought(const Column& column, const std::string& sql) const override {
    const TypeName declared(column.declared);
    if (declared.has("float")) return fmt::format("CAST({} AS FLOAT)", sql);
    if (!column.type.is_exact() || column.type.is_integer()) return sql;
    return fmt::format("CAST({} AS DECIMAL(65, {}))", sql,
                       declared.has("decimal") ? declared.number(1, 0) : std::max(column.type.scale, 0));
  }

  // Even the binary collation takes 'a' for 'a '.
  std::string identical(const Column& column, const std::string& sql) const override {
    return column.type.is_text() ? fmt::format("BINARY CONVERT({} USING utf8mb4)", sql) : sql;
  }

  // MariaDB indexes an expression only by way of a column.
  void create_index(Table& table, const Columns& columns, bool unique, const std::string& name) override {
    std::vector<std::string> keys;
    for (const std::size_t index : columns) {
      Column& column = table.columns[index];
      if (column.equality == Equality::folded && column.key_column.empty()) {
        column.key_column = key_column_name(column.name);
        database_.execute(fmt::format("ALTER TABLE {} ADD COLUMN {}", table.sql, key_column_definition(column)));
      }
      const int share = longest_key / static_cast<int>(columns.size());
      keys.push_back(key_of_column(column, "") +
                     (!unique && column.type.length > share ? fmt::format("({})", share) : ""));
    }
    database_.execute(fmt::format("CREATE {}INDEX {} ON {} ({})", unique ? "UNIQUE " : "", quote(name), table.sql,
                                  fmt::join(keys, ", ")));
  }

  // A table's comment is too short for them, so the rules are a constraint that always holds.
  void store_rules(const Table& table) override {
    if (table.rules.empty() || table.is_temporary) return;
    database_.execute(fmt::format(
        "ALTER TABLE {} DROP CONSTRAINT IF EXISTS mload_rules, ADD CONSTRAINT mload_rules CHECK ('{}' <> '')",
        table.sql, encode_rules(table.rules)));
  }

  void drop_index(const Table& table, const std::string& name) override {
    database_.execute(fmt::format("DROP INDEX {} ON {}", quote(name), table.sql));
  }

  // A view has no comment, so its rules are a condition that always holds.
  void create_view(const TableName& name, const std::vector<std::string>& columns, const std::string& query,
                   const std::string& rules) override {
    database_.execute(fmt::format("CREATE OR REPLACE VIEW {} {} AS SELECT * FROM ({}) v WHERE '{}' <> ''",
                                  new_table_name(name), name_list(columns), query, encode_rules(rules)));
  }

  bool replaces_views() const override { return true; }

  void change_type(const Table& table, const Column& column) override {
    database_.execute(fmt::format("ALTER TABLE {} MODIFY {}", table.sql, column_definition(table, column)));
    if (column.key_column.empty()) return;
    database_.execute(fmt::format("ALTER TABLE {} MODIFY {}", table.sql, key_column_definition(column)));
  }

  void drop_column(const Table& table, const Column& column) override {
    if (!column.key_column.empty())
      database_.execute(fmt::format("ALTER TABLE {} DROP COLUMN {}", table.sql, quote(column.key_column)));
    Dialect::drop_column(table, column);
  }

  void rename_column(const Table& table, const Column& column, const std::string& name) override {
    if (!column.key_column.empty()) Dialect::rename_column(table, {.name = column.key_column}, key_column_name(name));
    Dialect::rename_column(table, column, name);
  }

  void comment(const Table& table, const Column* column, const std::string& text) override {
    if (column == nullptr && !table.is_view)
      database_.execute(fmt::format("ALTER TABLE {} COMMENT = {}", table.sql, string_literal(text)));
  }

  // Outside INSERT and UPDATE, even a strict mode turns a bad value into NULL and a warning.
  void check_last_query() override {
    for (const auto& warning : database_.ask("SHOW WARNINGS", 3)) {
      const Fault fault = classify("", std::stoi(warning[1]), warning[2]);
      if (warning[0] != "Note" && concerns_a_row(fault)) throw DatabaseError(fault, warning[2]);
    }
  }

  void rename(const Table& table, const TableName& to) override {
    database_.execute(fmt::format("RENAME TABLE {} TO {}", table.sql, new_table_name(to)));
  }

  // The server does not notice a killed client while it waits, and would keep that job's claims as long.
  void limit_lock_wait(std::chrono::milliseconds limit) override {
    if (waits_briefly_) return;
    waits_briefly_ = database_.ask("SELECT CAST(@@innodb_rollback_on_timeout + 0 AS CHAR)", 1).at(0).at(0) == "0";
    const std::int64_t seconds = waits_briefly_ ? 2 : std::clamp<std::int64_t>(limit.count() / 1000, 2, 31536000);
    database_.execute(fmt::format("SET innodb_lock_wait_timeout = {0}, lock_wait_timeout = {0}", seconds));
  }
  bool waits_briefly() const override { return waits_briefly_; }

  bool claim(const std::string& name) override {
    return database_.ask(fmt::format("SELECT CAST(GET_LOCK('{}', 0) AS CHAR)", Fingerprint::of(name)), 1).at(0).at(0) ==
           "1";
  }
  void release(const std::string& name) override {
    database_.ask(fmt::format("SELECT RELEASE_LOCK('{}')", Fingerprint::of(name)), 1);
  }

 private:
  std::string key_column_definition(const Column& column) const {
    return fmt::format("{} {} CHARACTER SET utf8mb4 COLLATE utf8mb4_bin AS ({}) VIRTUAL INVISIBLE",
                       quote(column.key_column), column_type(Type::varchar(column.type.length)),
                       key(fmt::format("rtrim({})", quote(column.name)), column.type));
  }

  std::optional<std::string> stored_schema(const std::string& schema) {
    const std::string name = schema.empty() ? "database()" : string_literal(schema);
    const auto rows = database_.ask(
        fmt::format("SELECT schema_name FROM information_schema.schemata WHERE lower(schema_name) = lower({0}) "
                    "ORDER BY BINARY schema_name <> {0}",
                    name),
        1);
    return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
  }

  std::string stored_type(const Table& table, const Column& column) const override {
    if (column.generated != Generated::no && !column.type.is_integer()) return "bigint(20)";
    std::int64_t characters = 0;
    for (const Column& other : table.columns)
      characters += other.type.length <= longest_varchar ? other.type.length : 0;
    const bool moves_out = characters > most_characters_in_row && column.type.is_text() &&
                           column.type.length > most_characters_in_row / std::ssize(table.columns);
    return moves_out ? "longtext" : column_type(column.type);
  }

  std::string identity(const Column& column) const override {
    return fmt::format(" AUTO_INCREMENT, KEY mload_{} ({})", random_suffix(), quote(column.name));
  }

  std::string create_statement(const Table& table, const std::string& body) const override {
    const bool needs_numbers =
        !table.rules.empty() && !table.is_temporary && table.unique_keys.empty() &&
        std::ranges::all_of(table.columns, [](const Column& column) { return column.generated == Generated::no; });
    const std::string numbers =
        needs_numbers ? fmt::format(", {} bigint AUTO_INCREMENT INVISIBLE PRIMARY KEY", quote(row_number_column)) : "";
    std::string sql =
        Dialect::create_statement(table, body + numbers) + " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
    for (const Column& column : table.columns) {
      if (column.generated != Generated::no)
        sql += fmt::format(" AUTO_INCREMENT = {}", std::max<std::int64_t>(column.identity_start, 1));
    }
    return sql;
  }

  bool waits_briefly_ = false;
};

}  // namespace

std::unique_ptr<Dialect> make_mariadb_dialect(Database& database) { return std::make_unique<MariadbDialect>(database); }

}  // namespace mload
