// Two targets with several keys each and a foreign key between them load in bulk as they do one statement at a time.
// A trigger forces the slow way, which ordering_test.cpp checks against a model.

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <array>
#include <random>

#include "runtime/db/dialect.hpp"
#include "support/scratch.hpp"

namespace mload::test {
namespace {

constexpr std::array labels{"; INSERT INTO parent VALUES (:k, :a, :b);",
                            "; INSERT INTO child (k, a, b) VALUES (:k, :a, :b);",
                            "DO INSERT FOR MISSING UPDATE ROWS; UPDATE parent SET b = b + :b WHERE k = :k; INSERT INTO "
                            "parent VALUES (:k, :a, :b);",
                            "DO INSERT FOR MISSING UPDATE ROWS; UPDATE child SET b = :b WHERE a = :a; INSERT INTO "
                            "child (k, a, b) VALUES (:k, :a, :b);",
                            "; DELETE FROM child WHERE a = :a;",
                            "; UPDATE child SET k = :k WHERE a = :a;",
                            "; UPDATE parent SET a = :a WHERE k = :k;",
                            "; DELETE FROM parent WHERE k = :k;",
                            "; DELETE FROM child WHERE a = :a; INSERT INTO child (k, a, b) VALUES (:k, :a, :b);"};

class LinkedTables : public BackendTest {
 protected:
  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }

  // With `spelt_keys`, only the database knows which keys are equal.
  void create(bool spelt_keys, std::string_view on_delete, bool unique_children) {
    const Product product = scratch_.database().dialect().product();
    const char* const spelt = product == Product::sqlite    ? "VARCHAR(40) COLLATE NOCASE"
                              : product == Product::mariadb ? "VARCHAR(40)"
                                                            : "uuid";
    const char* const key = spelt_keys ? spelt : "INTEGER";
    const char* const serial = product == Product::sqlite ? "INTEGER" : "SERIAL";
    scratch_.database().execute(
        fmt::format("CREATE TABLE parent (k {} NOT NULL PRIMARY KEY, a INTEGER UNIQUE, b INTEGER)", key));
    scratch_.database().execute(
        fmt::format("CREATE TABLE child (id {} PRIMARY KEY, k {}, a INTEGER {}, b INTEGER, FOREIGN KEY (k) REFERENCES "
                    "parent (k) ON DELETE {})",
                    serial, key, unique_children ? "UNIQUE" : "", on_delete));
  }

  std::string spell(unsigned key) {
    const std::string text = fmt::format("abcdef00-0000-0000-0000-{:012}", key);
    if (below(40) == 0) return "\u00E1" + text.substr(1);  // no uuid, and on MariaDB an a
    return below(3) == 0 ? boost::to_upper_copy(text) : text;
  }

  void write_job(bool spelt_keys, unsigned kinds) {
    std::string script = R"(.LOGTABLE job_log; .BEGIN IMPORT MLOAD TABLES parent, child; .LAYOUT rec;
      .FIELD op * VARCHAR(9); .FIELD k * VARCHAR(40); .FIELD a * VARCHAR(9); .FIELD b * VARCHAR(9);)";
    std::string applies;
    for (unsigned i = 0; i < kinds; ++i) {
      script += fmt::format("\n.DML LABEL l{} {}", i, labels.at(i));
      applies += fmt::format(" APPLY l{0} WHERE op = '{0}'", i);
    }
    scratch_.write("job.mload",
                   script + "\n.IMPORT INFILE in.txt FORMAT VARTEXT LAYOUT rec" + applies + "; .END MLOAD;");
    std::string records;
    const unsigned keys = 10 + below(50);
    for (int i = 0; i < 250; ++i) {
      const unsigned kind = below(kinds);
      const std::string key = spelt_keys ? spell(below(keys)) : std::to_string(below(keys));
      records += fmt::format("{}|{}|{}|{}\n", kind, key, below(15) == 0 ? "" : std::to_string(below(80)), i);
    }
    scratch_.write("in.txt", records);
  }

  // Loads the tables, and drops them. A refused row may use up a number, so only the order of those is kept.
  std::string load(const std::string& options) {
    const Result result =
        scratch_.shell("mload " + options + " job.mload 2>&1 | grep -E '^ *(Inserts|Updates|Deletes):'");
    EXPECT_EQ(result.status, 0) << result.output;
    scratch_.disconnect();
    std::string state = result.output + scratch_.query("SELECT * FROM parent ORDER BY b, a, k");
    for (const auto& row : scratch_.database().ask("SELECT k, a, b FROM child ORDER BY id", 3))
      state += boost::join(row, "|") + "\n";
    for (const std::string table : {"uv_parent", "uv_child"}) {
      if (!scratch_.has_table(table)) continue;
      state += scratch_.query("SELECT SourceSeq, SMTSeq, DBCErrorCode, a, b FROM " + table + " ORDER BY 1, 2, 3, 4, 5");
      scratch_.sql("DROP TABLE " + table + ";");
    }
    scratch_.sql("DROP TABLE child; DROP TABLE parent;");
    return state;
  }

  Scratch scratch_{GetParam()};
  std::mt19937 random_{1};
};

TEST_P(LinkedTables, LoadInBulkAsOneStatementAtATime) {
  constexpr std::array actions{"RESTRICT", "CASCADE", "SET NULL"};
  for (unsigned round = 0; round < rounds(8) && !HasFailure(); ++round) {
    const bool spelt_keys = round % 2 == 1;
    const char* const on_delete = actions.at(round % actions.size());
    const bool unique_children = below(2) == 0;
    write_job(spelt_keys, labels.size() - round % 8);
    SCOPED_TRACE(scratch_.read("job.mload") + "\n" + scratch_.read("in.txt"));

    create(spelt_keys, on_delete, unique_children);
    scratch_.add_idle_trigger("parent");
    scratch_.add_idle_trigger("child");
    const std::string expected = load("");
    create(spelt_keys, on_delete, unique_children);
    EXPECT_EQ(load(below(3) == 0 ? "--memory 256K" : ""), expected) << "round " << round;
  }
}

ON_EVERY_BACKEND(LinkedTables);

}  // namespace
}  // namespace mload::test
