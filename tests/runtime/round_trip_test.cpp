// What is written with a picture or an encoding reads back as itself.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "support/evaluation.hpp"
#include "support/scratch.hpp"

namespace mload::test {
namespace {

void expect_round_trip(const std::string& value, const std::string& type, const std::string& picture) {
  const std::string written = value_of(fmt::format("({}) ({}) (FORMAT '{}') (VARCHAR(80))", value, type, picture));
  EXPECT_EQ(value_of(fmt::format("'{}' ({}, FORMAT '{}')", written, type, picture)),
            value_of(fmt::format("({}) ({})", value, type)))
      << picture << " wrote " << written;
}

TEST(RoundTrip, NumberPictures) {
  std::mt19937 random(1);
  for (unsigned i = 0; i < rounds(200); ++i) {
    const auto whole = random() % (1U << random() % 23);
    const std::string number = fmt::format("{}{}.{:02}", i % 2 == 0 ? "-" : "", whole, random() % 100);
    for (const char* picture :
         {"-(8)9.99", "9(7)V99S", "Z(6)9.99-", "+9(7).99", "-$$,$$$,$$9.99", "G-(I)9D9(F)", "--(I).9(F)"})
      expect_round_trip(number, "DECIMAL(9,2)", picture);
  }
}

TEST(RoundTrip, TimePictures) {
  std::mt19937 random(2);
  for (unsigned i = 0; i < rounds(200); ++i) {
    const std::string day = value_of(fmt::format("DATE '0001-01-01' + {}", random() % 3'652'000));
    for (const char* picture : {"YYYYMMDD", "DD-MMM-YYYY", "YYYYDDD", "E4,BM4BDD,BY4", "MM/DD/YYYY"})
      expect_round_trip("DATE '" + day + "'", "DATE", picture);
    const auto second = random() % 86400;
    const std::string moment = fmt::format("TIMESTAMP '{} {:02}:{:02}:{:02}.{:03}'", day, second / 3600,
                                           second / 60 % 60, second % 60, random() % 1000);
    for (const char* picture : {"YYYYMMDDHHMISSDS(3)", "DD.MM.YYYYBHH:MI:SS.S(F)BT"})
      expect_round_trip(moment, "TIMESTAMP(3)", picture);
  }
}

std::string integer_bytes(std::int64_t number, int width, bool big_endian) {
  std::string bytes;
  for (int i = 0; i < width; ++i)
    bytes += static_cast<char>(number >> std::min(8 * (big_endian ? width - 1 - i : i), 63));
  return bytes;
}

std::string packed_bytes(std::int64_t number, int digits) {
  const std::string hex = fmt::format("{:0{}}{}", std::abs(number), digits | 1, number < 0 ? 'D' : 'C');
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  return bytes;
}

const std::string job_start = ".LOGTABLE job_log; DELETE t; .BEGIN IMPORT MLOAD TABLES t; .LAYOUT rec;";
const std::string job_end = ".DML LABEL a; INSERT INTO t.*; .IMPORT INFILE in.bin {} LAYOUT rec APPLY a; .END MLOAD;";

using Encodings = BackendTest;
ON_EVERY_BACKEND(Encodings);

TEST_P(Encodings, BinaryNumbers) {
  Scratch scratch(GetParam());
  scratch.sql("CREATE TABLE t (id INTEGER, s SMALLINT, b BIGINT, d DECIMAL(9,0), w DECIMAL(18,0), x DECIMAL(38,0));");
  std::mt19937_64 random(3);
  for (const bool mainframe : {false, true}) {
    std::string file;
    std::string expected;
    for (int id = 0; id < 200; ++id) {
      const auto number = static_cast<std::int64_t>(random()) >> id % 60;
      const auto decimal = [&](std::int64_t value, int digits, int width) {
        return mainframe ? packed_bytes(value, digits) : integer_bytes(value, width, false);
      };
      const std::int64_t narrow = number % 1'000'000'000;
      const std::int64_t wide = number % 1'000'000'000'000'000'000;
      file += integer_bytes(id, 4, mainframe) + integer_bytes(number, 2, mainframe) +
              integer_bytes(number, 8, mainframe) + decimal(narrow, 9, 4) + decimal(wide, 18, 8) +
              decimal(number, 38, 16);
      expected += fmt::format("{0}|{1}|{2}|{3}|{4}|{2}\n", id, static_cast<std::int16_t>(number), number, narrow, wide);
    }
    scratch.write("in.bin", file);
    const Result result = scratch.job(
        job_start + ".FIELD id * INTEGER; .FIELD s * SMALLINT; .FIELD b * BIGINT; .FIELD d * DECIMAL(9,0);" +
            ".FIELD w * DECIMAL(18,0); .FIELD x * DECIMAL(38,0);" +
            fmt::format(fmt::runtime(job_end), "FORMAT UNFORMAT"),
        mainframe ? "-c EBCDIC" : "");
    ASSERT_EQ(result.status, 0) << result.output;
    EXPECT_EQ(scratch.query("SELECT * FROM t ORDER BY id"), expected);
  }
}

TEST_P(Encodings, CharacterSets) {
  Scratch scratch(GetParam());
  scratch.sql("CREATE TABLE t (id INTEGER, txt VARCHAR(20) CHARACTER SET UNICODE);");
  std::mt19937 random(4);
  const std::vector<std::vector<std::string>> sets{{"UTF-8", "é", "日", "Ж"},      {"UTF-16LE", "é", "日", "Ċ"},
                                                   {"CP1252", "€", "ß", "œ"},      {"ISO-8859-5", "Ж", "я", "ё"},
                                                   {"SHIFT_JIS", "ポ", "表", "ｱ"}, {"GBK", "中", "亅", "文"},
                                                   {"EUC-KR", "한", "글", "가"}};
  for (const auto& set : sets) {
    std::string lines;
    for (int id = 0; id < 40; ++id) {
      lines += fmt::format("{}|a", id);
      for (auto length = random() % 9; length > 0; --length) lines += set[1 + random() % 3];
      lines += "\n";
    }
    scratch.write("in.txt", lines);
    ASSERT_EQ(scratch.shell("iconv -f UTF-8 -t " + set[0] + " in.txt > in.bin").status, 0);
    const Result result = scratch.job(job_start + ".FIELD id * VARCHAR(60); .FIELD txt * VARCHAR(60);" +
                                          fmt::format(fmt::runtime(job_end), "FORMAT VARTEXT"),
                                      "-i UTF-8 -u UTF-8 -c " + set[0]);
    ASSERT_EQ(result.status, 0) << result.output;
    EXPECT_EQ(scratch.query("SELECT * FROM t ORDER BY id"), lines) << set[0];
  }
}

}  // namespace
}  // namespace mload::test
