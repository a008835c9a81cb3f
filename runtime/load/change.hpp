#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/load/plan.hpp"
#include "runtime/load/spool.hpp"
#include "runtime/value/arena.hpp"

namespace mload {

// One statement, for one record. The spool holds it as the statement's number, the record's, and the parameters.
struct Change {
  static constexpr std::size_t header_values = 2;

  const Statement* statement = nullptr;
  std::uint64_t record = 0;
  // Those of an upsert's insert follow, unless acquisition rejected that half.
  std::span<const Value> parameters;
  std::string_view key;
  bool already_stored = false;  // a SET table held this very row before the task

  // From its values in the spool.
  static Change of(std::span<const Value> values, const LoadPlan& plan, std::string_view key = {}) {
    return {.statement = &plan.statements[static_cast<std::size_t>(values[0].integer())],
            .record = static_cast<std::uint64_t>(values[1].integer()),
            .parameters = values.subspan(header_values),
            .key = key};
  }

  // The row of an upsert's insert, if there is one.
  std::span<const Value> inserted() const { return parameters.subspan(statement->parameters.size()); }

  // The value of a key column in the rows that the change concerns.
  const Value& value_for(std::size_t column) const {
    const Value& value = parameters[statement->parameter_for(column)];
    // Text that is too long finds no row, but an upsert then inserts it cut.
    const std::size_t inserted = statement->parameters.size() + column;
    return value.is_null() && inserted < parameters.size() ? parameters[inserted] : value;
  }
  Row values_for(const Columns& columns, Arena& arena) const;
};

// Consecutive changes of a spool, unpacked.
class Batch {
 public:
  explicit Batch(std::size_t first_block) : arena_(first_block) {}

  // Returns whether more may follow.
  bool fill(SpoolReader& reader, const LoadPlan& plan, std::size_t most_changes, std::size_t most_bytes);

  std::span<Change> changes() { return changes_; }
  std::size_t spooled_bytes() const { return spooled_bytes_; }

 private:
  Arena arena_;
  std::vector<Value> values_;
  std::vector<std::size_t> ends_;
  std::vector<Change> changes_;
  std::size_t spooled_bytes_ = 0;
};

}  // namespace mload
