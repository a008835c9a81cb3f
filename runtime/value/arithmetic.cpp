// The arithmetic operators of operators.hpp.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/value/calendar.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/interval.hpp"
#include "runtime/value/operators.hpp"

namespace mload {
namespace {

[[noreturn]] void refuse(std::string_view op, const Type& left, const Type& right) {
  throw TypeError(fmt::format("{} {} {} has no meaning", to_string(left), op, to_string(right)));
}

Value apply_real(std::string_view op, double left, double right) {
  if ((op == "/" || op == "MOD") && right == 0) return Fault::division_by_zero;
  const double result = op == "+"     ? left + right
                        : op == "-"   ? left - right
                        : op == "*"   ? left * right
                        : op == "/"   ? left / right
                        : op == "MOD" ? std::fmod(left, right)
                                      : std::pow(left, right);
  if (std::isnan(result)) return Fault::bad_argument;
  return std::isfinite(result) ? Value::real(result) : Fault::overflow;
}

Type exact_result(std::string_view op, const Type& left, const Type& right) {
  if (left.is_integer() && right.is_integer()) return Type::of(std::max({left.kind, right.kind, Kind::integer}));
  if (left.kind == Kind::number || right.kind == Kind::number) return Type::number();
  const bool divides = op == "/" || op == "MOD";
  const int scale = std::max(left.scale, right.scale);
  if (divides && right.is_integer()) return Type::decimal(left.precision, left.scale);
  if (divides || left.is_integer() || right.is_integer()) return Type::decimal(max_precision, scale);
  if (op == "*") {
    return Type::decimal(std::min(max_precision, left.precision + right.precision),
                         std::min(max_precision, left.scale + right.scale));
  }
  const int whole_digits = std::max(left.precision - left.scale, right.precision - right.scale);
  return Type::decimal(std::min(max_precision, 1 + scale + whole_digits), scale);
}

ExprPtr exact_arithmetic(std::string_view op, const ExprPtr& left, const ExprPtr& right, const Settings& settings) {
  const Type type = exact_result(op, left->type, right->type);
  const auto operation = op == "*" ? multiply : op == "/" ? divide : op == "MOD" ? remainder : add;
  const auto kernel = [type, operation, subtracts = op == "-", rounding = rounding_into(type, settings)](
                          const Value* in, Frame&) {
    return fit_exact(operation(in[0], subtracts ? negate(in[1]) : in[1], type.scale, rounding), type);
  };
  return make_strict(std::string(op), type, {left, right}, kernel);
}

// Adding a month to January 31 is an error, as on Teradata.
Value add_months_strictly(std::int64_t moment, std::int64_t months) {
  const CivilDate date = civil_date(day_of(moment));
  const std::int64_t month = date.year * 12LL + date.month - 1 + months;
  const Value day = make_date(month / 12, month % 12 + 1, date.day);
  return day.is_fault() ? day : Value::exact(day.integer() * day_length + time_of_day(moment));
}

ExprPtr add_interval(std::string_view op, const ExprPtr& moment, const ExprPtr& interval) {
  Type type = moment->type;
  const bool months = interval->type.counts_months();
  if (type.kind == Kind::time && months) refuse(op, type, interval->type);
  if (type.kind != Kind::date) type.scale = std::max(type.scale, interval->type.scale);
  const auto kernel = [kind = type.kind, months, sign = op == "-" ? -1 : 1](const Value* in, Frame&) {
    const std::int64_t amount = sign * in[1].integer();
    const std::int64_t start = kind == Kind::date ? in[0].integer() * day_length : wall_clock(in[0]);
    const std::int64_t step = kind == Kind::date ? amount - amount % day_length : amount;
    const Value end = months ? add_months_strictly(start, amount) : Value::exact(start + step);
    if (end.is_fault()) return end;
    if (kind == Kind::date) return checked_date(day_of(end.integer()));
    const int zone = in[0].zone_minutes();
    const std::int64_t utc = end.integer() - zone * minute_length;
    return kind == Kind::time ? Value::zoned(time_of_day(utc), zone) : checked_timestamp(utc, zone);
  };
  return make_strict(std::string(op), type, {moment, interval}, kernel);
}

ExprPtr interval_arithmetic(std::string_view op, const ExprPtr& left, const ExprPtr& right, const Settings& settings) {
  Type type = left->type;
  type.precision = 4;
  if (right->type.is_numeric() && (op == "*" || op == "/")) {
    const auto kernel = [type, operation = op == "*" ? multiply : divide](const Value* in, Frame&) {
      const Value amount = operation(in[0], in[1], 0, Rounding::truncate);
      return amount.is_fault() ? amount : fit_interval(amount.digits(), type);
    };
    return make_strict(std::string(op), type, {left, implicitly(right, Type::number(), settings)}, kernel);
  }
  const bool alike = right->type.kind == Kind::interval && right->type.counts_months() == type.counts_months();
  if (!alike || (op != "+" && op != "-")) refuse(op, left->type, right->type);
  type.first_unit = std::min(type.first_unit, right->type.first_unit);
  type.last_unit = std::max(type.last_unit, right->type.last_unit);
  type.scale = std::max(type.scale, right->type.scale);
  return make_strict(std::string(op), type, {left, right}, [type, sign = op == "-" ? -1 : 1](const Value* in, Frame&) {
    return fit_interval(in[0].digits() + sign * in[1].digits(), type);
  });
}

ExprPtr date_arithmetic(std::string_view op, const ExprPtr& date, const ExprPtr& other, const Settings& settings) {
  if (op == "-" && other->type.kind == Kind::date) {
    return make_strict("-", Type::of(Kind::integer), {date, other},
                       [](const Value* in, Frame&) { return Value::exact(in[0].integer() - in[1].integer()); });
  }
  const ExprPtr days = implicitly(as_number(other, settings), Type::of(Kind::integer), settings);
  return make_strict(std::string(op), date->type, {date, days}, [sign = op == "-" ? -1 : 1](const Value* in, Frame&) {
    return checked_date(in[0].digits() + sign * in[1].digits());
  });
}

}  // namespace

ExprPtr as_number(const ExprPtr& value, const Settings& settings) {
  const Type& type = value->type;
  if (type.is_numeric()) return value;
  if (type.is_text()) return implicitly(value, Type::of(Kind::floating), settings);
  if (type.kind != Kind::date && type.kind != Kind::null && type.kind != Kind::boolean) {
    throw TypeError(fmt::format("expected a number here, not {}", to_string(type)));
  }
  return implicitly(value, Type::of(Kind::integer), settings);
}

ExprPtr arithmetic(std::string_view op, const ExprPtr& left, const ExprPtr& right, const Settings& settings) {
  const Kind left_kind = left->type.kind;
  const Kind right_kind = right->type.kind;
  const bool additive = op == "+" || op == "-";
  if (additive && left->type.is_datetime() && right_kind == Kind::interval) return add_interval(op, left, right);
  if (op == "+" && left_kind == Kind::interval && right->type.is_datetime()) return add_interval(op, right, left);
  if (left_kind == Kind::interval) return interval_arithmetic(op, left, right, settings);
  if (op == "*" && right_kind == Kind::interval) return interval_arithmetic(op, right, left, settings);
  if (additive && left_kind == Kind::date) return date_arithmetic(op, left, right, settings);
  if (op == "+" && right_kind == Kind::date) return date_arithmetic(op, right, left, settings);

  const ExprPtr first = as_number(left, settings);
  const ExprPtr second = as_number(right, settings);
  if (op != "**" && first->type.is_exact() && second->type.is_exact())
    return exact_arithmetic(op, first, second, settings);
  const Type real = Type::of(Kind::floating);
  return make_strict(
      std::string(op), real, {implicitly(first, real, settings), implicitly(second, real, settings)},
      [op = std::string(op)](const Value* in, Frame&) { return apply_real(op, in[0].real(), in[1].real()); });
}

ExprPtr difference(const ExprPtr& later, const ExprPtr& earlier, const Type& interval, const Settings& settings) {
  if (!later->type.is_datetime() || !earlier->type.is_datetime()) refuse("-", later->type, earlier->type);
  const Type moment = Type::clock(Kind::timestamp, max_second_digits);
  const auto position = [interval](const Value& value) {
    const CivilDate date = civil_date(day_of(value.integer()));
    const std::int64_t amount =
        interval.counts_months() ? date.year * 12LL + date.month - 1 : value.integer() - first_day * day_length;
    return interval.last_unit == TimeUnit::second ? amount : amount - amount % unit_length(interval.last_unit);
  };
  return make_strict("DIFFERENCE", interval,
                     {implicitly(later, moment, settings), implicitly(earlier, moment, settings)},
                     [interval, position](const Value* in, Frame&) {
                       return fit_interval(position(in[0]) - position(in[1]), interval);
                     });
}

ExprPtr negative(const ExprPtr& operand, const Settings& settings) {
  const ExprPtr number = operand->type.kind == Kind::interval ? operand : as_number(operand, settings);
  // A negative literal is a literal too; a constant cast to a wider type is not.
  if (number->form == Expr::Form::constant && number->type.is_integer() && number->constant.is_present() &&
      make_integer(number->constant.digits())->type.kind == number->type.kind) {
    return make_integer(-number->constant.digits());
  }
  Type type = number->type.is_integer() ? Type::of(std::max(number->type.kind, Kind::integer)) : number->type;
  type.held_as_double = false;
  return make_strict("NEGATE", type, {number}, [type](const Value* in, Frame&) {
    if (type.kind == Kind::floating) return Value::real(-in->real());
    return type.is_exact() ? fit_exact(negate(*in), type) : negate(*in);
  });
}

}  // namespace mload
