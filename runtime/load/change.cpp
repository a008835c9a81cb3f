#include "runtime/load/change.hpp"

#include <algorithm>

namespace mload {

Row Change::values_for(const Columns& columns, Arena& arena) const {
  const std::span<Value> values = arena.make_row(columns.size());
  std::ranges::transform(columns, values.begin(), [this](std::size_t column) { return value_for(column); });
  return values.data();
}

bool Batch::fill(SpoolReader& reader, const LoadPlan& plan, std::size_t most_changes, std::size_t most_bytes) {
  arena_.reset();
  values_.clear();
  ends_.clear();
  changes_.clear();
  spooled_bytes_ = 0;
  const Entry* spooled = nullptr;
  do {
    spooled = reader.next();
    if (spooled == nullptr) break;
    const Entry entry = Entry::at(arena_.copy(spooled->bytes()).data());
    spooled_bytes_ += entry.bytes().size();
    unpack(entry.packed, values_);
    ends_.push_back(values_.size());
    changes_.push_back({.key = entry.key});
  } while (changes_.size() < most_changes && spooled_bytes_ + values_.size() * sizeof(Value) < most_bytes);

  // Only now have the values stopped moving.
  for (std::size_t i = 0, begin = 0; i < changes_.size(); begin = ends_[i++])
    changes_[i] = Change::of(std::span(values_).subspan(begin, ends_[i] - begin), plan, changes_[i].key);
  return spooled != nullptr;
}

}  // namespace mload
