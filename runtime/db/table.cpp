#include "runtime/db/table.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/value/text.hpp"

namespace mload {

bool includes(const Columns& all, std::size_t column) { return std::ranges::find(all, column) != all.end(); }

bool includes(const Columns& all, const Columns& some) {
  return std::ranges::all_of(some, [&all](std::size_t column) { return includes(all, column); });
}

bool moves_between_shards(const Table& table, const Columns& assigned) {
  return table.distribution_column && includes(assigned, *table.distribution_column);
}

Columns all_columns(const Table& table) {
  Columns columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

bool ForeignKey::references(const Table& table) const { return same_name(parent, table.sql); }

Columns Table::visible_columns() const { return view_columns.empty() ? all_columns(*this) : view_columns; }

std::optional<std::size_t> Table::find(std::string_view column_name) const {
  for (const std::size_t column : view_columns) {
    if (same_name(columns[column].shown(), column_name)) return column;
  }
  if (!view_columns.empty()) return std::nullopt;
  // PostgreSQL lets two names differ only in case, so the exact spelling goes first.
  auto found = std::ranges::find(columns, column_name, &Column::name);
  if (found == columns.end()) {
    found = std::ranges::find_if(columns, [&](const Column& column) { return same_name(column.name, column_name); });
  }
  return found == columns.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - columns.begin()));
}

bool Table::may_confuse_rows() const {
  return located_by_value && std::ranges::none_of(unique_keys, &UniqueKey::teradata);
}

bool Table::may_change(const Columns& assigned, const Columns& others) const {
  return std::ranges::any_of(others, [&](std::size_t column) {
    return columns[column].generated == Generated::computed || includes(assigned, column);
  });
}

bool Table::references(const Table& parent) const {
  return std::ranges::any_of(foreign_keys, [&parent](const ForeignKey& key) { return key.references(parent); });
}

bool Table::has_index_on(const Columns& known) const {
  return std::ranges::any_of(indexes, [&known](const Columns& index) { return includes(known, index.front()); });
}

void Table::add_index(const std::string& index_name, const std::vector<std::string>& column_names, bool unique,
                      bool primary) {
  index_names[index_name] = {};
  if (!rules.empty() && index_name.starts_with(own_index_prefix)) return;
  Columns key;
  for (const std::string& column_name : column_names) {
    if (const auto column = find(column_name)) key.push_back(*column);
  }
  if (key.empty() || key.size() < column_names.size()) {
    has_cross_checks |= unique;
    return;
  }
  indexes.push_back(index_names[index_name] = key);
  if (!unique) return;
  if (primary || primary_index.empty()) primary_index = key;
  const auto same_columns = [&key](const UniqueKey& other) {
    return includes(other.columns, key) && includes(key, other.columns);
  };
  if (std::ranges::none_of(unique_keys, same_columns)) unique_keys.push_back({.columns = key, .is_native = true});
}

void Table::add_indexes(const std::vector<std::vector<std::string>>& rows) {
  for (std::size_t first = 0, next = 0; first < rows.size(); first = next) {
    std::vector<std::string> names;
    for (; next < rows.size() && rows[next][0] == rows[first][0]; ++next) names.push_back(rows[next][1]);
    add_index(rows[first][0], names, rows[first][2] == "1", rows[first][3] == "1");
  }
}

void Table::add_reference(const std::string& key_name, const std::string& column_name, const std::string& parent,
                          const std::string& parent_column) {
  auto key = std::ranges::find(foreign_keys, key_name, &ForeignKey::name);
  if (key == foreign_keys.end()) key = foreign_keys.insert(key, {.name = key_name, .parent = parent});
  if (const auto column = find(column_name)) {
    key->columns.push_back(*column);
    key->parent_columns.push_back(parent_column);
  }
}

bool Table::locate_by_key() {
  for (const UniqueKey& key : unique_keys) {
    if (std::ranges::any_of(key.columns, [this](std::size_t column) { return columns[column].nullable; })) continue;
    for (const std::size_t column : key.columns) locator.push_back(columns[column]);
    return true;
  }
  return false;
}

void Table::locate_by_value() {
  locator = columns;
  located_by_value = true;
}

}  // namespace mload
