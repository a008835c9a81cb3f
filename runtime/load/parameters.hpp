#pragma once

#include <utility>
#include <vector>

#include "runtime/load/plan.hpp"
#include "runtime/load/rejection.hpp"

namespace mload {

// Appends the statement's parameters for the fields in `frame`, and tells `on_cut` of each column whose text is cut.
// Returns what makes this an acquisition error, if anything does.
template <typename OnCut>
Problem add_parameters(const Statement& statement, const Table& table, Frame& frame, std::vector<Value>& values,
                       OnCut on_cut) {
  const std::size_t start = values.size();
  for (const Parameter& parameter : statement.parameters) {
    Value value = evaluate(*parameter.value, frame);
    if (!value.is_present()) {
      if (value.is_null() && parameter.required) value = Fault::null_value;
      if (value.is_fault() && parameter.early) return {value.fault(), parameter.column};
    }
    if (std::exchange(frame.cut_text, false)) on_cut(parameter.column);
    values.push_back(value);
  }
  if (statement.verb != Verb::insert || !table.partition) return {};
  frame.row = values.data() + start;
  if (evaluate(*table.partition, frame).is_true()) return {};
  return {Fault::partition, only_column(*table.partition)};
}

// The same where there is no ET table: a problem is thrown as a DatabaseError.
inline void require_parameters(const Statement& statement, const Table& table, Frame& frame,
                               std::vector<Value>& values) {
  const Problem problem = add_parameters(statement, table, frame, values, [](std::size_t) {});
  if (problem) throw as_error({&statement, 1, problem.fault, problem.column}, table);
}

}  // namespace mload
