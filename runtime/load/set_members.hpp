#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runtime/load/change.hpp"
#include "runtime/load/spool.hpp"
#include "runtime/load/strategy.hpp"
#include "runtime/load/writer.hpp"

namespace mload {

// Finds the inserts whose row a SET table already holds. The inserts come sorted by the whole row, primary index
// first. Each value of that index is fetched once and its rows are sorted alike, so that one value may cover the table.
class SetMembers {
 public:
  SetMembers(const Writer& writer, const Table& table, const Stream& stream, std::size_t memory)
      : writer_(writer), table_(table), stream_(stream), memory_(memory) {}

  // Sets already_stored, before the changes are written. They must follow the last ones, unless those are forgotten.
  void mark(std::span<Change> changes);
  void forget() { last_index_key_.clear(); }

 private:
  bool is_fetched(const Change& change) const {
    return !last_index_key_.empty() && change.key.starts_with(last_index_key_);
  }
  void fetch(std::span<const Change> changes);
  void mark_fetched(std::span<Change> changes);

  const Writer& writer_;
  const Table& table_;
  const Stream& stream_;
  std::size_t memory_;
  std::string last_index_key_;
  std::unique_ptr<Sorter> stored_;
  std::optional<SpoolReader> reader_;
  const Entry* next_stored_ = nullptr;
};

}  // namespace mload
