#include "runtime/db/odbc/standard_dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/db/odbc/statement.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Answer = std::vector<std::vector<std::string>>;

int number(const std::string& text) { return static_cast<int>(std::strtol(text.c_str(), nullptr, 10)); }

Type read_type(int sql_type, int size, int digits) {
  const auto string = [size](Kind kind, bool bounded) {
    return Type{.kind = kind, .length = bounded && size > 0 ? size : unlimited_length, .case_specific = true};
  };
  const int fraction = std::clamp(digits, 0, max_second_digits);
  switch (sql_type) {
    case SQL_TINYINT:
    case SQL_SMALLINT: return Type::of(Kind::smallint);
    case SQL_INTEGER: return Type::of(Kind::integer);
    case SQL_BIGINT: return Type::of(Kind::bigint);
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      return size < 1 || size > max_precision || digits < 0 || digits > size ? Type::number()
                                                                             : Type::decimal(size, digits);
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE: return Type::of(Kind::floating);
    case SQL_CHAR:
    case SQL_WCHAR: return string(size > 0 ? Kind::character : Kind::varchar, true);
    case SQL_VARCHAR:
    case SQL_WVARCHAR: return string(Kind::varchar, true);
    case SQL_LONGVARCHAR:
    case SQL_WLONGVARCHAR: return string(Kind::varchar, false);
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return Type::text(Kind::varbyte, unlimited_length);
    case SQL_TYPE_DATE: return Type::of(Kind::date);
    case SQL_TYPE_TIME: return Type::clock(Kind::time, fraction);
    case SQL_TYPE_TIMESTAMP: return Type::clock(Kind::timestamp, fraction);
    default: return string(Kind::opaque, false);
  }
}

// A name as a catalogue call takes it: a null pointer stands for any.
class Name {
 public:
  explicit Name(std::string_view name) : text_(odbc::widen(name)) {}
  SQLWCHAR* data() { return text_.empty() ? nullptr : odbc::wide(text_); }
  SQLSMALLINT size() const { return static_cast<SQLSMALLINT>(text_.size()); }

 private:
  std::u16string text_;
};

class StandardDialect final : public Dialect {
 public:
  StandardDialect(Database& database, const odbc::Connection& connection)
      : Dialect(database),
        connection_(connection),
        quote_(connection.info(SQL_IDENTIFIER_QUOTE_CHAR)),
        transactions_(connection.small_info(SQL_TXN_CAPABLE)),
        name_case_(connection.small_info(SQL_IDENTIFIER_CASE)) {}

  Product product() const override { return Product::standard; }
  bool commits_ddl() const override { return transactions_ != SQL_TC_ALL; }

  bool releases_savepoints() const override { return false; }
  bool counts_unchanged_rows() const override { return false; }
  std::string quote(std::string_view name) const override { return enclose(name, quote_ == "`" ? '`' : '"'); }

  std::string new_name(std::string_view name) const override {
    return name_case_ == SQL_IC_UPPER   ? to_upper(name)
           : name_case_ == SQL_IC_LOWER ? to_lower(name)
                                        : std::string(name);
  }

  // Nothing says what triggers, collations or constraints such a table has, so every change is shown to the database.
  std::optional<Table> describe(const TableName& name) override {
    Answer found;
    for (const auto& row : tables()) {
      if (same_name(row[2], name.name) && same_name(row[1], name.schema.empty() ? row[1] : name.schema))
        found.push_back({row[2], row[1], row[3]});
    }
    const std::optional<std::size_t> best = best_spelling(found, name);
    if (!best) return std::nullopt;
    const auto& row = found[*best];
    Table table{.name = name,
                .sql = (row[1].empty() ? "" : quote(row[1]) + ".") + quote(row[0]),
                .is_view = row[2] == "VIEW",
                .has_row_checks = true,
                .has_cross_checks = true};
    if (transactions_ == SQL_TC_NONE) table.not_atomic = "its driver has no transactions";
    read_columns(table, row[1], row[0]);
    read_indexes(table, row[1], row[0]);
    read_foreign_keys(table, row[1], row[0]);
    if (!table.locate_by_key()) table.locate_by_value();
    return table;
  }

  bool has_schema(const std::string& /*schema*/) override { return true; }

  std::vector<TableName> tables_with_column(const std::string& column) override {
    Name wanted(new_name(column));
    std::vector<TableName> names;
    for (const auto& row : call(4, [&](SQLHSTMT s) {
           return SQLColumnsW(s, nullptr, 0, nullptr, 0, nullptr, 0, wanted.data(), wanted.size());
         })) {
      names.push_back({row[1], row[2], row[1].empty() ? row[2] : row[1] + "." + row[2]});
    }
    return names;
  }

  std::string column_type(const Type& type) const override {
    if (type.kind == Kind::byteint) return "SMALLINT";
    if (type.kind == Kind::number)
      return type.scale == floating_scale ? "NUMERIC" : to_string(Type::decimal(type.precision, type.scale));
    if (type.kind == Kind::floating) return "DOUBLE PRECISION";
    if (type.kind == Kind::interval || type.kind == Kind::period) return "VARCHAR(80)";
    if (type.is_bytes()) return type_named_by_driver({SQL_LONGVARBINARY, SQL_VARBINARY}, "BLOB");
    if (type.is_text() && type.length > 4000) return type_named_by_driver({SQL_WLONGVARCHAR, SQL_LONGVARCHAR}, "CLOB");
    return to_string(type);
  }

  // Standard SQL has nowhere to keep Teradata's rules, so text keeps the database's own equality.
  std::string key(const std::string& sql, const Type& /*type*/) const override { return sql; }

 private:
  std::string_view first_row_only() const override { return ""; }

  Answer call(std::size_t width, const std::function<SQLRETURN(SQLHSTMT)>& catalogue_call) const {
    odbc::Statement statement(connection_, *this);
    statement.check(catalogue_call(statement.get()));
    Answer rows;
    statement.read(std::vector(width, Type::varchar()), text_collector(rows));
    return rows;
  }

  Answer tables() const {
    Name kinds("TABLE,VIEW");
    Name any("%");
    return call(4, [&](SQLHSTMT s) {
      return SQLTablesW(s, nullptr, 0, any.data(), any.size(), any.data(), any.size(), kinds.data(), kinds.size());
    });
  }

  std::string type_named_by_driver(std::initializer_list<SQLSMALLINT> sql_types, const char* fallback) const {
    for (const SQLSMALLINT sql_type : sql_types) {
      const Answer names = call(1, [sql_type](SQLHSTMT s) { return SQLGetTypeInfoW(s, sql_type); });
      if (!names.empty() && names[0][0] != "lo") return names[0][0];
    }
    return fallback;
  }

  void read_columns(Table& table, const std::string& schema_name, const std::string& table_name) {
    Name schema(schema_name);
    Name name(table_name);
    for (const auto& row : call(13, [&](SQLHSTMT s) {
           return SQLColumnsW(s, nullptr, 0, schema.data(), schema.size(), name.data(), name.size(), nullptr, 0);
         })) {
      if (row[2] != table_name) continue;  // the name is taken as a pattern
      Column column{.name = row[3],
                    .type = read_type(number(row[4]), number(row[6]), number(row[8])),
                    .nullable = row[10] != "0",
                    .has_database_default = true,
                    .declared = row[5]};
      if (column.type.is_text()) column.equality = Equality::unknown;
      table.columns.push_back(std::move(column));
    }
  }

  void read_indexes(Table& table, const std::string& schema_name, const std::string& table_name) {
    Name schema(schema_name);
    Name name(table_name);
    const Answer rows = call(13, [&](SQLHSTMT s) {
      return SQLStatisticsW(s, nullptr, 0, schema.data(), schema.size(), name.data(), name.size(), SQL_INDEX_ALL,
                            SQL_QUICK);
    });
    Answer columns;
    for (const auto& row : rows) {
      const bool is_partial = !row[12].empty();
      if (!row[5].empty()) columns.push_back({row[5], is_partial ? "" : row[8], row[3] == "0" ? "1" : "0", "0"});
    }
    table.add_indexes(columns);
  }

  void read_foreign_keys(Table& table, const std::string& schema_name, const std::string& table_name) {
    Name schema(schema_name);
    Name name(table_name);
    for (const auto& row : call(3, [&](SQLHSTMT s) {
           return SQLForeignKeysW(s, nullptr, 0, nullptr, 0, nullptr, 0, nullptr, 0, schema.data(), schema.size(),
                                  name.data(), name.size());
         })) {
      table.foreign_keys.push_back({.parent = (row[1].empty() ? "" : quote(row[1]) + ".") + quote(row[2])});
    }
    table.is_referenced = true;
  }

  const odbc::Connection& connection_;
  std::string quote_;
  SQLUSMALLINT transactions_;
  SQLUSMALLINT name_case_;
};

}  // namespace

std::unique_ptr<Dialect> make_standard_dialect(Database& database, const odbc::Connection& connection) {
  return std::make_unique<StandardDialect>(database, connection);
}

}  // namespace mload
