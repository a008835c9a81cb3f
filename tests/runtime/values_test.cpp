// Conversions, FORMATs, operators and functions, each against the result that Teradata defines.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "runtime/value/conversion.hpp"
#include "support/evaluation.hpp"

namespace mload::test {
namespace {

struct Assignment {
  std::string value, column, stored;
};

void expect_stored(const std::vector<Assignment>& table, const Settings& settings = {}) {
  for (const auto& [value, column, stored] : table) {
    ExpressionBinder binder(settings);
    const Type type = bind_text("CAST(NULL AS " + column + ")", binder)->type;
    EXPECT_EQ(shown(assign(bind_text(value, binder), type, settings)), stored) << value << " into " << column;
  }
}

void expect_values(const std::vector<std::pair<std::string, std::string>>& table) {
  for (const auto& [expression, value] : table) EXPECT_EQ(value_of(expression), value) << expression;
}

TEST(Assignment, TextToNumber) {
  expect_stored({{"'  17 '", "INTEGER", "17"},
                 {"'+0017'", "INTEGER", "17"},
                 {"'   '", "INTEGER", "0"},
                 {"''", "INTEGER", "0"},
                 {"'64-'", "INTEGER", "-64"},
                 {"'-  64'", "INTEGER", "-64"},
                 {"'555-0100'", "INTEGER", "5550100"},
                 {"'$7,250.5'", "DECIMAL(8,2)", "7250.50"},
                 {"'8.99'", "INTEGER", "8"},
                 {"'-8.99'", "INTEGER", "-8"},
                 {"'2.5e2'", "FLOAT", "250"},
                 {"'2.5E 02'", "FLOAT", "250"},
                 {"'E5'", "FLOAT", "0"},
                 {"'4321'", "DECIMAL(4,2) FORMAT '99V99'", "43.21"},
                 {"'128'", "BYTEINT", "#2616"},
                 {"'12:30'", "INTEGER", "1230"},
                 {"'1/2'", "INTEGER", "12"},
                 {"'9%'", "INTEGER", "9"},
                 {"'-'", "INTEGER", "0"},
                 {"'.'", "INTEGER", "0"}});
  for (const std::string bad : {"$$5", "12-.5", "1 2", "7x", "2E.1", "(5)", "?", "NULL", "1.2.3", "5\r"})
    expect_stored({{"'" + bad + "'", "INTEGER", "#2620"}, {"'" + bad + "'", "DECIMAL(9,2)", "#2620"}});
}

// Teradata would store 15.0.
TEST(Assignment, DecimalCommaIsRefused) { expect_stored({{"'1,5'", "DECIMAL(4,1)", "#2620"}}); }

TEST(Assignment, NumberToNumber) {
  expect_stored({{"1.125", "DECIMAL(4,2)", "1.12"},
                 {"1.135", "DECIMAL(4,2)", "1.14"},
                 {"1.12501", "DECIMAL(4,2)", "1.13"},
                 {"-1.125", "DECIMAL(4,2)", "-1.12"},
                 {"99.994", "DECIMAL(4,2)", "99.99"},
                 {"99.995", "DECIMAL(4,2)", "#2616"},
                 {"7.5", "DECIMAL(2,0)", "8"},
                 {"7.5", "INTEGER", "7"},
                 {"1.125", "NUMBER(4,2)", "1.13"}});
  expect_stored({{"1.125", "DECIMAL(4,2)", "1.13"}}, {.rounding = Rounding::half_away});
}

TEST(Assignment, ToDate) {
  expect_stored({{"'2031-07-04'", "DATE", "2031-07-04"},
                 {"' 2031.07.04'", "DATE", "2031-07-04"},
                 {"'31/07/04'", "DATE", "1931-07-04"},
                 {"'00/02/29'", "DATE", "#2665"},
                 {"'20310704'", "DATE", "#2665"},
                 {"'20310704'", "DATE FORMAT 'YYYYMMDD'", "2031-07-04"},
                 {"'2031-07-04'", "DATE FORMAT 'YYYYMMDD'", "#2665"},
                 {"'04-JUL-2031'", "DATE FORMAT 'DD-MMM-YYYY'", "2031-07-04"},
                 {"'2024061'", "DATE FORMAT 'YYYYDDD'", "2024-03-01"},
                 {"'2031-04-31'", "DATE", "#2665"},
                 {"'0000-00-00'", "DATE", "#2665"},
                 {"'7/4/2031'", "DATE FORMAT 'MM/DD/YYYY'", "#2665"},
                 {"' '", "DATE", "#2665"},
                 {"1310704", "DATE", "2031-07-04"},
                 {"310704", "DATE", "1931-07-04"},
                 {"20310704", "DATE", "3931-07-04"},
                 {"1311304", "DATE", "#2665"},
                 {"DATE '2031-07-04'", "INTEGER", "1310704"},
                 {"TIMESTAMP '2031-07-04 09:08:07'", "DATE", "2031-07-04"}});
  expect_stored({{"'31/07/04'", "DATE", "2031-07-04"}}, {.century_break = 50});
}

TEST(Assignment, ToTimestamp) {
  expect_stored({{"'2031-07-04 09:08:07.5'", "TIMESTAMP(2)", "2031-07-04 09:08:07.50"},
                 {"'2031-07-04 09:08:07+02:00'", "TIMESTAMP(2)", "2031-07-04 07:08:07.00"},
                 {"'2031-07-04 09:08:07.123'", "TIMESTAMP(2)", "#6760"},
                 {"'2031-07-04 09:08'", "TIMESTAMP(2)", "#6760"},
                 {"DATE '2031-07-04'", "TIMESTAMP(0)", "2031-07-04 00:00:00"}});
}

// A CHAR column is stored without its padding.
TEST(Assignment, ToText) {
  expect_stored({{"'granite'", "CHAR(4)", "gran"},
                 {"'ox' (CHAR(5))", "VARCHAR(9)", "ox"},
                 {"'ox   '", "VARCHAR(9)", "ox   "},
                 {"42 (INTEGER)", "VARCHAR(20)", "         42"},
                 {"42 (INTEGER)", "CHAR(5)", ""},
                 {"(-42) (SMALLINT)", "CHAR(6)", "   -42"},
                 {"-(42 (INTEGER))", "VARCHAR(20)", "        -42"},
                 {"CAST(42 AS CHAR(5))", "CHAR(5)", "42"},
                 {"0.5 (DECIMAL(5,2))", "VARCHAR(9)", "    .50"},
                 {"42 (DECIMAL(3,0))", "VARCHAR(9)", "  42."},
                 {"DATE '2031-07-04'", "CHAR(10)", "31/07/04"}});
}

TEST(Format, WritesMoments) {
  for (const auto& [picture, text] :
       std::vector<std::pair<std::string, std::string>>{{"E3,BM3BDD", "Fri, Jul 04"},
                                                        {"YYDDD", "31185"},
                                                        {"HH:MIBT", "03:06 PM"},
                                                        {"YYYYMMDDHHMISS", "20310704150607"},
                                                        {"DD.MM.YYYY", "04.07.2031"}}) {
    EXPECT_EQ(value_of("TIMESTAMP '2031-07-04 15:06:07' (FORMAT '" + picture + "') (VARCHAR(40))"), text);
  }
}

TEST(Format, WritesNumbers) {
  const std::vector<std::array<std::string, 3>> table{{"73", "9(5)", "00073"},
                                                      {"73", "ZZ,ZZ9", "    73"},
                                                      {"0", "ZZZ", "   "},
                                                      {"4200.5", "$$$,$$9.99", " $4,200.50"},
                                                      {"-6.5", "ZZ9.99-", "  6.50-"},
                                                      {"-6.5", "999V99", "00650"},
                                                      {"-61", "999S", "06J"},
                                                      {"93005", "99:99:99", "09:30:05"}};
  for (const auto& [number, picture, text] : table)
    EXPECT_EQ(value_of(fmt::format("({}) (FORMAT '{}') (VARCHAR(40))", number, picture)), text) << picture;
}

TEST(Expressions, Compare) {
  for (const std::string holds : {"'Oak' = 'OAK  '", "'' = ' '", "'007' = 7", "' ' = 0", "DATE '2031-07-04' = 1310704"})
    expect_values({{"CASE WHEN " + holds + " THEN 1 ELSE 0 END", "1"}});
  for (const std::string fails : {"' a' = 'a'", "'007' = '7'", "'Oak' (CS) = 'OAK'", "'oak ' LIKE 'oak'"})
    expect_values({{"CASE WHEN " + fails + " THEN 1 ELSE 0 END", "0"}});
  expect_values({{"CASE WHEN 'x' = 7 THEN 1 END", "#2620"}});
}

TEST(Expressions, Calculate) {
  expect_values({{"-3**2", "9"},
                 {"2**3**2", "64"},
                 {"9/2", "4"},
                 {"-9/2", "-4"},
                 {"-9 MOD 4", "-1"},
                 {"2.0/3", "0.7"},
                 {"1.00/8", "0.12"},
                 {"1.0/3*3", "0.9"},
                 {"'4'+'5'", "9"},
                 {"'n'||7", "n   7"},
                 {"'n'||NULL", "NULL"},
                 {"1/0", "#2618"},
                 {"99999999999999999999999999999999999.998 + 0.001", "99999999999999999999999999999999999.999"},
                 {"DATE '2031-03-01' - DATE '2031-02-01'", "28"},
                 {"DATE '2031-01-31' + INTERVAL '1' MONTH", "#2665"}});
}

TEST(Expressions, CallFunctions) {
  expect_values({{"TRIM(42)", "42"},
                 {"TRIM(0.50)", ".50"},
                 {"TRIM(LEADING '0' FROM '00700')", "700"},
                 {"SUBSTR('maple',0,3)", "ma"},
                 {"SUBSTR('maple',-1,3)", "m"},
                 {"SUBSTR('maple',9)", ""},
                 {"SUBSTR(2031 (INTEGER),1,4)", "    "},
                 {"INDEX('maple','PL')", "3"},
                 {"POSITION('' IN 'maple')", "1"},
                 {"CHAR_LENGTH('ox ')", "3"},
                 {"ZEROIFNULL(NULL)", "0"},
                 {"NULLIFZERO(0)", "NULL"},
                 {"NULLIF('  ','')", "NULL"},
                 {"OREPLACE('aAa','a')", "A"},
                 {"OTRANSLATE('a-b/c','-/','_')", "a_bc"},
                 {"STRTOK('a,,b',',',2)", "b"},
                 {"STRTOK('a,,b',',',3)", "NULL"},
                 {"TO_NUMBER('x')", "NULL"},
                 {"TO_DATE('04-JUL-2031','DD-MON-YYYY')", "2031-07-04"},
                 {"ADD_MONTHS(DATE '2031-01-31',1)", "2031-02-28"},
                 {"ADD_MONTHS(DATE '2031-02-28',1)", "2031-03-28"},
                 {"EXTRACT(MONTH FROM DATE '2031-07-04')", "7"},
                 {"UPPER('é')", "É"},
                 {"LPAD('7',3,'0')", "007"},
                 {"RPAD('abc',2)", "ab"},
                 {"ABS(-2.50)", "2.50"},
                 {"REGEXP_SUBSTR('a12b','[0-9]+')", "12"},
                 {"REGEXP_REPLACE('a12b','[0-9]','#')", "a##b"},
                 {"REGEXP_INSTR('a12b','b')", "4"},
                 {"REGEXP_SIMILAR('a1','[a-z][0-9]')", "1"}});
}

}  // namespace
}  // namespace mload::test
