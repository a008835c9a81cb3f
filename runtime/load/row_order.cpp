#include "runtime/load/row_order.hpp"

#include <algorithm>
#include <array>

#include "runtime/value/key.hpp"

namespace mload {

std::string whole_row_key(const Table& table, Row row) {
  std::string key;
  for (std::size_t i = 0; i < table.columns.size(); ++i) append_key(key, row[i], table.columns[i].type);
  return key;
}

bool same_columns(const Table& table, const Columns& columns, Row left, Row right) {
  return std::ranges::all_of(columns,
                             [&](std::size_t i) { return same_key(left[i], right[i], table.columns[i].type); });
}

std::strong_ordering compare_rows(const Table& table, Row left, Row right) {
  std::array<std::string, 2> keys;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (left[i].state() == Value::State::text && right[i].state() == Value::State::text &&
        left[i].text() == right[i].text())
      continue;
    append_key(keys[0], left[i], table.columns[i].type);
    append_key(keys[1], right[i], table.columns[i].type);
    if (const std::strong_ordering order = keys[0] <=> keys[1]; order != 0) return order;
    keys[0].clear();
    keys[1].clear();
  }
  return std::strong_ordering::equal;
}

}  // namespace mload
