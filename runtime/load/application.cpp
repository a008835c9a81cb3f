#include "runtime/load/application.hpp"

#include <algorithm>
#include <array>

#include "runtime/db/dialect.hpp"
#include "runtime/load/error_tables.hpp"
#include "runtime/load/live_store.hpp"
#include "runtime/load/parameters.hpp"
#include "runtime/load/rivals.hpp"
#include "runtime/value/key.hpp"

namespace mload {

void lock_targets(Database& database, const LoadPlan& plan) {
  std::vector<const Table*> tables;
  for (const Target& target : plan.targets) tables.push_back(&target.table);
  // One order for all jobs, so that two cannot each hold what the other wants.
  std::ranges::sort(tables, {}, &Table::sql);
  database.dialect().lock(tables);
}

Application::Application(Database& database, const LoadPlan& plan, Acquisition& acquired, const Resources& resources)
    : database_(database),
      plan_(plan),
      acquired_(acquired),
      resources_(resources),
      outcome_{.targets = std::vector<TargetCounts>(plan.targets.size())},
      ahead_(acquired.space()) {}

// Reading then goes no faster than the database, which leaves it the cores and keeps the spool small.
void Application::get_ahead() {
  if (!applier_) {
    if (plan_.error_limit.count > 0 || plan_.error_limit.percent) at_start_.emplace(database_, "mload_start");
    applier_.emplace(database_, plan_, acquired_.streams().front(), resources_);
  }
  applier_->start(acquired_.changes(0).pass_first_run(ahead_), ahead_);
  if (ahead_.size() > resources_.spool_memory() / 4) settle_ahead();
}

void Application::settle_ahead() {
  applier_.value().settle(ahead_, outcome_);
  ahead_.clear();
}

void Application::undo() {
  if (applier_) applier_->stop();
  if (at_start_) at_start_->undo();
}

void Application::finish(const std::function<void(double)>& progressed) {
  if (applier_) settle_ahead();
  if (at_start_) at_start_->keep();
  write_acquisition_errors(database_, plan_, acquired_.error_rows(), acquired_.outcome(), resources_);

  double total = 0;
  double done = 0;
  for (std::size_t i = 0; i < acquired_.streams().size(); ++i)
    total += static_cast<double>(acquired_.changes(i).size());
  const auto advance = [&](std::size_t bytes) {
    done += static_cast<double>(bytes);
    progressed(std::min(done / total, 1.0));
  };
  for (std::size_t i = 0; i < acquired_.streams().size(); ++i) {
    if (acquired_.changes(i).size() == 0) continue;
    const Stream& stream = acquired_.streams()[i];
    const auto reordered =
        stream.may_have_rivals ? put_rivals_in_order(acquired_.changes(i), plan_, stream, resources_) : nullptr;
    Spool& changes = reordered ? reordered->finish() : acquired_.changes(i);
    if (!applier_) applier_.emplace(database_, plan_, stream, resources_);
    applier_->start(changes.read(), changes, advance);
    applier_->settle(changes, outcome_);
    applier_.reset();
  }
  acquired_.outcome().add_changes(outcome_);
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
    const std::array<Row, 1> found{row.data()};
    live.supply(found);
    player.play({.statement = &statement, .record = 1, .parameters = row});
  }
  live.flush();
  return outcome;
}

}  // namespace mload
