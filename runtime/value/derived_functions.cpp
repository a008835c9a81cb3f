// Functions that are defined by others, and so need no translation of their own.

#include <fmt/format.h>

#include "runtime/value/calendar.hpp"
#include "runtime/value/functions.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

const Type date = Type::of(Kind::date);

ExprPtr call_named(std::string_view name, const Exprs& arguments, const Call& call) {
  return call_function(*find_function(name), arguments, call.settings);
}

// Unlike CASE, it takes two NULLs for equal.
ExprPtr decode(const Call& call) {
  const Exprs& given = call.arguments;
  Exprs parts;
  for (std::size_t i = 1; call.has(i + 1); i += 2) {
    parts.push_back(
        any_of({comparison("=", given[0], given[i], call.settings), all_of({is_null(given[0]), is_null(given[i])})}));
    parts.push_back(given[i + 1]);
  }
  parts.push_back(given.size() % 2 == 0 ? given.back() : make_constant({}, {}));
  return choice(std::move(parts), call.settings);
}

ExprPtr if_present(const Call& call) {
  return choice({is_null(call.arguments[0]), call.arguments[2], call.arguments[1]}, call.settings);
}

ExprPtr sign(const Call& call) {
  const ExprPtr number = as_number(call.arguments[0], call.settings);
  const auto is = [&](std::string_view op) { return comparison(op, number, make_integer(0), call.settings); };
  return choice({is("<"), make_integer(-1), is("="), make_integer(0), is(">"), make_integer(1), make_constant({}, {})},
                call.settings);
}

// Unlike INDEX, it minds case.
ExprPtr find_text(const Call& call) {
  const ExprPtr sought = call.text(1);
  Type exact = sought->type;
  exact.case_specific = true;
  return call_named("INDEX", {call.text(0), retype(sought, exact)}, call);
}

// Sunday is 1, and the calendar's first day a Monday.
ExprPtr day_of_week(const Call& call) {
  const auto op = [&call](std::string_view name, const ExprPtr& left, const ExprPtr& right) {
    return arithmetic(name, left, right, call.settings);
  };
  const ExprPtr days = op("-", call.as(0, date), make_constant(Value::exact(first_day), date));
  return op("+", op("MOD", op("+", days, make_integer(1)), make_integer(7)), make_integer(1));
}

constexpr Function functions[]{
    {"DECODE", 3, many, decode},           {"NVL2", 3, 3, if_present}, {"SIGN", 1, 1, sign}, {"INSTR", 2, 2, find_text},
    {"TD_DAY_OF_WEEK", 1, 1, day_of_week},
};

}  // namespace

std::span<const Function> derived_functions() { return functions; }

ExprPtr truncate_date(const Call& call) {
  const std::string unit = call.has(1) ? to_upper(call.literal(1)) : "DD";
  const auto op = [&call](std::string_view name, const ExprPtr& left, const ExprPtr& right) {
    return arithmetic(name, left, right, call.settings);
  };
  ExprPtr day = call.as(0, date);
  if (unit == "DD" || unit == "DDD" || unit == "J") return day;
  const auto elapsed = [&](std::string_view part) { return op("-", call_named(part, {day}, call), make_integer(1)); };
  ExprPtr month = op("-", day, elapsed("DAY"));
  if (unit == "MM" || unit == "MON" || unit == "MONTH" || unit == "RM") return month;
  if (unit != "Q" && unit != "YEAR" && (unit.empty() || unit.find_first_not_of('Y') != std::string::npos))
    throw TypeError(fmt::format("TRUNC of a date takes 'DD', 'MM', 'Q' or 'YYYY', not '{}'", unit));
  const ExprPtr months = op("MOD", elapsed("MONTH"), make_integer(unit == "Q" ? 3 : 12));
  return call_named("ADD_MONTHS", {month, negative(months, call.settings)}, call);
}

}  // namespace mload
