#include "runtime/load/presumption.hpp"

#include <algorithm>

#include "runtime/db/dialect.hpp"

namespace mload {
namespace {

Table located_by(Table table, const Columns& key) {
  table.locator.clear();
  table.located_by_value = false;
  for (const std::size_t column : key) table.locator.push_back(table.columns[column]);
  return table;
}

}  // namespace

Presumption::Presumption(Database& database, const Table& table, const Stream& stream)
    : key_(stream.key),
      table_(located_by(table, key_)),
      writer_(database, table_),
      is_possible_(stream.reads_only_key && database.dialect().counts_unchanged_rows()) {}

bool Presumption::tests(const Change& change) const {
  const Statement& statement = *change.statement;
  return statement.verb != Verb::insert && !statement.condition &&
         std::ranges::all_of(statement.lookups,
                             [&](const Lookup& lookup) { return change.parameters[lookup.parameter].is_present(); });
}

Value* Presumption::row_for(const Change& change, Arena& arena) const {
  const std::span<Value> row = arena.make_row(writer_.row_width(), Value::omitted());
  for (std::size_t i = 0; i < key_.size(); ++i)
    row[key_[i]] = row[table_.columns.size() + i] = change.value_for(key_[i]);
  return row.data();
}

}  // namespace mload
