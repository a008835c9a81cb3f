#include "runtime/db/postgres/citus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "runtime/db/dialect.hpp"

namespace mload {
namespace {

using namespace std::chrono_literals;

// Citus's recovery runs once a minute by default.
constexpr auto longest_recovery = 3min;

constexpr std::string_view placement_query = R"(
SELECT CASE WHEN partkey IS NOT NULL THEN column_to_column_name(logicalrelid, partkey) END,
       (SELECT count(*) = count(DISTINCT shardid) FROM pg_dist_shard s JOIN pg_dist_placement USING (shardid)
        WHERE s.logicalrelid = p.logicalrelid)::text,
       (SELECT count(*) FROM pg_dist_shard s WHERE s.logicalrelid = p.logicalrelid AND partmethod = 'h')::text,
       (SELECT count(*) FROM pg_dist_node WHERE isactive AND shouldhaveshards)::text
FROM pg_dist_partition p WHERE logicalrelid = {}::oid)";

// Another job's commit is prepared only for a moment.
constexpr const char* undecided_query = R"(
SELECT nodename || ':' || nodeport, success::text FROM run_command_on_workers($$
  SELECT count(*) FROM pg_prepared_xacts WHERE gid LIKE 'citus%' AND owner = current_user AND database = current_database()$$)
WHERE result <> '0' ORDER BY success)";

// Citus refuses NULL there, hashes text with its case and blanks, and needs the column in every unique index.
bool can_distribute_by(const Table& table, std::size_t index) {
  const Column& column = table.columns[index];
  return !column.nullable && column.equality == Equality::plain &&
         std::ranges::all_of(table.unique_keys, [index](const UniqueKey& key) { return includes(key.columns, index); });
}

}  // namespace

Citus::Citus(Database& database) : database_(database) {
  database_.execute("SET citus.propagate_set_commands = 'local'");
  database_.execute("SET citus.local_table_join_policy = 'never'");  // it loses row addresses; gathering does not
  database_.execute("SET citus.max_intermediate_result_size = -1");
}

void Citus::describe(const std::string& relation, Table& table) {
  const auto rows = database_.ask(fmt::format(placement_query, relation), 4);
  if (rows.empty()) return;
  if (!std::exchange(uses_workers_, true) && !database_.is_rehearsing()) await_workers();
  table.distribution_column = table.find(rows[0][0]);
  if (table.distribution_column) table.columns[*table.distribution_column].nullable = false;

  // Two for each worker keep them all busy.
  const std::size_t shards_at_once = 2 * std::max<std::size_t>(std::stoul(rows[0][3]), 2);
  if (std::stoul(rows[0][2]) >= 2 * shards_at_once) table.shards_at_once = shards_at_once;

  if (table.locator.front().name != "ctid") return;
  const std::vector<Column> address = std::exchange(table.locator, {});
  if (table.locate_by_key()) return;
  // A row's address means something only in its own shard, and only if that has one copy.
  if (!table.distribution_column || address.size() > 1 || rows[0][1] != "true") return table.locate_by_value();
  table.locator = {address.front(), table.columns[*table.distribution_column]};
}

void Citus::distribute(const Table& table) const {
  const auto column =
      std::ranges::find_if(table.primary_index, [&table](std::size_t i) { return can_distribute_by(table, i); });
  const bool has_identity =
      std::ranges::any_of(table.columns, [](const Column& c) { return c.generated != Generated::no; });
  if (column == table.primary_index.end() || table.is_temporary || has_identity || !table.foreign_keys.empty()) return;
  database_.execute(
      fmt::format("SELECT create_distributed_table({}, {}) WHERE EXISTS (SELECT FROM pg_dist_node WHERE isactive AND "
                  "shouldhaveshards)",
                  Dialect::string_literal(table.sql), Dialect::string_literal(table.columns[*column].name)));
}

void Citus::await_workers() const {
  constexpr auto pause = 100ms;
  for (auto waited = 0ms; uses_workers_; waited += pause) {
    const auto workers = database_.ask(undecided_query, 2);
    if (workers.empty()) return;
    const bool is_down = workers[0][1] == "false";
    if (is_down || waited > longest_recovery) {
      throw DatabaseError(Fault::database_failure,
                          fmt::format("the Citus worker {} {}", workers[0][0],
                                      is_down ? "cannot be reached" : "has a transaction that is still only prepared"),
                          is_down ? "" : "have an administrator run SELECT recover_prepared_transactions()");
    }
    if (waited == 1s) database_.patience().on_wait();
    std::this_thread::sleep_for(pause);
  }
}

// Citus joins shards in place only by their distribution columns. Anything else can be done with gathered tables.
void Citus::run_statement(const std::function<void()>& work) {
  gathers_ = false;
  try {
    return work();
  } catch (const DatabaseError& error) {
    if (error.fault() != Fault::unplannable) throw;
  }
  gathers_ = true;
  work();
  gathers_ = false;
}

std::string Citus::as_source(const Table& table) const {
  return gathers_ && !table.is_temporary ? fmt::format("(SELECT * FROM {} OFFSET 0)", table.sql) : table.sql;
}

}  // namespace mload
