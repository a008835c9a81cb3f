#include "runtime/db/dialect.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "runtime/db/row_sql.hpp"
#include "runtime/fingerprint.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// Version 1 is the table's Teradata DDL, percent-encoded, and closed by a bracket.
constexpr std::string_view rules_mark = "mload rules ";
constexpr std::string_view rules_version = "1 [";

}  // namespace

std::string Dialect::enclose(std::string_view text, char mark) {
  return mark + boost::replace_all_copy(std::string(text), std::string(1, mark), std::string(2, mark)) + mark;
}

std::string Dialect::random_suffix() {
  std::random_device random;
  return fmt::format("{:08x}{:04x}", random(), random() & 0xFFFFU);
}

Fault Dialect::classify(std::string_view sql_state, int /*native_code*/, std::string_view /*message*/) const {
  static constexpr std::pair<std::string_view, Fault> by_state[]{{"21000", Fault::several_values},
                                                                 {"22001", Fault::text_cut},
                                                                 {"22003", Fault::overflow},
                                                                 {"22007", Fault::bad_date},
                                                                 {"22008", Fault::bad_date},
                                                                 {"22011", Fault::substring_bounds},
                                                                 {"22012", Fault::division_by_zero},
                                                                 {"22018", Fault::bad_number},
                                                                 {"22021", Fault::untranslatable},
                                                                 {"22P05", Fault::untranslatable},
                                                                 {"22P02", Fault::bad_number},
                                                                 {"22", Fault::refused},
                                                                 {"23502", Fault::null_value},
                                                                 {"23503", Fault::foreign_key},
                                                                 {"23505", Fault::unique_key},
                                                                 {"23P01", Fault::unique_key},
                                                                 {"23514", Fault::check},
                                                                 {"23", Fault::refused},
                                                                 {"44", Fault::check},
                                                                 {"45", Fault::refused},
                                                                 {"P0001", Fault::refused},
                                                                 {"54000", Fault::row_too_long},
                                                                 {"42P01", Fault::no_such_table},
                                                                 {"42S02", Fault::no_such_table},
                                                                 {"42703", Fault::no_such_column},
                                                                 {"42S22", Fault::no_such_column},
                                                                 {"42P07", Fault::table_exists},
                                                                 {"42S01", Fault::table_exists},
                                                                 {"0A000", Fault::unplannable},
                                                                 {"3F000", Fault::no_such_database},
                                                                 {"42501", Fault::no_privilege},
                                                                 {"28", Fault::bad_logon},
                                                                 {"55P03", Fault::lock_timeout},
                                                                 {"HYT00", Fault::lock_timeout},
                                                                 {"53100", Fault::no_room}};
  for (const auto& [prefix, fault] : by_state) {
    if (sql_state.starts_with(prefix)) return fault;
  }
  return Fault::database_failure;
}

Table Dialect::require(const TableName& name) {
  std::optional<Table> table = describe(name);
  if (!table) throw DatabaseError(Fault::no_such_table, fmt::format("Object '{}' does not exist.", name.shown));
  return std::move(*table);
}

std::optional<std::size_t> Dialect::best_spelling(const std::vector<std::vector<std::string>>& rows,
                                                  const TableName& name) {
  if (rows.size() <= 1) return rows.empty() ? std::nullopt : std::optional<std::size_t>(0);
  for (const std::string& spelling : {name.name, to_lower(name.name)}) {
    const auto spelt_so = [&spelling](const auto& row) { return row.front() == spelling; };
    if (std::ranges::count_if(rows, spelt_so) == 1)
      return static_cast<std::size_t>(std::ranges::find_if(rows, spelt_so) - rows.begin());
  }
  throw DatabaseError(Fault::database_failure,
                      fmt::format("several tables are named '{}' but for their case", name.shown),
                      "spell the name exactly as one of them does");
}

std::string Dialect::quote(std::string_view name) const { return enclose(name, '"'); }

std::string Dialect::string_literal(std::string_view text) { return enclose(text, '\''); }

std::string Dialect::new_table_name(const TableName& name) {
  return (name.schema.empty() ? "" : quote(new_name(name.schema)) + ".") + quote(new_name(name.name));
}

std::string Dialect::literal(const Value& value, const Type& type) const {
  if (!value.is_present()) return "NULL";
  std::string text = to_canonical(value, type);
  if (type.is_numeric()) return text;
  return (type.is_bytes() ? "X" : "") + string_literal(text);
}

std::string Dialect::key(const std::string& sql, const Type& type) const {
  return fmt::format(fmt::runtime(type.case_specific ? "rtrim({})" : "upper(rtrim({}))"), sql);
}

std::string Dialect::key_of_column(const Column& column, std::string_view qualifier) const {
  const bool folded = column.equality == Equality::folded;
  if (folded && !column.key_column.empty()) return std::string(qualifier) + quote(column.key_column);
  const std::string name = std::string(qualifier) + quote(column.name);
  return folded ? key(name, column.type) : name;
}

std::string Dialect::encode_rules(std::string_view rules) {
  std::string text = fmt::format("{}{}", rules_mark, rules_version);
  for (const char c : rules) {
    const bool safe = is_digit(c) || is_letter(c) || std::string_view(" _,.()=<>+").find(c) != std::string_view::npos;
    text += safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return text + "]";
}

std::string Dialect::decode_rules(std::string_view text) {
  const std::size_t mark = text.rfind(rules_mark);
  if (mark == std::string_view::npos) return {};
  text.remove_prefix(mark + rules_mark.size());
  if (!text.starts_with(rules_version)) throw JobError("the table's rules were stored by a later version of mload");
  std::string rules;
  for (std::size_t i = rules_version.size(); i < text.size() && text[i] != ']'; ++i) {
    const bool escaped = text[i] == '%';
    rules += escaped ? static_cast<char>(std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16)) : text[i];
    i += escaped ? 2 : 0;
  }
  return rules;
}

void Dialect::create_schema(const std::string& schema) {
  database_.execute("CREATE SCHEMA " + quote(new_name(schema)));
}

std::string Dialect::name_list(const std::vector<std::string>& names) const {
  std::vector<std::string> quoted;
  for (const std::string& name : names) quoted.push_back(quote(new_name(name)));
  return fmt::format("({})", fmt::join(quoted, ", "));
}

std::string Dialect::column_list(const Table& table, const Columns& columns) const {
  std::vector<std::string> names;
  for (const std::size_t column : columns) names.push_back(table.columns[column].name);
  return name_list(names);
}

Columns Dialect::primary_key(const Table& table) const {
  const auto suits = [&table](std::size_t i) {
    const Column& column = table.columns[i];
    return !column.nullable && column.equality == Equality::plain && column.type.length < 256;
  };
  const bool has_key = !table.unique_keys.empty() && table.unique_keys.front().columns == table.primary_index;
  return has_key && std::ranges::all_of(table.primary_index, suits) ? table.primary_index : Columns{};
}

std::string Dialect::identity(const Column& column) const {
  return fmt::format(" GENERATED BY DEFAULT AS IDENTITY (START WITH {} INCREMENT BY {})", column.identity_start,
                     column.identity_step);
}

std::string Dialect::column_definition(const Table& table, const Column& column) const {
  std::string sql = fmt::format("{} {}", quote(column.name), stored_type(table, column));
  // mload supplies defaults itself; these are for other tools.
  if (column.defaults_to_now && column.type.is_datetime()) {
    sql += column.type.kind == Kind::date   ? " DEFAULT CURRENT_DATE"
           : column.type.kind == Kind::time ? " DEFAULT CURRENT_TIME"
                                            : " DEFAULT CURRENT_TIMESTAMP";
  } else if (column.default_value && !column.defaults_to_now && column.default_value->constant.is_present()) {
    sql += " DEFAULT " + literal(column.default_value->constant, column.type);
  }
  if (!column.nullable) sql += " NOT NULL";
  return column.generated == Generated::no ? sql : sql + identity(column);
}

std::string Dialect::create_statement(const Table& table, const std::string& body) const {
  return fmt::format("CREATE {}TABLE {} ({})", table.is_temporary ? "TEMPORARY " : "", table.sql, body);
}

void Dialect::create_table(Table& table) {
  table.sql = new_table_name(table.name);
  std::vector<std::string> parts;
  for (Column& column : table.columns) {
    column.name = new_name(column.name);
    parts.push_back(column_definition(table, column));
  }
  const Columns declared_key = primary_key(table);
  if (!declared_key.empty()) parts.push_back(primary_key_phrase() + " " + column_list(table, declared_key));
  for (const ForeignKey& foreign : table.foreign_keys) {
    parts.push_back(fmt::format("FOREIGN KEY {} REFERENCES {} {}", column_list(table, foreign.columns),
                                foreign.parent.empty() ? table.sql : foreign.parent,
                                name_list(foreign.parent_columns)));
  }
  database_.execute(create_statement(table, fmt::format("{}", fmt::join(parts, ", "))));
  if (!declared_key.empty()) {
    table.index_names[""] = declared_key;
    table.unique_keys.front().is_native = true;
  }
  match_indexes_to_rules(table);
  finish_table(table);
}

void Dialect::create_index(Table& table, const Columns& columns, bool unique, const std::string& name) {
  std::vector<std::string> keys;
  for (const std::size_t column : columns) keys.push_back(key_of_column(table.columns[column], ""));
  database_.execute(fmt::format("CREATE {}INDEX {} ON {} ({})", unique ? "UNIQUE " : "", quote(name), table.sql,
                                fmt::join(keys, ", ")));
}

void Dialect::drop_index(const Table& /*table*/, const std::string& name) {
  database_.execute("DROP INDEX " + quote(name));
}

void Dialect::match_indexes_to_rules(Table& table) {
  std::map<std::string, Columns> spare = table.index_names;
  for (const Columns& columns : table.indexes) {
    const bool unique = std::ranges::count(table.unique_keys, columns, &UniqueKey::columns) > 0;
    std::string subject = unique ? "unique" : "";
    bool folded = false;
    for (const std::size_t column : columns) {
      subject += "," + to_upper(key_of_column({.name = table.columns[column].name,
                                               .type = table.columns[column].type,
                                               .equality = table.columns[column].equality},
                                              ""));
      folded |= table.columns[column].equality == Equality::folded;
    }
    const std::string stem = std::string(own_index_prefix) + Fingerprint::of(subject).substr(0, 8);
    if (std::erase_if(spare, [&stem](const auto& index) { return index.first.starts_with(stem); }) > 0) continue;
    const auto is_native = [&columns](const auto& index) { return index.second == columns; };
    const bool served = !folded && std::ranges::any_of(table.index_names, is_native) &&
                        (!unique || std::ranges::find(table.unique_keys, columns, &UniqueKey::columns)->is_native);
    if (!served) create_index(table, columns, unique, stem + "_" + random_suffix());
  }
  for (const auto& [name, columns] : spare) {
    if (name.starts_with(own_index_prefix)) drop_index(table, name);
  }
}

void Dialect::add_column(const Table& table, const Column& column) {
  database_.execute(fmt::format("ALTER TABLE {} ADD {}", table.sql, column_definition(table, column)));
}

void Dialect::change_type(const Table& table, const Column& column) {
  database_.execute(fmt::format("ALTER TABLE {} ALTER COLUMN {} SET DATA TYPE {}", table.sql, quote(column.name),
                                column_type(column.type)));
}

void Dialect::drop_column(const Table& table, const Column& column) {
  database_.execute(fmt::format("ALTER TABLE {} DROP COLUMN {}", table.sql, quote(column.name)));
}

void Dialect::rename_column(const Table& table, const Column& column, const std::string& name) {
  database_.execute(
      fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", table.sql, quote(column.name), quote(new_name(name))));
}

void Dialect::create_view(const TableName& name, const std::vector<std::string>& columns, const std::string& query,
                          const std::string& /*rules*/) {
  database_.execute(fmt::format("CREATE VIEW {} {} AS {}", new_table_name(name), name_list(columns), query));
}

void Dialect::rename(const Table& table, const TableName& to) {
  database_.execute(fmt::format("ALTER TABLE {} RENAME TO {}", table.sql, new_table_name(to)));
}

void Dialect::drop(const Table& table) {
  database_.execute((table.is_view ? "DROP VIEW " : "DROP TABLE ") + table.sql);
}

std::string Dialect::sample(const Table& table) {
  std::vector<const Column*> columns;
  for (const Column& column : table.columns) columns.push_back(&column);
  std::string text;
  const auto add_row = [&](const std::string& sql, const std::vector<Type>& types) {
    database_.query(sql, types, [&](std::span<const Value> row) {
      for (std::size_t i = 0; i < row.size(); ++i)
        text += (row[i].is_present() ? to_canonical(row[i], types[i]) : "") + ",";
      return false;
    });
  };
  add_row("SELECT count(*) FROM " + table.sql, {Type::of(Kind::bigint)});
  add_row(fmt::format("SELECT {} FROM {}{}", select_list(*this, columns, ""), table.sql, first_row_only()),
          types_of(columns));
  return Fingerprint::of(text);
}

bool Dialect::is_empty(const Table& table) {
  bool empty = true;
  const std::vector types{Type::of(Kind::integer)};
  database_.query(fmt::format("SELECT 1 FROM {}{}{}", table.sql, first_row_only(), for_update()), types,
                  [&empty](std::span<const Value>) { return empty = false; });
  return empty;
}

}  // namespace mload
