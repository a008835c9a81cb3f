#include "runtime/load/application.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "runtime/db/dialect.hpp"
#include "runtime/load/keyed_applier.hpp"
#include "runtime/load/live_store.hpp"
#include "runtime/load/parameters.hpp"
#include "runtime/value/key.hpp"

namespace mload {
namespace {

// Without an index, each batch costs a pass over the table.
constexpr std::size_t unindexed_batch_factor = 16;

// The database's work is the limit, so another thread merges and unpacks the next batch meanwhile.
void for_each_batch(Spool& spool, const LoadPlan& plan, std::size_t most_changes, std::size_t most_bytes,
                    const std::function<void(Batch&)>& apply) {
  SpoolReader reader = spool.read();
  const auto first_block = static_cast<std::size_t>(std::min<std::uint64_t>(most_bytes, spool.size() * 2));
  std::array batches{Batch(first_block), Batch(first_block)};
  const auto fill = [&](std::size_t which) { return batches.at(which).fill(reader, plan, most_changes, most_bytes); };
  bool more = fill(0);
  for (std::size_t current = 0;; current = 1 - current) {
    std::future<bool> next = more ? std::async(std::launch::async, fill, 1 - current) : std::future<bool>();
    if (!batches.at(current).changes().empty()) apply(batches.at(current));
    if (!more) return;
    more = next.get();
  }
}

}  // namespace

void lock_targets(Database& database, const LoadPlan& plan) {
  std::vector<const Table*> tables;
  for (const Target& target : plan.targets) tables.push_back(&target.table);
  // One order for all jobs, so that two cannot each hold what the other wants.
  std::ranges::sort(tables, {}, &Table::sql);
  database.dialect().lock(tables);
}

void apply_changes(Database& database, const LoadPlan& plan, Acquisition& acquired, const Resources& resources,
                   const std::function<void(double)>& progressed) {
  Ledger ledger(database, plan, acquired.outcome(), resources);
  double total = 0;
  double done = 0;
  for (std::size_t i = 0; i < acquired.streams().size(); ++i) total += static_cast<double>(acquired.changes(i).size());

  for (std::size_t i = 0; i < acquired.streams().size(); ++i) {
    const Stream& stream = acquired.streams()[i];
    if (acquired.changes(i).size() == 0) continue;
    LiveStore live(database, plan, ledger, resources);
    Player player(plan, live, ledger);
    std::optional<KeyedApplier> keyed;
    if (stream.method != Stream::Method::in_order) keyed.emplace(database, plan, stream, ledger, resources);
    const bool scans = keyed && !plan.targets[stream.targets.front()].table.has_index_on(stream.key);
    for_each_batch(acquired.changes(i), plan, resources.batch_rows * (scans ? unindexed_batch_factor : 1),
                   resources.batch_memory(), [&](Batch& batch) {
                     if (keyed) {
                       keyed->apply(batch.changes());
                     } else {
                       for (const Change& change : batch.changes()) player.play(change);
                       live.flush();
                       ledger.settle();
                     }
                     done += static_cast<double>(batch.spooled_bytes());
                     progressed(done / total);
                   });
  }
  ledger.flush();
}

Outcome apply_once(Database& database, const LoadPlan& plan, Row fields, const Resources& resources) {
  Outcome outcome{.targets = {TargetCounts{}}};
  Frame frame{.inputs = fields};
  std::vector<Value> parameters;
  for (const Statement& statement : plan.statements)
    require_parameters(statement, plan.targets.front().table, frame, parameters);
  Ledger ledger(database, plan, outcome, resources);
  LiveStore live(database, plan, ledger, resources);
  Player(plan, live, ledger).play({.statement = plan.statements.data(), .record = 1, .parameters = parameters});
  live.flush();
  ledger.flush();
  return outcome;
}

Outcome apply_to_rows(Database& database, const LoadPlan& plan, const RowProducer& produce,
                      const Resources& resources) {
  const Statement& statement = plan.statements.front();
  const Table& table = plan.targets.front().table;
  Sorter sorter(resources.spool_memory() / 2);
  std::string key;
  produce([&](std::span<const Value> row) {
    key.clear();
    for (std::size_t i = 0; i < table.locator.size(); ++i)
      append_key(key, row[table.columns.size() + i], table.locator[i].type);
    sorter.add(key, row);
  });

  Outcome outcome{.targets = {TargetCounts{}}};
  Ledger ledger(database, plan, outcome, resources);
  LiveStore live(database, plan, ledger, resources);
  Player player(plan, live, ledger);
  SpoolReader reader = sorter.read();
  std::vector<Value> row;
  key.clear();
  while (const Entry* entry = reader.next()) {
    const bool repeats = !table.located_by_value && entry->key == key;
    if (repeats && statement.verb == Verb::update) throw as_error({&statement, 1, Fault::several_sources}, table);
    if (repeats) continue;
    key = entry->key;
    row.clear();
    unpack(entry->packed, row);
    live.supply(row.data());
    player.play({.statement = &statement, .record = 1, .parameters = row});
  }
  live.flush();
  return outcome;
}

}  // namespace mload
