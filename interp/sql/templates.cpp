#include "interp/sql/templates.hpp"

#include <algorithm>

namespace mload {
namespace {

struct Template {
  std::string_view primitive;
  std::string_view postgresql;
  std::string_view mariadb;
  std::string_view sqlite;  // only for the views that other tools read
};

// Names in capitals are the evaluator's own functions. The rest are parts, which template_printer.cpp puts together.
// clang-format off
constexpr Template templates[]{
  // ---- Text
  {"||", "({0} || {1})", "concat({0}, {1})", "({0} || {1})"},
  {"TRIM", "btrim({0})", "trim({0})", "trim({0})"},
  {"LTRIM", "ltrim({0})", "ltrim({0})", "ltrim({0})"},
  {"RTRIM", "rtrim({0})", "rtrim({0})", "rtrim({0})"},
  {"TRIM 2", "btrim({0}, {1})", "", "trim({0}, {1})"},
  {"LTRIM 2", "ltrim({0}, {1})", "", "ltrim({0}, {1})"},
  {"RTRIM 2", "rtrim({0}, {1})", "", "rtrim({0}, {1})"},
  {"trim character", "trim({2} {1} FROM {0})", "trim({2} {1} FROM {0})", ""},
  {"SUBSTR 2", "substr({0}, {1})", "substr({0}, greatest({1}, 1))", "substr({0}, max({1}, 1))"},
  {"SUBSTR 3", "substr({0}, {1}, {2})",
   "substr({0}, greatest({1}, 1), ({2} + least({1}, 1) - 1) DIV ({2} >= 0))",
   "substr({0}, max({1}, 1), max({2} + min({1}, 1) - 1, 0))"},
  {"LEFT 2", "left({0}, ({1}) * (({1}) > 0)::int)", "left({0}, {1})", ""},
  {"RIGHT 2", "right({0}, ({1}) * (({1}) > 0)::int)", "right({0}, {1})", ""},
  {"CHAR_LENGTH", "char_length({0})", "char_length({0})", "length({0})"},
  {"OREPLACE 3", "replace({0}, coalesce({1}, ''), coalesce({2}, ''))", "replace({0}, coalesce({1}, ''), coalesce({2}, ''))",
   "replace({0}, coalesce({1}, ''), coalesce({2}, ''))"},
  {"OTRANSLATE 3", "translate({0}, coalesce({1}, ''), coalesce({2}, ''))", "", ""},
  {"REVERSE", "reverse({0})", "reverse({0})", ""},
    {"token", "(array_remove(string_to_array({0}, {1}), ''))[{2}]", "", ""},
    {"left pad", "lpad({0}, {1}, {2})", "lpad({0}, {1}, {2})", ""},
  {"right pad", "rpad({0}, {1}, {2})", "rpad({0}, {1}, {2})", "substr({0} || printf('%.*c', {1}, {2}), 1, {1})"},
  {"left", "left({0}, {1})", "left({0}, {1})", "substr({0}, 1, {1})"},
  {"upper", "(upper({0} COLLATE {1}) COLLATE \"C\")", "upper({0})", "upper({0})"},
  {"lower", "(lower({0} COLLATE {1}) COLLATE \"C\")", "lower({0})", "lower({0})"},
  {"binary text", "({0} COLLATE \"C\")", "(CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin)", "{0}"},
  {"position", "strpos({0}, {1})", "locate({1}, {0})", "instr({0}, {1})"},
  {"like", "({0} LIKE {1} ESCAPE {2})", "({0} LIKE {1} ESCAPE {2})", ""},
  {"no escape", "''", "x'01'", ""},
  {"matches", "({0} ~ {1})", "({0} REGEXP {1})", ""},
  {"replace matches", "regexp_replace({0}, {1}, {2}, 'g')", "regexp_replace({0}, {1}, {2})", ""},
  // The key goes before the text, and is cut off again afterwards.
  {"least by key", "substr(min(({1} || chr(1) || {0}) COLLATE \"C\"){2}, strpos(min(({1} || chr(1) || {0}) COLLATE \"C\"){2}, chr(1)) + 1)",
   "substring_index(min(concat({1}, char(1 USING utf8mb4), {0})){2}, char(1 USING utf8mb4), -1)", "min({0} COLLATE NOCASE){2}"},
  {"greatest by key", "substr(max(({1} || chr(1) || {0}) COLLATE \"C\"){2}, strpos(max(({1} || chr(1) || {0}) COLLATE \"C\"){2}, chr(1)) + 1)",
   "substring_index(max(concat({1}, char(1 USING utf8mb4), {0})){2}, char(1 USING utf8mb4), -1)", "max({0} COLLATE NOCASE){2}"},

  // ---- Numbers
  {"ABS", "abs({0})", "abs({0})", "abs({0})"},
  {"FLOOR", "floor({0})", "floor({0})", ""},
  {"CEILING", "ceil({0})", "ceiling({0})", ""},
  {"NEGATE", "(-{0})", "(-{0})", "(-{0})"},
  {"LEAST 2", "(least({0}, {1}) + 0 * {0} + 0 * {1})", "least({0}, {1})", "min({0}, {1})"},
  {"GREATEST 2", "(greatest({0}, {1}) + 0 * {0} + 0 * {1})", "greatest({0}, {1})", "max({0}, {1})"},
  {"whole quotient", "div({0}, {1})", "({0} DIV {1})", "({0} / {1})"},
  {"quotient", "(round({0}, 90) / {1})", "({0} / {1})", "({0} * 1.0 / {1})"},
  {"remainder", "mod({0}, {1})", "mod({0}, {1})", ""},
  {"exact", "({0})::numeric", "{0}", "{0}"},
  {"real to exact", "({0})::text::numeric", "", ""},
  {"real", "({0})::float8", "CAST({0} AS DOUBLE)", "CAST({0} AS REAL)"},
  {"truncate", "trunc({0}, {1})", "truncate({0}, {1})", ""},
  {"half away", "round({0}, {1})", "round({0}, {1})", "round({0}, {1})"},
  {"half even", "CASE WHEN abs(mod({0} * {2}, 2)) = 0.5 THEN trunc({0}, {1}) ELSE round({0}, {1}) END",
   "CASE WHEN abs(mod({0} * {2}, 2)) = 0.5 THEN truncate({0}, {1}) ELSE round({0}, {1}) END", "round({0}, {1})"},
  // These fail if the number is out of range. MariaDB's multiplies it up to overflow a BIGINT.
  {"integer", "({0})::{1}", "(({0} DIV 1) * {2} DIV {2})", "CAST({0} AS INTEGER)"},
  {"decimal", "({0})::numeric({1}, {2})", "CAST({0} AS DECIMAL({1}, {2}))", "round({0}, {2})"},
  {"truth", "({0})::int", "{0}", "{0}"},
  {"number to text", "({0})::text", "CAST({0} AS CHAR)", ""},
  {"text to number", "({0})::numeric", "CAST(substr(regexp_replace(concat('#', {0}), '^#$', '#0'), 2) AS DECIMAL(65, 27))", ""},

  // ---- Dates and times
  // PostgreSQL's results go to both ends of its own range and back, which fails outside the years 1 to 9999.
    {"add days", "({0} + {1} + 2142110009 - 2143831435 + 1721426)", "({0} + INTERVAL {1} DAY)", "date({0}, {1} || ' days')"},
  {"days between", "({0} - {1})", "datediff({0}, {1})", "CAST(julianday({0}) - julianday({1}) AS INTEGER)"},
  {"add months", "({0} + make_interval(months => {1}) + interval '103830043 days' - interval '105551469 days' + interval '1721426 days')",
     "({0} + INTERVAL {1} MONTH)", ""},
  {"add microseconds", "({0} + interval '{1} microseconds' + interval '103830043 days' - interval '105551469 days' + interval '1721426 days')",
     "({0} + INTERVAL {1} MICROSECOND)", ""},
  {"LAST_DAY", "(date_trunc('month', ({0})::timestamp) + interval '1 month - 1 day')::date", "last_day({0})", ""},
  {"extract", "extract({1} FROM {0})::int", "extract({1} FROM {0})", ""},
  {"date", "({0})::date", "CAST({0} AS DATE)", "date({0})"},
  {"timestamp", "({0})::timestamp", "CAST({0} AS DATETIME(6))", ""},
  {"in UTC", "({0} AT TIME ZONE 'UTC')", "{0}", "{0}"},
  {"write time", "to_char({0}, '{1}')", "date_format({0}, '{2}')", "strftime('{3}', {0})"},
};
// clang-format on

}  // namespace

std::string_view find_template(std::string_view primitive, Product product) {
  const auto* found = std::ranges::find(templates, primitive, &Template::primitive);
  if (found == std::end(templates) || product == Product::standard) return {};
  return product == Product::postgresql ? found->postgresql
         : product == Product::mariadb  ? found->mariadb
                                        : found->sqlite;
}

}  // namespace mload
