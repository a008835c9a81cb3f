// However a run ends, running the job again leaves what one clean run leaves.

#include <fmt/format.h>

#include <chrono>
#include <random>

#include "support/scratch.hpp"

namespace mload::test {
namespace {

// No step of it is idempotent.
constexpr std::string_view job = R"(.LOGTABLE job_log;
INSERT INTO audit VALUES ('begun');
.BEGIN IMPORT MLOAD TABLES totals, journal;
.LAYOUT rec; .FIELD id * VARCHAR(9); .FIELD n * VARCHAR(9);
.DML LABEL summing DO INSERT FOR ROWS;
UPDATE totals SET n = n + :n WHERE id = :id;
INSERT INTO totals VALUES (:id, :n);
.DML LABEL noting;
INSERT INTO journal VALUES (:id, :n);
.IMPORT INFILE in.txt FORMAT VARTEXT LAYOUT rec APPLY summing APPLY noting;
.END MLOAD;
RENAME TABLE et_journal TO kept;
UPDATE totals SET n = n * 2;
INSERT INTO audit VALUES ('done &SYSINSCNT &SYSUPDCNT &SYSETCNT &SYSUVCNT');
.LOGOFF;
)";

class Recovery : public BackendTest {
 protected:
  void prepare(int records) {
    std::string lines = "x|1\n";
    for (int i = 0; i < records; ++i) lines += fmt::format("{}|{}\n", i % (records - 2), i);
    scratch_.write("in.txt", lines);
    scratch_.write("job.mload", job);
    scratch_.sql(R"(CREATE MULTISET TABLE audit (note VARCHAR(60));
                    CREATE TABLE totals (id INTEGER NOT NULL, n INTEGER) UNIQUE PRIMARY INDEX (id);
                    CREATE TABLE journal (id INTEGER NOT NULL, n INTEGER) UNIQUE PRIMARY INDEX (id);)");
    const auto start = std::chrono::steady_clock::now();
    const Result result = run();
    clean_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    ASSERT_EQ(result.status, 0) << result.output;
    clean_ = take_tables();
  }

  Result run(const std::string& prefix = {}) {
    scratch_.disconnect();
    return scratch_.shell(prefix + " mload job.mload");
  }

  // A run that dies after it has dropped its log table has done everything, and the next would be a new job.
  // The server may still be working on its last statement, and holds its claim until then.
  bool is_finished() {
    scratch_.shell("while mload status --format csv | grep -q ,running,; do sleep 0.01; done");
    return scratch_.query("SELECT COUNT(*) FROM audit") == "2\n" && !scratch_.has_table("job_log");
  }

  void finish_and_compare(const Result& broken) {
    SCOPED_TRACE(broken.output);
    if (broken.status != 0 && !is_finished()) {
      const Result result = run();
      ASSERT_EQ(result.status, 0) << result.output;
    }
    EXPECT_EQ(take_tables(), clean_);
  }

  std::string take_tables() {
    std::string rows;
    for (const std::string table : {"audit", "totals", "journal"}) {
      rows += scratch_.query("SELECT * FROM " + table + " ORDER BY 1");
      scratch_.sql("DELETE " + table + ";");
    }
    for (const std::string table : {"et_totals", "uv_totals", "et_journal", "uv_journal", "kept", "job_log"}) {
      if (!scratch_.has_table(table)) continue;
      rows.append(table).append(scratch_.query(fmt::format("SELECT * FROM {} ORDER BY 1, 2, 3, 4, 5", table)));
      scratch_.sql("DROP TABLE " + table + ";");
    }
    return rows;
  }

  // Every call when MLOAD_TEST_EFFORT is 5 or more, and otherwise a sample.
  void spoil_calls(std::string_view kind) {
    prepare(6);
    unsigned call = 1;
    for (; !HasFailure(); call += (4 + rounds(1)) / rounds(1)) {
      std::filesystem::remove(scratch_.directory() / "injected");
      const Result result = run(
          fmt::format("FAULT_KIND={} FAULT_CALL={} LD_PRELOAD={}/tests/libinjector.so", kind, call, MLOAD_BINARY_DIR));
      SCOPED_TRACE(fmt::format("call {}, to {}", call, scratch_.read("injected")));
      finish_and_compare(result);
      if (scratch_.read("injected").empty()) break;
    }
    EXPECT_GT(call, 30) << "the injector saw too few calls";
  }

  Scratch scratch_{GetParam()};
  std::string clean_;
  double clean_seconds_ = 0;
};
ON_EVERY_BACKEND(Recovery);

TEST_P(Recovery, AfterAFailedCall) { spoil_calls("fail"); }

TEST_P(Recovery, AfterALostReply) { spoil_calls("lose"); }

TEST_P(Recovery, AfterDyingAtACall) { spoil_calls("kill"); }

TEST_P(Recovery, AfterKillsAtRandomMoments) {
  prepare(2000);
  std::mt19937 random(6);
  std::uniform_real_distribution<double> moment(0.001, clean_seconds_);
  for (unsigned kills = 0; kills < rounds(10) && !HasFailure();) {
    Result result;
    for (int again = 0; again < 3 && (again == 0 || (result.status != 0 && !is_finished())); ++again) {
      result = run(fmt::format("timeout -s KILL {:.4f}", moment(random)));
      kills += result.status == 137 ? 1 : 0;
    }
    finish_and_compare(result);
  }
}

using ServerRestart = Recovery;
INSTANTIATE_TEST_SUITE_P(, ServerRestart, testing::Values("postgresql", "odbc_postgresql"),
                         [](const auto& named) { return named.param; });

TEST_P(ServerRestart, InTheMiddleOfATask) {
  prepare(6);
  scratch_.disconnect();
  // The job has connected by the time it opens its input.
  const Result result = scratch_.shell(R"(mv in.txt real.txt; mkfifo in.txt
    mload job.mload & { "$MLOAD_TEST_SERVERS/restart-postgresql" >/dev/null 3>&-; cat real.txt >&3; } 3>in.txt
    wait $!; status=$?; mv real.txt in.txt; exit $status)");
  EXPECT_EQ(result.status, 12);
  EXPECT_NE(result.output.find("has not changed its targets"), std::string::npos) << result.output;
  finish_and_compare(result);
}

}  // namespace
}  // namespace mload::test
