#include "runtime/db/postgres/shard_routing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/db/row_sql.hpp"

namespace mload {
namespace {

constexpr std::size_t least_rows_to_divide = 500;
constexpr int most_numbers_per_key = 32;

}  // namespace

const Slot* shard_slot(const Table& table, const Match& match) {
  const auto found = std::ranges::find_if(match.equal, [&table](const Slot& slot) {
    return table.distribution_column && slot.column->name == table.columns[*table.distribution_column].name &&
           slot.comparison != Comparison::identical && slot.column->equality != Equality::folded;
  });
  return found == match.equal.end() ? nullptr : &*found;
}

std::vector<std::vector<Row>> divide_by_shards(const Table& table, const Match& match, Rows rows,
                                               const ShardFinder& find_shards) {
  const Slot* slot = shard_slot(table, match);
  if (table.shards_at_once == 0 || slot == nullptr || rows.size() < least_rows_to_divide) return {};
  std::map<std::uint64_t, std::vector<Row>> numbered;
  auto next = rows.begin();
  // Shards are numbered in turn as they are dealt to the workers.
  find_shards(*slot, [&](std::span<const Value> shard) {
    numbered[static_cast<std::uint64_t>(shard.front().integer()) / table.shards_at_once].push_back(*next++);
    return true;
  });
  std::vector<std::vector<Row>> parts;
  parts.reserve(numbered.size());
  for (auto& [number, part] : numbered) parts.push_back(std::move(part));
  return parts;
}

std::string within_range(const Dialect& dialect, const Table& table, const Match& match, Rows rows) {
  if (!table.distribution_column || rows.size() == 1 || match.equal.empty()) return "";
  const Slot& slot = match.equal.front();
  const auto range = dense_range(slot, rows, most_numbers_per_key);
  return range ? fmt::format(" AND t.{} BETWEEN {} AND {}", dialect.quote(slot.column->name), range->min, range->max)
               : "";
}

// Citus takes this hint from a list of values, but not from a join.
std::string within_shards(const Dialect& dialect, const Table& table, const Match& match, std::size_t skipped) {
  const Slot* slot = shard_slot(table, match);
  if (slot == nullptr) return "";
  return fmt::format(" AND t.{} = ANY (${}{}::{}[])", dialect.quote(slot->column->name),
                     skipped + static_cast<std::size_t>(slot - match.equal.data()) + 1,
                     slot->column->type.kind == Kind::opaque ? "::text[]" : "", slot->column->cast_type);
}

}  // namespace mload
