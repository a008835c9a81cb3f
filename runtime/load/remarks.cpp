#include "runtime/load/remarks.hpp"

#include <algorithm>

#include "runtime/value/conversion.hpp"

namespace mload {
namespace {

// The field whose text, perhaps trimmed, this node reads as a number.
std::size_t field_read_as_number(const Expr& node) {
  if (node.name != convert_node || !node.type.is_numeric() || !node.arguments.front()->type.is_text()) return no_field;
  const Expr* text = node.arguments.front().get();
  while (!text->arguments.empty() && (text->name.ends_with("TRIM") || text->name == fit_node))
    text = text->arguments.front().get();
  return text->form == Expr::Form::input ? text->slot : no_field;
}

// An expression that reads a bad field fails in any case, so only its conversions of other fields are tried.
Fault fault_apart_from(const std::vector<std::size_t>& bad_fields, const Parameter& parameter, Frame& frame) {
  const auto is_bad = [&bad_fields](std::size_t field) { return includes(bad_fields, field); };
  if (std::ranges::none_of(parameter.fields, is_bad)) {
    const Value value = evaluate(*parameter.value, frame);
    return value.is_null() && parameter.required ? Fault::null_value : value.fault();
  }
  Fault fault = Fault::none;
  // A CASE may guard its conversions.
  if (std::ranges::all_of(parameter.fields, is_bad) || contains(*parameter.value, Expr::Form::choice)) return fault;
  walk(*parameter.value, [&](const Expr& node) {
    if (fault == Fault::none && node.name == convert_node && std::ranges::none_of(inputs_of(node), is_bad))
      fault = evaluate(node, frame).fault();
  });
  return fault;
}

}  // namespace

std::vector<NumberFromText> numbers_from_text(const Statement& statement) {
  std::vector<NumberFromText> numbers;
  for (std::size_t i = 0; i < statement.parameters.size(); ++i) {
    const Parameter& parameter = statement.parameters[i];
    // The author of a CASE has thought of blanks.
    if (parameter.column == no_column || contains(*parameter.value, Expr::Form::choice)) continue;
    walk(*parameter.value, [&](const Expr& node) {
      if (const std::size_t field = field_read_as_number(node); field != no_field) numbers.push_back({i, field});
    });
  }
  return numbers;
}

std::vector<Problem> further_faults(const Statement& statement, std::size_t blamed, Frame& frame) {
  if (blamed == no_column) return {};
  const auto first = std::ranges::find(statement.parameters, blamed, &Parameter::column);
  std::vector<std::size_t> bad_fields =
      first == statement.parameters.end() ? std::vector<std::size_t>{} : first->fields;
  std::vector<Problem> problems;
  for (const Parameter& parameter : statement.parameters) {
    if (parameter.column == no_column || parameter.column == blamed) continue;
    const Fault fault = fault_apart_from(bad_fields, parameter, frame);
    if (fault == Fault::none) continue;
    problems.push_back({fault, parameter.column});
    std::ranges::copy(parameter.fields, std::back_inserter(bad_fields));
  }
  return problems;
}

}  // namespace mload
