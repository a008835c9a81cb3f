#include "runtime/db/odbc/mariadb_catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "runtime/db/dialect.hpp"
#include "runtime/db/type_names.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::string_view key_suffix = "$key";

// A condition on the catalogue's columns for a schema and a table.
using Where = std::function<std::string(std::string_view, std::string_view)>;

Type integer_type(const TypeName& name) {
  static const std::map<std::string, Kind> kinds{{"tinyint", Kind::byteint},
                                                 {"smallint", Kind::smallint},
                                                 {"mediumint", Kind::integer},
                                                 {"int", Kind::integer},
                                                 {"bigint", Kind::bigint}};
  const auto found = kinds.find(name.words.substr(0, name.words.find(' ')));
  if (found == kinds.end()) return {};
  if (!name.has("unsigned")) return Type::of(found->second);
  return found->second == Kind::bigint ? Type::decimal(20, 0) : Type::of(Kind::bigint);
}

Type read_type(const TypeName& name, const std::string& collation) {
  const std::string base = name.words.substr(0, name.words.find(' '));
  if (const Type integer = integer_type(name); integer.is_integer() || integer.is_exact()) return integer;
  if (base == "bit") return Type::of(Kind::bigint);
  if (base == "decimal") {
    return name.number(0, 10) > max_precision && name.number(1, 0) >= 30
               ? Type::number()
               : Type::decimal(std::min(name.number(0, 10), max_precision), name.number(1, 0));
  }
  if (base == "double" || base == "float") return Type::of(Kind::floating);
  if (base == "date") return Type::of(Kind::date);
  if (base == "time") return Type::clock(Kind::time, name.number(0, 0));
  if (base == "datetime" || base == "timestamp")
    return Type::clock(Kind::timestamp, name.number(0, 0), base == "timestamp");
  if (base.ends_with("binary") || base.ends_with("blob")) {
    return Type::text(base == "binary" ? Kind::byte : Kind::varbyte, name.number(0, unlimited_length));
  }
  const bool known = base.ends_with("char") || base.ends_with("text");
  return {.kind = !known           ? Kind::opaque
                  : base == "char" ? Kind::character
                                   : Kind::varchar,
          .length = known ? name.number(0, unlimited_length) : unlimited_length,
          .case_specific = !collation.ends_with("_ci"),
          .pad_specific = collation.find("nopad") != std::string::npos};
}

// Some languages' collations equate two ASCII letters, such as I and J.
bool keeps_letters(std::string_view collation) {
  constexpr std::array names{"_general_ci",     "_general_nopad_ci", "_unicode_ci",
                             "_unicode_520_ci", "_uca1400_ai_ci",    "latin1_swedish_ci"};
  return std::ranges::any_of(names, [collation](std::string_view name) { return collation.ends_with(name); });
}

void read_columns(Database& database, Table& table, const std::string& where) {
  for (const auto& row : database.ask(
           "SELECT column_name, column_type, collation_name, is_nullable, coalesce(column_default, 'NULL'), extra "
           "FROM information_schema.columns WHERE " +
               where + " ORDER BY ordinal_position",
           6)) {
    if (row[0].ends_with(key_suffix) && row[5].find("INVISIBLE") != std::string::npos) {
      const auto base =
          std::ranges::find_if(table.columns, [&](const Column& c) { return key_column_name(c.name) == row[0]; });
      if (base != table.columns.end()) base->key_column = row[0];
      continue;
    }
    if (row[0] == row_number_column && row[5].find("INVISIBLE") != std::string::npos) {
      table.locator = {{.name = row[0], .type = Type::of(Kind::bigint), .nullable = false}};
      continue;
    }
    const TypeName name(row[1]);
    Column column{.name = row[0],
                  .type = read_type(name, row[2]),
                  .nullable = row[3] == "YES",
                  .has_database_default = row[4] != "NULL" || table.is_view,
                  .declared = row[1]};
    column.draws_fresh_values = row[5].find("auto_increment") != std::string::npos;
    if (column.draws_fresh_values) column.generated = Generated::by_default;
    if (row[5].find("GENERATED") != std::string::npos) column.generated = Generated::computed;
    const bool inexact = column.type.kind == Kind::opaque || name.has("float");
    if (inexact || (!row[2].empty() && !row[2].ends_with("_bin"))) column.equality = Equality::unknown;
    if (!row[2].empty() && !row[2].ends_with("_bin"))
      column.adapter = fmt::format("CONVERT({{}} USING {}) COLLATE {}", row[2].substr(0, row[2].find('_')), row[2]);
    column.keeps_letters = column.type.kind == Kind::opaque ? name.words == "uuid" : keeps_letters(row[2]);
    table.has_row_checks |= inexact || name.has("unsigned") || name.has("medium") || name.words == "bit" ||
                            name.has("timestamp") || (!row[2].empty() && !row[2].starts_with("utf8mb4"));
    table.columns.push_back(std::move(column));
  }
}

// An index on part of a column is no key of the whole column, and one that is IGNORED serves no lookup.
void read_indexes(Database& database, Table& table, const std::string& where) {
  table.add_indexes(database.ask(
      "SELECT index_name, IF((sub_part IS NULL OR non_unique) /*M!100600 AND ignored = 'NO' */, column_name, ''), "
      "IF(non_unique, '0', '1'), IF(index_name = 'PRIMARY', '1', '0') FROM information_schema.statistics WHERE " +
          where + fmt::format(" AND column_name <> '{}' ORDER BY index_name, seq_in_index", row_number_column),
      4));
}

void read_foreign_keys(Database& database, Table& table, const std::string& where) {
  const Dialect& dialect = database.dialect();
  for (const auto& row :
       database.ask("SELECT constraint_name, column_name, referenced_table_schema, referenced_table_name, "
                    "referenced_column_name "
                    "FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND " +
                        where,
                    5)) {
    table.add_reference(row[0], row[1], dialect.quote(row[2]) + "." + dialect.quote(row[3]), row[4]);
  }
}

void read_constraints(Database& database, Table& table, const Where& where) {
  const std::string sql = fmt::format(
      "SELECT IF(constraint_name = 'mload_rules', 'rules', 'check'), check_clause FROM "
      "information_schema.check_constraints WHERE {0} "
      "UNION ALL SELECT 'referenced', '' FROM information_schema.referential_constraints WHERE {1} "
      "UNION ALL SELECT 'trigger', event_manipulation FROM information_schema.triggers WHERE {2} "
      "UNION ALL SELECT 'rules', view_definition FROM information_schema.views WHERE {3} "
      "UNION ALL SELECT 'check', '' FROM information_schema.partitions WHERE {3} AND partition_name IS NOT NULL",
      where("constraint_schema", "table_name"), where("unique_constraint_schema", "referenced_table_name"),
      where("event_object_schema", "event_object_table"), where("table_schema", "table_name"));
  for (const auto& row : database.ask(sql, 2)) {
    if (row[0] == "rules") table.rules = Dialect::decode_rules(row[1]);
    table.is_referenced |= row[0] == "referenced";
    table.has_triggers |= row[0] == "trigger";
    table.has_insert_triggers |= row[0] == "trigger" && row[1] == "INSERT";
    table.has_row_checks |= row[0] == "check";
  }
}

void refuse_view_of_untransactional(Database& database, Table& table, const std::string& where) {
  const auto rows = database.ask(
      fmt::format("SELECT t.table_name FROM (SELECT view_definition FROM information_schema.views WHERE {}) v, "
                  "information_schema.tables t "
                  "JOIN information_schema.engines e ON e.engine = t.engine WHERE e.savepoints <> 'YES' "
                  "AND locate(concat('`', t.table_schema, '`.`', t.table_name, '`'), v.view_definition)",
                  where),
      1);
  if (!rows.empty()) table.not_atomic = fmt::format("it shows {}, whose engine has no transactions", rows[0][0]);
}

}  // namespace

std::string key_column_name(const std::string& name) {
  return std::string(first_characters(name, 60)) + std::string(key_suffix);
}

void read_mariadb_table(Database& database, const std::string& schema, const std::string& name, Table& table) {
  const auto where = [&](std::string_view schema_column, std::string_view table_column) {
    return fmt::format("{} = {} AND {} = {} AND BINARY {} = {}", schema_column, Dialect::string_literal(schema),
                       table_column, Dialect::string_literal(name), table_column, Dialect::string_literal(name));
  };
  read_constraints(database, table, where);
  read_columns(database, table, where("table_schema", "table_name"));
  read_indexes(database, table, where("table_schema", "table_name"));
  read_foreign_keys(database, table, where("table_schema", "table_name"));
  if (table.is_view) refuse_view_of_untransactional(database, table, where("table_schema", "table_name"));
  if (table.locator.empty() && !table.locate_by_key()) table.locate_by_value();
}

}  // namespace mload
