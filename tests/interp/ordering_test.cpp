// The promise that a task's result is that of applying its records one at a time, whatever path the engine takes.

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "support/load_model.hpp"
#include "support/scratch.hpp"

namespace mload::test {
namespace {

struct Shape {
  std::string name;
  std::string definition;
  TableRules rules;
  bool is_native = false;  // in the database's own SQL. Its key is never NULL
  bool has_text_key = false;
  bool has_trigger = false;
  bool refuses_null_key = false;
  std::string citus_call = "create_distributed_table('t', 'k')";  // for a native table, if Citus allows any
};

const std::string columns = "k INTEGER, a INTEGER, b SMALLINT";
const std::string required = "k INTEGER NOT NULL, a INTEGER, b SMALLINT";
const std::string keyed = "CREATE TABLE t (k INTEGER PRIMARY KEY, a INTEGER, b SMALLINT";
const std::vector<Shape> shapes{
    {"unique", "CREATE SET TABLE t (" + columns + ") UNIQUE PRIMARY INDEX (k)", {.set = true, .unique_k = true}},
    {"set", "CREATE SET TABLE t (" + columns + ") PRIMARY INDEX (k)", {.set = true}},
    {"multiset", "CREATE MULTISET TABLE t (" + columns + ") PRIMARY INDEX (k)", {}},
    {"heap", "CREATE MULTISET TABLE t (" + columns + ") NO PRIMARY INDEX", {}},
    {"checked",
     "CREATE SET TABLE t (" + columns + ", CHECK (a < 6)) UNIQUE PRIMARY INDEX (k)",
     {.set = true, .unique_k = true, .a_below_6 = true}},
    {"two_keys",
     "CREATE SET TABLE t (" + columns + ") UNIQUE PRIMARY INDEX (k) UNIQUE INDEX (b)",
     {.set = true, .unique_k = true, .unique_b = true}},
    {.name = "text_key",
     .definition = "CREATE SET TABLE t (k VARCHAR(9), a INTEGER, b SMALLINT) UNIQUE PRIMARY INDEX (k)",
     .rules = {.set = true, .unique_k = true},
     .has_text_key = true},
    {.name = "required_key",
     .definition = "CREATE SET TABLE t (" + required + ") UNIQUE PRIMARY INDEX (k)",
     .rules = {.set = true, .unique_k = true},
     .refuses_null_key = true},
    {.name = "required_index",
     .definition = "CREATE SET TABLE t (" + required + ") PRIMARY INDEX (k)",
     .rules = {.set = true},
     .refuses_null_key = true},
    {.name = "native_heap",
     .definition = "CREATE TABLE t (" + columns + ")",
     .is_native = true,
     .citus_call = "create_reference_table('t')"},
    {"native_check", keyed + ", CHECK (a < 6))", {.unique_k = true, .a_below_6 = true}, true},
    {.name = "native_two_keys",
     .definition = keyed + ", UNIQUE (b))",
     .rules = {.unique_k = true, .unique_b = true, .nulls_differ = true},
     .is_native = true,
     .citus_call = "create_reference_table('t')"},
    {"foreign_key", keyed + ", FOREIGN KEY (a) REFERENCES parent (id))", {.unique_k = true, .a_below_6 = true}, true},
    {.name = "own_parent",
     .definition = keyed + ", FOREIGN KEY (a) REFERENCES t (k))",
     .rules = {.unique_k = true, .a_names_a_k = true},
     .is_native = true,
     .citus_call = "create_reference_table('t')"},
    {.name = "trigger",
     .definition = keyed + ")",
     .rules = {.unique_k = true},
     .is_native = true,
     .has_trigger = true,
     .citus_call = ""},
};

const std::string insert_sql = "INSERT INTO t VALUES (:k, :a, :b);";
const std::string assign_sql = "UPDATE t SET b = :b WHERE k = :k;";
const std::map<Action, std::string> sql_of{
    {Action::insert, insert_sql},
    {Action::assign, assign_sql},
    {Action::increase, "UPDATE t SET a = a + 1, b = b * 100 WHERE k = :k;"},
    {Action::conditional, "UPDATE t SET a = :a WHERE k = :k AND a < :a;"},
    {Action::rekey, "UPDATE t SET k = :a WHERE k = :k;"},
    {Action::erase, "DELETE FROM t WHERE k = :k;"},
    {Action::upsert, assign_sql + insert_sql},
};

std::string text_of(Cell cell, const std::string& null) { return cell ? std::to_string(*cell) : null; }

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  boost::split(lines, text, boost::is_any_of("\n"));
  lines.pop_back();
  return lines;
}

class Trial {
 public:
  Trial(Scratch& scratch, const Shape& shape, unsigned seed)
      : scratch_(scratch), shape_(shape), random_(seed), labels_(make_labels(seed)), model_(shape.rules, labels_) {}

  // The first load meets an empty table, and the second does not.
  void run() {
    create();
    for (int load = 0; load < 2 && !testing::Test::HasFailure(); ++load) load_and_compare();
    scratch_.sql("DROP TABLE t;");
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  Cell cell(int limit) { return below(12) == 0 ? Cell() : below(limit); }

  std::vector<ModelLabel> make_labels(unsigned seed) {
    using enum Action;
    std::vector<std::vector<Action>> bodies{{insert}};
    if (seed % 4 > 0) bodies.insert(bodies.end(), {{upsert}, {assign}, {erase}});
    if (seed % 4 > 1) bodies.insert(bodies.end(), {{increase}, {conditional}, {erase, insert}, {insert, increase}});
    if (seed % 4 > 2 && !shape_.is_native && !shape_.has_text_key) bodies.push_back({rekey});
    std::vector<ModelLabel> labels;
    for (const auto& body : bodies) labels.push_back({body, below(2) == 0, below(2) == 0});
    return labels;
  }

  void create() {
    if (!shape_.is_native) return scratch_.sql(shape_.definition + ";");
    scratch_.database().execute(shape_.definition);
    if (is_citus() && !shape_.citus_call.empty()) scratch_.database().execute("SELECT " + shape_.citus_call);
    if (shape_.has_trigger) scratch_.add_idle_trigger("t");
  }

  std::string script() const {
    std::string labels;
    std::string applies;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const ModelLabel& label = labels_[i];
      labels += fmt::format(".DML LABEL l{} {} DUPLICATE ROWS {} MISSING {} ROWS;\n", i,
                            label.mark_duplicates ? "MARK" : "IGNORE",
                            label.statements.front() == Action::upsert ? "DO INSERT FOR"
                            : label.mark_missing                       ? "MARK"
                                                                       : "IGNORE",
                            label.statements.front() == Action::upsert ? "UPDATE" : "");
      for (const Action action : label.statements) labels += sql_of.at(action) + "\n";
      applies += fmt::format(" APPLY l{0} WHERE op = '{0}'", i);
    }
    return fmt::format(R"(.LOGTABLE job_log; DROP TABLE et_t; DROP TABLE uv_t; .BEGIN IMPORT MLOAD TABLES t;
      .LAYOUT rec; .FIELD op * VARCHAR(9); .FIELD k * VARCHAR(9); .FIELD a * VARCHAR(9); .FIELD b * VARCHAR(9);
      {} .IMPORT INFILE in.txt FORMAT VARTEXT '|' LAYOUT rec {}; .END MLOAD;
      .SYSTEM 'echo &SYSINSCNT &SYSUPDCNT &SYSDELCNT &SYSETCNT &SYSUVCNT > counters'; .LOGOFF;)",
                       labels, applies);
  }

  // A text key comes in either case, with or without a blank after it.
  std::string spell(Cell key) {
    if (!key || !shape_.has_text_key) return text_of(key, "");
    return fmt::format("{}{}{}", below(2) == 0 ? "k" : "K", *key, below(2) == 0 ? " " : "");
  }

  std::vector<ModelRecord> write_records() {
    std::vector<ModelRecord> records(120);
    std::string file;
    const int keys = 4 + below(30);
    for (ModelRecord& record : records) {
      record = {static_cast<std::size_t>(below(static_cast<int>(labels_.size()))),
                {shape_.is_native || shape_.refuses_null_key ? below(keys) : cell(keys),
                 shape_.refuses_null_key ? below(8) : cell(8), cell(shape_.rules.unique_b ? 30 : 4)},
                below(15) == 0};
      // Databases disagree on deleting a row that is its own parent.
      if (shape_.rules.a_names_a_k && record.values.a <= record.values.k) record.values.a = {};
    }
    // Input that begins in key order is applied while the rest is read.
    std::stable_sort(records.begin(), records.begin() + std::ptrdiff_t{below(3)} * 60,
                     [](const ModelRecord& a, const ModelRecord& b) { return a.values.k < b.values.k; });
    for (const ModelRecord& record : records) {
      file += fmt::format("{}|{}|{}|{}\n", record.label, spell(record.values.k), text_of(record.values.a, ""),
                          record.bad_b ? "x" : text_of(record.values.b, ""));
    }
    scratch_.write("in.txt", file);
    return records;
  }

  std::vector<std::string> errors(const std::string& table) {
    return scratch_.has_table(table) ? lines_of(scratch_.query("SELECT SourceSeq, SMTSeq FROM " + table))
                                     : std::vector<std::string>();
  }

  void load_and_compare() {
    model_.load(write_records());
    const Result result = scratch_.job(script(), below(3) == 0 ? "" : "--memory 16K");
    SCOPED_TRACE(script() + "\n" + scratch_.read("in.txt"));
    ASSERT_EQ(result.status, 0) << result.output;
    scratch_.disconnect();

    std::vector<std::string> rows;
    for (const auto& [k, a, b] : model_.rows)
      rows.push_back(fmt::format("{}|{}|{}", text_of(k, "NULL"), text_of(a, "NULL"), text_of(b, "NULL")));
    const std::string stored = scratch_.query("SELECT * FROM t");
    using testing::UnorderedElementsAreArray;
    EXPECT_THAT(lines_of(boost::erase_all_copy(boost::ierase_all_copy(stored, "k"), " ")),
                UnorderedElementsAreArray(rows));
    const LoadModel::Outcome& expected = model_.outcome;
    EXPECT_THAT(errors("et_t"), UnorderedElementsAreArray(expected.acquisition_errors));
    EXPECT_THAT(errors("uv_t"), UnorderedElementsAreArray(expected.application_errors));
    EXPECT_EQ(scratch_.read("counters"),
              fmt::format("{} {} {} {} {}\n", expected.inserts, expected.updates, expected.deletes,
                          expected.acquisition_errors.size(), expected.application_errors.size()));
  }

  Scratch& scratch_;
  const Shape& shape_;
  std::mt19937 random_;
  std::vector<ModelLabel> labels_;
  LoadModel model_;
};

using Ordering = testing::TestWithParam<std::tuple<std::string, std::size_t>>;

TEST_P(Ordering, EqualsOneRecordAtATime) {
  const auto& [backend, shape] = GetParam();
  Scratch scratch(backend);
  scratch.database().execute("CREATE TABLE parent (id INTEGER PRIMARY KEY)");
  if (is_citus()) scratch.database().execute("SELECT create_reference_table('parent')");
  scratch.database().execute("INSERT INTO parent VALUES (0), (1), (2), (3), (4), (5)");
  for (unsigned seed = 0; seed < rounds(4) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Trial(scratch, shapes[shape], seed + 4 * static_cast<unsigned>(shape)).run();
  }
}

INSTANTIATE_TEST_SUITE_P(, Ordering,
                         testing::Combine(testing::ValuesIn(backends()), testing::Range(std::size_t{0}, shapes.size())),
                         [](const auto& named) {
                           return shapes[std::get<1>(named.param)].name + "_" + std::get<0>(named.param);
                         });

}  // namespace
}  // namespace mload::test
