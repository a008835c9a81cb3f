#pragma once

#include <string>

#include "grammar/parse.hpp"
#include "interp/bind/expressions.hpp"
#include "runtime/value/canonical.hpp"

namespace mload::test {

inline ExprPtr bind_text(const std::string& expression, ExpressionBinder& binder) {
  return binder.bind(std::get<ast::Set>(grammar::parse_command(".SET x TO " + expression)).value);
}

// The canonical text of a value, NULL, or the Teradata number of its fault, as #2620.
inline std::string shown(const Value& value, const Type& type) {
  if (value.is_fault()) return "#" + std::to_string(describe(value.fault()).sql_code);
  return value.is_present() ? to_canonical(value, type) : "NULL";
}

inline std::string shown(const ExprPtr& expr) {
  Frame frame;
  return shown(evaluate(*expr, frame), expr->type);
}

inline std::string value_of(const std::string& expression, const Settings& settings = {}) {
  ExpressionBinder binder(settings);
  return shown(bind_text(expression, binder));
}

}  // namespace mload::test
