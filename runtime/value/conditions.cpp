// The comparisons, logic and choices of operators.hpp.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/value/calendar.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

const Type boolean = Type::of(Kind::boolean);

// The type that text takes to be compared with a value of `other`: the same family, wide enough to lose nothing.
Type widened(const Type& other) {
  Type type = other.is_exact() && !other.is_flag ? Type::number() : other;
  if (other.kind == Kind::time || other.kind == Kind::timestamp) type.scale = max_second_digits;
  if (other.kind == Kind::interval) type.precision = 4;
  if (other.is_exact() && other.format.find('(') == std::string::npos) type.format = other.format;
  return type;
}

// Converts `value` if it is the side that gives way to `other`.
ExprPtr meet(const ExprPtr& value, const Type& other, const Settings& settings) {
  const Type& type = value->type;
  if (type.kind == Kind::null) return retype(value, other);
  if (type.is_text() && !other.is_text() && !other.is_bytes() && other.kind != Kind::null) {
    Type target = widened(other);
    if (!type.format.empty()) target.format.clear();
    return assign(value, target, settings);
  }
  if (type.is_exact() && other.kind == Kind::floating) return implicitly(value, other, settings);
  if (type.kind == Kind::date && other.is_numeric()) return meet(as_number(value, settings), other, settings);
  if (type.kind == Kind::boolean && other.is_numeric()) return meet(as_number(value, settings), other, settings);
  if (type.kind == Kind::timestamp && other.kind == Kind::date) return implicitly(value, other, settings);
  if (type.kind == other.kind && type.is_datetime() && other.zoned && !type.zoned) {
    return implicitly(value, Type::clock(type.kind, type.scale, true), settings);
  }
  return value;
}

bool same_family(const Type& left, const Type& right) {
  if (left.is_exact() || left.is_text()) return left.is_exact() ? right.is_exact() : right.is_text();
  if (left.is_bytes()) return right.is_bytes();
  return left.kind == right.kind && left.counts_months() == right.counts_months();
}

// Backtracks only to the last %, so the time is at most the product of the lengths.
bool matches_like(std::u32string_view text, std::u32string_view pattern, char32_t escape) {
  std::size_t at = 0;
  std::size_t next = 0;
  std::size_t retry_next = std::u32string_view::npos;
  std::size_t retry_at = 0;
  while (at < text.size()) {
    const bool escaped = next + 1 < pattern.size() && pattern[next] == escape;
    if (next < pattern.size() && !escaped && pattern[next] == U'%') {
      retry_next = ++next;
      retry_at = at;
    } else if (next < pattern.size() &&
               (escaped ? pattern[next + 1] == text[at] : pattern[next] == U'_' || pattern[next] == text[at])) {
      next += escaped ? 2 : 1;
      ++at;
    } else if (retry_next != std::u32string_view::npos) {
      next = retry_next;
      at = ++retry_at;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(U'%', next) == std::u32string_view::npos;
}

Type common_number(const Type& left, const Type& right) {
  if (left.kind == Kind::floating || right.kind == Kind::floating) return Type::of(Kind::floating);
  if (left.is_integer() && right.is_integer()) return Type::of(std::max(left.kind, right.kind));
  if (left.kind == Kind::number || right.kind == Kind::number) return Type::number();
  const int scale = std::max(left.scale, right.scale);
  const int whole_digits = std::max(left.digit_count() - left.scale, right.digit_count() - right.scale);
  return Type::decimal(std::min(max_precision, whole_digits + scale), scale);
}

Type common_string(const Type& left, const Type& right) {
  const Kind varying = left.is_bytes() ? Kind::varbyte : Kind::varchar;
  Type type = Type::text(left.kind == right.kind ? left.kind : varying, std::max(left.length, right.length));
  type.case_specific = left.case_specific || right.case_specific;
  return type;
}

Type common_pair(const Type& left, const ExprPtr& other, const Settings& settings) {
  const Type& right = other->type;
  if (left.kind == Kind::null || right.kind == Kind::null) return left.kind == Kind::null ? right : left;
  if (left.is_numeric() && right.is_numeric()) return common_number(left, right);
  if ((left.is_text() || left.is_bytes()) && same_family(left, right)) return common_string(left, right);
  if (left.is_text() && right.is_numeric()) return common_string(left, as_text(other, settings)->type);
  if (left.is_numeric() && right.is_text()) {
    return common_string(as_text(make_constant({}, left), settings)->type, right);
  }
  // Teradata refuses text beside a date; reading the text is the only meaning that such a script can have.
  if (left.is_text() != right.is_text() && !left.is_bytes() && !right.is_bytes()) return left.is_text() ? right : left;
  if (!same_family(left, right)) {
    throw TypeError(fmt::format("the results {} and {} have no common type", to_string(left), to_string(right)));
  }
  Type type = left;
  type.scale = std::max(left.scale, right.scale);
  type.precision = std::max(left.precision, right.precision);
  type.zoned = left.zoned || right.zoned;
  type.first_unit = std::min(left.first_unit, right.first_unit);
  type.last_unit = std::max(left.last_unit, right.last_unit);
  return type;
}

ExprPtr as_result(const ExprPtr& value, const Type& type, const Settings& settings) {
  const Type& from = value->type;
  const bool same_string =
      type.is_text() && from.kind == type.kind && (from.kind != Kind::character || from.length == type.length);
  return same_string || type.kind == Kind::boolean ? value : implicitly(value, type, settings);
}

ExprPtr connective(Expr::Form form, const char* name, Exprs conditions) {
  if (conditions.size() == 1) return conditions.front();
  return make_node({.form = form, .type = boolean, .name = name, .arguments = std::move(conditions)});
}

}  // namespace

std::partial_ordering compare_values(const Value& left, const Value& right, const Type& type) {
  if (type.is_exact()) return compare_exact(left, right);
  if (type.kind == Kind::floating) return left.real() <=> right.real();
  if (type.is_text()) return compare_text(left.text(), right.text(), type.case_specific);
  if (left.state() == Value::State::text) return left.text() <=> right.text();
  return left.integer() <=> right.integer();
}

std::pair<ExprPtr, ExprPtr> comparable(const ExprPtr& left, const ExprPtr& right, const Settings& settings) {
  const ExprPtr first = meet(left, right->type, settings);
  const ExprPtr second = meet(right, first->type, settings);
  if (!same_family(first->type, second->type)) {
    throw TypeError(fmt::format("{} cannot be compared with {}", to_string(left->type), to_string(right->type)));
  }
  return {first, second};
}

ExprPtr comparison(std::string_view op, const ExprPtr& left, const ExprPtr& right, const Settings& settings) {
  const auto [first, second] = comparable(left, right, settings);
  Type type = first->type;
  type.case_specific |= second->type.case_specific;
  const bool if_less = op.front() == '<';
  const bool if_equal = op.back() == '=';
  const bool if_greater = op.find('>') != std::string_view::npos;
  return make_strict(std::string(op), boolean, {first, second}, [=](const Value* in, Frame&) {
    const std::partial_ordering order = compare_values(in[0], in[1], type);
    return Value::truth(order < 0 ? if_less : order == 0 ? if_equal : if_greater);
  });
}

ExprPtr like(const ExprPtr& text, const ExprPtr& pattern, const ExprPtr& escape, const Settings& settings) {
  Exprs arguments{as_text(text, settings), as_text(pattern, settings)};
  if (escape) arguments.push_back(as_text(escape, settings));
  const bool case_specific = text->type.case_specific || pattern->type.case_specific;
  return make_strict("LIKE", boolean, std::move(arguments),
                     [case_specific, escapes = escape != nullptr](const Value* in, Frame&) {
                       const auto characters = [&](const Value& value) {
                         return to_code_points(case_specific ? value.text() : to_upper(value.text()));
                       };
                       const std::u32string mark = escapes ? characters(in[2]) : std::u32string(1, U'\0');
                       if (mark.size() != 1) return Value(Fault::bad_argument);
                       return Value::truth(matches_like(characters(in[0]), characters(in[1]), mark.front()));
                     });
}

ExprPtr is_null(const ExprPtr& operand) {
  return make_tolerant("IS NULL", boolean, {operand},
                       [](const Value* in, Frame&) { return Value::truth(!in->is_present()); });
}

ExprPtr as_condition(const ExprPtr& value, const Settings& settings) {
  if (value->type.kind == Kind::boolean) return value;
  if (!value->type.is_numeric() && value->type.kind != Kind::null) {
    throw TypeError(fmt::format("expected a condition here, not {}", to_string(value->type)));
  }
  return comparison("<>", value, make_integer(0), settings);
}

ExprPtr logical_not(const ExprPtr& condition) {
  return make_strict("NOT", boolean, {condition}, [](const Value* in, Frame&) { return Value::truth(!in->is_true()); });
}

ExprPtr all_of(Exprs conditions) { return connective(Expr::Form::all, "AND", std::move(conditions)); }
ExprPtr any_of(Exprs conditions) { return connective(Expr::Form::any, "OR", std::move(conditions)); }

Type common_type(const Exprs& results, const Settings& settings) {
  Type type;
  for (const ExprPtr& result : results) type = common_pair(type, result, settings);
  type.held_as_double = false;
  return type;
}

ExprPtr choice(Exprs parts, const Settings& settings) {
  const auto is_result = [&parts](std::size_t i) { return i % 2 == 1 || i + 1 == parts.size(); };
  Exprs results;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (is_result(i)) results.push_back(parts[i]);
  }
  const Type type = common_type(results, settings);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i] = is_result(i) ? as_result(parts[i], type, settings) : as_condition(parts[i], settings);
  }
  return make_node({.form = Expr::Form::choice, .type = type, .name = "CASE", .arguments = std::move(parts)});
}

ExprPtr first_present(Exprs values, const Settings& settings) {
  const Type type = common_type(values, settings);
  for (ExprPtr& value : values) value = as_result(value, type, settings);
  return make_node({.form = Expr::Form::coalesce, .type = type, .name = "COALESCE", .arguments = std::move(values)});
}

}  // namespace mload
