#include "runtime/db/postgres/postgres_catalog.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "runtime/db/dialect.hpp"
#include "runtime/db/postgres/postgres_dialect.hpp"
#include "runtime/db/type_names.hpp"
#include "runtime/value/calendar.hpp"

namespace mload {
namespace {

// A domain is followed down to its base type, and brings its default and NOT NULL along.
constexpr std::string_view columns_query = R"(
WITH RECURSIVE c AS (
  SELECT attnum, attname, atttypid AS type, atttypmod AS mod, attnotnull AS required, atthasdef AS defaulted,
         attidentity, attgenerated, attcollation, false AS domain
  FROM pg_attribute WHERE attrelid = {0} AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT attnum, attname, t.typbasetype, greatest(mod, t.typtypmod), required OR t.typnotnull,
         defaulted OR t.typdefault IS NOT NULL, attidentity, attgenerated, attcollation, true
  FROM c JOIN pg_type t ON t.oid = c.type AND t.typtype = 'd')
SELECT attname::text, type::text, format_type(type, mod), required::text, defaulted::text, attidentity::text,
       attgenerated::text, domain::text,
       coalesce((SELECT collisdeterministic FROM pg_collation WHERE oid = attcollation), true)::text, format_type(type, -1),
       (attidentity <> '' OR EXISTS (SELECT FROM pg_attrdef WHERE adrelid = {0} AND adnum = attnum
          AND pg_get_expr(adbin, adrelid) ~ '^(nextval|gen_random_uuid|uuid_generate_v[14]|uuidv[47])[(]'))::text,
       mod::text, t.typtype::text
FROM c JOIN pg_type t ON t.oid = c.type AND t.typtype <> 'd' ORDER BY attnum)";

// One row for each key column. A partition's own unique indexes count too, but not as keys of the whole.
constexpr std::string_view indexes_query = R"(
SELECT x.relname::text,
       CASE WHEN indpred IS NULL AND NOT indisexclusion AND indrelid = {0} AND indisvalid
             AND (NOT indisunique OR indcollation[k] = a.attcollation) THEN a.attname::text END,
       (indisunique OR indisexclusion)::int::text, indisprimary::int::text, (to_jsonb(i) ->> 'indnullsnotdistinct')
FROM pg_index i JOIN pg_class x ON x.oid = indexrelid CROSS JOIN generate_series(0, indnkeyatts - 1) k
     LEFT JOIN pg_attribute a ON a.attrelid = indrelid AND a.attnum = indkey[k]
WHERE indrelid = {0} OR (indisunique AND NOT x.relispartition AND indrelid IN (SELECT relid FROM pg_partition_tree({0})))
ORDER BY x.relname, indexrelid, k)";

constexpr std::string_view constraints_query = R"(
WITH family AS (SELECT {0}::oid AS id UNION SELECT inhrelid FROM pg_inherits WHERE inhparent = {0}
                UNION SELECT relid FROM pg_partition_tree({0}))
SELECT fact, '', '', '', '', '' FROM (
  SELECT 'check' FROM pg_constraint WHERE conrelid IN (TABLE family) AND contype = 'c' AND conname <> 'mload_rules'
  UNION SELECT 'check' WHERE current_setting('server_encoding') <> 'UTF8'
  UNION SELECT 'referenced' FROM pg_constraint WHERE confrelid IN (TABLE family)
  UNION SELECT CASE tgtype & 4 WHEN 0 THEN 'trigger' ELSE 'insert trigger' END FROM pg_trigger
        WHERE tgrelid IN (TABLE family) AND NOT tgisinternal AND tgenabled <> 'D'
  UNION SELECT 'rule' FROM pg_rewrite WHERE ev_class = {0} AND rulename <> '_RETURN'
  UNION SELECT 'policy' FROM pg_class WHERE oid = {0} AND relrowsecurity
  UNION SELECT 'children' FROM pg_class WHERE oid = {0} AND (relhassubclass OR relkind = 'p')) facts (fact)
UNION SELECT 'references', confrelid::text || pg_get_constraintdef(k.oid), own.attname::text, n.nspname::text,
             c.relname::text, other.attname::text
FROM pg_constraint k JOIN pg_class c ON c.oid = confrelid JOIN pg_namespace n ON n.oid = c.relnamespace
     JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = ANY (conkey)
     JOIN pg_attribute other ON other.attrelid = confrelid AND other.attnum = confkey[array_position(conkey, own.attnum)]
WHERE conrelid IN (TABLE family))";

Type numeric_type(const TypeName& name) {
  const int precision = name.number(0, 0);
  const int scale = name.number(1, 0);
  if (precision == 0) return Type::number();
  // Beyond 38 digits, the database tests the range.
  return Type::decimal(std::min(precision, max_precision), std::clamp(scale, 0, std::min(precision, max_precision)));
}

Type read_type(unsigned type, const TypeName& name) {
  const auto string = [&name](Kind kind) {
    const bool padded = kind == Kind::character;
    return Type{.kind = padded && name.numbers.empty() ? Kind::varchar : kind,
                .length = name.number(0, unlimited_length),
                .case_specific = true,
                .pad_specific = !padded};
  };
  switch (type) {
    case oid::int2: return Type::of(Kind::smallint);
    case oid::int4: return Type::of(Kind::integer);
    case oid::int8: return Type::of(Kind::bigint);
    case oid::numeric: return numeric_type(name);
    case oid::float4:
    case oid::float8: return Type::of(Kind::floating);
    case oid::bpchar: return string(Kind::character);
    case oid::text:
    case oid::varchar: return string(Kind::varchar);
    case oid::bytea: return Type::text(Kind::varbyte, unlimited_length);
    case oid::date: return Type::of(Kind::date);
    case oid::time:
    case oid::timetz: return Type::clock(Kind::time, name.number(0, max_second_digits), type == oid::timetz);
    case oid::timestamp:
    case oid::timestamptz:
      return Type::clock(Kind::timestamp, name.number(0, max_second_digits), type == oid::timestamptz);
    default: return {.kind = Kind::opaque, .length = unlimited_length, .case_specific = true, .pad_specific = true};
  }
}

// A quoted name may have braces.
std::string as_pattern(const std::string& name) {
  return boost::replace_all_copy(boost::replace_all_copy(name, "{", "{{"), "}", "}}");
}

void read_columns(Database& database, const std::string& relation, Table& table) {
  for (const auto& row : database.ask(fmt::format(columns_query, relation), 13)) {
    const auto native_type = static_cast<unsigned>(std::stoul(row[1]));
    Column column{.name = row[0],
                  .type = read_type(native_type, TypeName(row[2])),
                  .nullable = row[3] != "true",
                  .has_database_default = row[4] == "true" || table.is_view,
                  .draws_fresh_values = row[10] == "true",
                  .declared = row[2],
                  .cast_type = row[9],
                  .native_type = native_type};
    // Only its fields say whether 7 is days or seconds, and a cast applies them too late.
    if (column.cast_type == "interval" && row[11] != "-1")
      column.reader = "interval_in({}::text::cstring, 0, " + row[11] + ")";
    column.type.is_flag = column.cast_type == "boolean";
    column.is_enumerated = row[12] == "e";
    if (column.type.kind == Kind::opaque && !column.is_enumerated)
      column.adapter = "CAST({} AS " + as_pattern(column.cast_type) + ")";
    if (!row[5].empty()) column.generated = row[5] == "a" ? Generated::always : Generated::by_default;
    if (!row[6].empty()) column.generated = Generated::computed;
    const bool inexact = column.type.kind == Kind::opaque || native_type == oid::float4;
    if (inexact || row[8] != "true") column.equality = Equality::unknown;
    column.keeps_letters = row[2] == "uuid" || (row[2] == "citext" && row[8] == "true");
    table.has_row_checks |= inexact || row[7] == "true";
    table.columns.push_back(std::move(column));
  }
}

void read_indexes(Database& database, const std::string& relation, Table& table) {
  const auto rows = database.ask(fmt::format(indexes_query, relation), 5);
  table.add_indexes(rows);
  for (const auto& row : rows) table.has_cross_checks |= row[4] == "true";
}

}  // namespace

void read_postgres_table(Database& database, const std::string& relation, Table& table) {
  read_columns(database, relation, table);
  read_indexes(database, relation, table);
  bool has_children = false;
  for (const auto& row : database.ask(fmt::format(constraints_query, relation), 6)) {
    const std::string& fact = row[0];
    const Dialect& dialect = database.dialect();
    if (fact == "references")
      table.add_reference(row[1], row[2], dialect.quote(row[3]) + "." + dialect.quote(row[4]), row[5]);
    has_children |= fact == "children";
    table.is_referenced |= fact == "referenced";
    table.has_insert_triggers |= fact == "insert trigger" || fact == "rule";
    table.has_triggers |= fact == "trigger" || table.has_insert_triggers;
    table.has_row_checks |= fact == "check" || fact == "policy" || fact == "children";
    table.takes_bulk_copy &= fact != "rule" && fact != "policy";  // COPY would skip the one and fail on the other
  }
  // A row's address is the quickest way back to it, unless a trigger or a cascade may move the row meanwhile.
  const bool rows_may_move = table.has_triggers || table.is_referenced || has_children;
  if (table.is_view) return table.locate_by_value();
  if (rows_may_move && table.locate_by_key()) return;
  const auto address = [](const char* name, const char* type) {
    return Column{.name = name, .type = Type::varchar(), .cast_type = type};
  };
  table.locator = {address("ctid", "tid")};
  if (has_children) table.locator.push_back(address("tableoid", "oid"));
}

}  // namespace mload
