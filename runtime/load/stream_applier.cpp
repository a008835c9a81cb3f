#include "runtime/load/stream_applier.hpp"

#include <chrono>
#include <utility>

#include "runtime/db/dialect.hpp"

namespace mload {
namespace {

// Without an index, each batch costs a pass over the table.
std::size_t rows_in_batch(const LoadPlan& plan, const Stream& stream, const Resources& resources) {
  constexpr std::size_t unindexed_factor = 16;
  const bool scans =
      stream.method != Stream::Method::in_order && !plan.targets[stream.targets.front()].table.has_index_on(stream.key);
  return resources.batch_rows * (scans ? unindexed_factor : 1);
}

}  // namespace

StreamApplier::State::State(Database& database, const LoadPlan& plan, const Stream& stream, const Resources& resources)
    : outcome{.targets = std::vector<TargetCounts>(plan.targets.size())}, ledger(database, plan, outcome, resources) {
  if (stream.method == Stream::Method::in_order) {
    ordered.emplace(database, plan, stream, ledger, resources);
  } else {
    keyed.emplace(database, plan, stream, ledger, resources);
  }
}

void StreamApplier::State::apply(std::span<Change> changes) {
  if (keyed) keyed->apply(changes);
  if (ordered) ordered->apply(changes);
}

StreamApplier::StreamApplier(Database& database, const LoadPlan& plan, const Stream& stream, const Resources& resources)
    : database_(database),
      plan_(plan),
      stream_(stream),
      resources_(resources),
      batch_rows_(rows_in_batch(plan, stream, resources)),
      may_hasten_(stream.foresees_no_refusal),
      state_(std::in_place, database, plan, stream, resources),
      batches_{Batch(resources.batch_memory()), Batch(resources.batch_memory())} {}

void StreamApplier::start(SpoolReader changes, Spool& unsettled, const Progressed& progressed) {
  if (may_hasten_ && !haste_) haste_.emplace(database_);
  if (!succeeds([&] { feed(std::move(changes), progressed); })) feed(unsettled.read(), progressed);
}

void StreamApplier::settle(Spool& unsettled, Outcome& outcome) {
  const auto finish = [this] {
    await_batch();
    state_.value().ledger.flush();
    if (haste_) haste_->keep();
    haste_.reset();
  };
  if (!succeeds(finish)) {
    feed(unsettled.read(), [](std::size_t) {});
    finish();
  }
  outcome.add_changes(
      std::exchange(state_.value().outcome, {.targets = std::vector<TargetCounts>(plan_.targets.size())}));
}

void StreamApplier::stop() {
  succeeds([this] { await_batch(); });
  haste_.reset();
}

void StreamApplier::feed(SpoolReader changes, const Progressed& progressed) {
  for (bool more = true; more;) {
    Batch& batch = batches_.at(batches_started_ % 2);
    more = batch.fill(changes, plan_, batch_rows_, resources_.batch_memory());
    if (batch.changes().empty()) return;
    await_batch();
    // A lone batch is not worth a thread.
    const std::launch policy = ++batches_started_ == 1 && !more ? std::launch::deferred : std::launch::async;
    applying_ = std::async(policy, [this, &batch] { state_.value().apply(batch.changes()); });

    if (batches_started_ > 1) database_.dialect().write_behind();
    progressed(batch.spooled_bytes());
  }
}

void StreamApplier::await_batch() {
  using namespace std::chrono_literals;
  if (!applying_.valid()) return;
  if (batches_started_ > 2 && resources_.threads > 1) {
    do {
      database_.assist_writes();
    } while (applying_.wait_for(15ms) == std::future_status::timeout);
  }
  applying_.get();
}

// False if haste met a refusal, and is undone.
bool StreamApplier::succeeds(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const DatabaseError& error) {
    if (!haste_ || !concerns_a_row(error.fault())) throw;
  }
  haste_->undo();
  haste_.reset();
  may_hasten_ = false;
  state_.emplace(database_, plan_, stream_, resources_);
  return false;
}

}  // namespace mload
