#pragma once

#include <array>
#include <functional>
#include <future>
#include <optional>

#include "runtime/load/keyed_applier.hpp"
#include "runtime/load/ordered_applier.hpp"

namespace mload {

// Applies one stream's changes, a batch at a time. The database's work is the limit, so that has a thread of its own
// while the caller's merges and unpacks the next batch.
//
// Where no refusal is foreseen, the changes go in haste. If one comes all the same, everything since the last settle()
// is undone and applied again with care, so both calls take the spool that holds those changes.
class StreamApplier {
 public:
  using Progressed = std::function<void(std::size_t spooled_bytes)>;

  StreamApplier(Database& database, const LoadPlan& plan, const Stream& stream, const Resources& resources);

  // The database is in use until settle() or stop().
  void start(SpoolReader changes, Spool& unsettled, const Progressed& progressed = [](std::size_t) {});
  // Adds what has happened since the last call to `outcome`.
  void settle(Spool& unsettled, Outcome& outcome);
  // For a caller that is about to roll back.
  void stop();

 private:
  // All that knows what has been applied.
  struct State {
    State(Database& database, const LoadPlan& plan, const Stream& stream, const Resources& resources);
    void apply(std::span<Change> changes);

    Outcome outcome;
    Ledger ledger;
    std::optional<OrderedApplier> ordered;
    std::optional<KeyedApplier> keyed;
  };

  void feed(SpoolReader changes, const Progressed& progressed);
  void await_batch();
  bool succeeds(const std::function<void()>& work);

  Database& database_;
  const LoadPlan& plan_;
  const Stream& stream_;
  Resources resources_;
  std::size_t batch_rows_;
  bool may_hasten_;
  std::optional<Haste> haste_;
  std::optional<State> state_;
  std::array<Batch, 2> batches_;
  std::size_t batches_started_ = 0;
  std::future<void> applying_;  // last, so that it ends before anything that it uses
};

}  // namespace mload
