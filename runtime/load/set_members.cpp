#include "runtime/load/set_members.hpp"

#include <algorithm>

#include "runtime/value/key.hpp"

namespace mload {

void SetMembers::mark(std::span<Change> changes) {
  const auto rest = std::ranges::find_if_not(changes, [this](const Change& change) { return is_fetched(change); });
  mark_fetched({changes.begin(), rest});
  if (rest == changes.end()) return;
  fetch({rest, changes.end()});
  mark_fetched({rest, changes.end()});
}

void SetMembers::fetch(std::span<const Change> changes) {
  Arena arena;
  std::vector<Row> keys;
  for (const Change& change : changes) {
    if (is_fetched(change)) continue;
    last_index_key_.clear();
    for (const std::size_t column : table_.primary_index)
      append_key(last_index_key_, change.value_for(column), table_.columns[column].type);
    keys.push_back(change.values_for(table_.primary_index, arena));
  }
  stored_ = std::make_unique<Sorter>(memory_);
  std::string key;
  const auto fetch_part = [&](std::size_t first, std::size_t count) {
    writer_.fetch(table_.primary_index, std::span(keys).subspan(first, count), stream_.key, false,
                  [&](std::span<const Value> row) {
                    key.clear();
                    for (const std::size_t column : stream_.key)
                      append_key(key, row[column], table_.columns[column].type);
                    stored_->add(key, {});
                    return true;
                  });
  };
  // No row has a value that the database refuses to look for.
  write_around_refusals(writer_.database(), keys.size(), fetch_part, [](std::size_t, const DatabaseError&) {});
  next_stored_ = reader_.emplace(stored_->read()).next();
}

void SetMembers::mark_fetched(std::span<Change> changes) {
  for (Change& change : changes) {
    while (reader_ && next_stored_ != nullptr && next_stored_->key < change.key) next_stored_ = reader_->next();
    change.already_stored = next_stored_ != nullptr && next_stored_->key == change.key;
  }
}

}  // namespace mload
