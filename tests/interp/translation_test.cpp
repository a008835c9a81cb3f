// Generated expressions mean the same to the evaluator as their translations do to each database.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <random>

#include "runtime/value/conversion.hpp"
#include "runtime/value/text.hpp"
#include "support/evaluation.hpp"
#include "support/scratch.hpp"

namespace mload::test {
namespace {

struct Sample {
  std::string name, type;
  std::vector<std::string> values;
};

const std::vector<Sample> samples{
    {"i", "INTEGER", {"7", "-9", "0", "NULL", "100", "2", "-1", "35"}},
    {"j", "SMALLINT", {"2", "4", "3", "1", "NULL", "-2", "8", "10"}},
    {"d", "DECIMAL(9,2)", {"1.25", "-0.35", "0", "2.50", "1000.01", "NULL", "-7.50", "3.50"}},
    {"s", "VARCHAR(9)", {"'Oak'", "'oak  '", "''", "' a%'", "'é_B'", "'maple'", "NULL", "'z\\'"}},
    {"c", "CHAR(5)", {"'OAK'", "'oak'", "' '", "NULL", "'É'", "'ap'", "'b'", "'Z'"}},
    {"day",
     "DATE",
     {"'2031-01-31'", "'2024-02-29'", "'1999-12-31'", "'2031-07-04'", "'1950-03-01'", "'2000-02-28'", "'2031-01-30'",
      "NULL"}},
};

// A capital after $ stands for another expression: Integer, Number, Text, Date or Boolean. Forms with none come first.
const std::map<char, std::pair<std::size_t, std::vector<std::string>>> forms{
    {'I',
     {4,
      {"i",
       "j",
       "3",
       "(-2)",
       "($I + $I)",
       "($I - $I)",
       "($I * j)",
       "($I / j)",
       "($I MOD j)",
       "ABS($I)",
       "CHAR_LENGTH($T)",
       "INDEX($T, $T)",
       "($D - $D)",
       "EXTRACT(MONTH FROM $D)",
       "ZEROIFNULL($I)",
       "NULLIFZERO($I)",
       "CAST($N AS INTEGER)",
       "CASE WHEN $B THEN $I ELSE $I END",
       "COALESCE($I, $I)",
       "SIGN($N)",
       "INSTR($T, $T)",
       "TD_DAY_OF_WEEK($D)",
       "DECODE($T, $T, $I, $I)"}}},
    {'N',
     {2,
      {"d", "0.5", "($N + $I)", "($N - $N)", "($N * 1.5)", "($N / j)", "($I / 0.3)", "CAST($N AS DECIMAL(15,1))",
       "ABS($N)", "CASE WHEN $B THEN $N ELSE $I END"}}},
    {'T',
     {4,
      {"s", "c", "'a'", "'OAK '", "($T || $T)", "TRIM($T)", "UPPER($T)", "LOWER($T)", "SUBSTR($T, j, 2)", "TRIM($I)",
       "REVERSE($T)", "NVL2($I, $T, $T)", "NULLIF($T, $T)", "CAST($T AS CHAR(4))", "CAST($N AS VARCHAR(30))",
       "OREPLACE($T, 'a', 'xy')", "CASE WHEN $B THEN $T ELSE $T END", "($D (FORMAT 'DD.MM.YYYY') (CHAR(10)))"}}},
    {'D',
     {2,
      {"\"day\"", "DATE '2031-01-31'", "($D + j)", "ADD_MONTHS($D, j)", "COALESCE($D, $D)", "TRUNC($D, 'Q')",
       "($D - INTERVAL '48' MONTH)"}}},
    {'B',
     {2,
      {"s = c", "i < d", "$T = $T", "$T < $T", "$N >= $I", "$D > $D", "$T LIKE '%A%'", "$T LIKE '_ak'",
       "$I IN (0, 2, $I)", "$N BETWEEN $I AND $N", "$T IS NULL", "($B AND $B)", "($B OR $B)", "NOT ($B)"}}},
};

std::string generate(char kind, int depth, std::mt19937& random) {
  const auto& [leaves, choices] = forms.at(kind);
  const std::string& form = choices[random() % (depth == 0 ? leaves : choices.size())];
  std::string text;
  for (std::size_t at = 0; at < form.size(); ++at) {
    text += form[at] == '$' ? generate(form[at + 1], depth - 1, random) : form.substr(at, 1);
    at += form[at] == '$' ? 1 : 0;
  }
  return text;
}

// Binds the columns' names to the values of one row.
class RowBinder : public ExpressionBinder {
 public:
  RowBinder(const Settings& settings, std::size_t row) : ExpressionBinder(settings), row_(row) {}

 private:
  ExprPtr find_name(const ast::Expr& name) override {
    const Sample& sample = *std::ranges::find(samples, name.path.back().text, &Sample::name);
    return test::bind_text(fmt::format("CAST({} AS {})", sample.values[row_], sample.type), *this);
  }

  std::size_t row_;
};

std::string evaluated(const std::string& expression) {
  std::string lines;
  const Settings settings;
  for (std::size_t row = 0; row < samples.front().values.size(); ++row) {
    RowBinder binder(settings, row);
    const ExprPtr expr = test::bind_text(expression, binder);
    const std::string text = shown(expr);
    lines.append(expr->type.kind == Kind::character ? trim_right(text) : text).append("\n");
  }
  return lines;
}

void create_samples(Scratch& scratch) {
  std::string columns;
  for (const Sample& sample : samples) columns += fmt::format(", \"{}\" {}", sample.name, sample.type);
  scratch.sql("CREATE TABLE t (id INTEGER" + columns + ");");
  for (std::size_t row = 0; row < samples.front().values.size(); ++row) {
    std::string values;
    for (const Sample& sample : samples) values += ", " + sample.values[row];
    scratch.sql(fmt::format("INSERT INTO t VALUES ({}{});", row, values));
  }
}

using Translation = BackendTest;
ON_EVERY_BACKEND(Translation);

TEST_P(Translation, AgreesWithTheEvaluator) {
  Scratch scratch(GetParam());
  create_samples(scratch);
  std::mt19937 random(5);
  unsigned compared = 0;
  while (compared < rounds(400)) {
    const std::string expression = generate("INTD"[compared % 4], 3, random);
    const std::string expected = evaluated(expression);
    if (expected.find('#') != std::string::npos) continue;
    ++compared;
    std::string found;
    EXPECT_NO_THROW(found = scratch.query("SELECT " + expression + " FROM t ORDER BY id")) << expression;
    EXPECT_EQ(found, expected) << expression;
  }
}

}  // namespace
}  // namespace mload::test
