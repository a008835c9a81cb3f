#include "runtime/value/functions.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "runtime/value/conversion.hpp"

namespace mload {
namespace {

auto families() {
  return std::array{text_functions(), number_functions(), time_functions(), regex_functions(), derived_functions()};
}

}  // namespace

ExprPtr Call::as(std::size_t i, const Type& type) const { return implicitly(arguments[i], type, settings); }

ExprPtr Call::text(std::size_t i) const { return as_text(arguments[i], settings); }

std::string_view Call::literal(std::size_t i) const {
  const Expr& argument = *arguments[i];
  if (argument.form != Expr::Form::constant || argument.constant.state() != Value::State::text) {
    throw TypeError(fmt::format("argument {} of {} must be a string literal", i + 1, name));
  }
  return argument.constant.text();
}

ExprPtr Call::strict(Type type, Exprs converted, Kernel kernel) const {
  return make_strict(std::string(name), std::move(type), std::move(converted), std::move(kernel));
}

ExprPtr Call::tolerant(Type type, Exprs converted, Kernel kernel) const {
  return make_tolerant(std::string(name), std::move(type), std::move(converted), std::move(kernel));
}

const Function* find_function(std::string_view name) {
  for (const auto family : families()) {
    for (const Function& function : family) {
      if (function.name == name) return &function;
    }
  }
  return nullptr;
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  for (const auto family : families()) {
    for (const Function& function : family) names.push_back(function.name);
  }
  return names;
}

ExprPtr call_function(const Function& function, const Exprs& arguments, const Settings& settings) {
  const bool too_few = arguments.size() < function.least_arguments;
  if (too_few || arguments.size() > function.most_arguments) {
    const std::size_t bound = too_few ? function.least_arguments : function.most_arguments;
    const bool fixed = function.least_arguments == function.most_arguments;
    throw TypeError(fmt::format("{} takes {}{} argument{}, not {}", function.name,
                                fixed     ? ""
                                : too_few ? "at least "
                                          : "at most ",
                                bound, bound == 1 ? "" : "s", arguments.size()));
  }
  return function.build({function.same_as.empty() ? function.name : function.same_as, arguments, settings});
}

}  // namespace mload
