#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/load/key_group.hpp"
#include "runtime/load/live_store.hpp"
#include "runtime/load/presumption.hpp"
#include "runtime/load/set_members.hpp"

namespace mload {

// Applies changes that are sorted by key, many keys at a time: fetch their rows, play their changes in memory, write
// the difference. If the database refuses the result, or the rows do not fit in memory, it tries fewer changes, and
// in the end plays a single one against the live table.
class KeyedApplier {
 public:
  KeyedApplier(Database& database, const LoadPlan& plan, const Stream& stream, Ledger& ledger,
               const Resources& resources);

  // The changes must be sorted, but may begin before the last ones ended.
  void apply(std::span<Change> changes);

 private:
  struct Key {
    std::string_view bytes;
    std::span<const Change> changes;
  };

  struct Fetched {
    std::size_t key;
    Value* row;
  };

  std::span<const Change> next_window(std::span<const Change> rest) const;
  bool attempt(std::span<const Change> window);
  bool succeeds(const std::function<void()>& work);
  void find_keys(std::span<const Change> window);
  std::span<const Key> keys_to_seek() const;
  void play_on_presumed_rows();
  void fetch();
  void play();
  bool is_worth_fetching(const Key& key) const;
  void require_room() const;
  bool is_overfull() const { return arena_.used() > 2 * resources_.batch_memory() || ledger_.is_overfull(); }

  Database& database_;
  const Table& table_;
  const Stream& stream_;
  Ledger& ledger_;
  Resources resources_;
  Writer writer_;
  Presumption presumption_;
  std::string ceiling_;  // no row of the table has a higher key
  Arena arena_;
  KeyGroup group_;
  Player player_;
  LiveStore live_;
  Player live_player_;
  SetMembers set_members_;

  std::size_t window_size_;
  std::vector<Key> keys_;
  std::vector<Fetched> fetched_;
  std::string last_key_;  // of the last window, which the next may continue
  bool last_key_has_rows_ = false;
  bool played_key_has_rows_ = false;
};

}  // namespace mload
