// Functions of numbers, and those that choose between values.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/value/conversion.hpp"
#include "runtime/value/functions.hpp"
#include "runtime/value/number_picture.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

ExprPtr number(const Call& call) { return as_number(call.arguments[0], call.settings); }
ExprPtr null() { return make_constant({}, {}); }

Type computed(Type type) {
  type.held_as_double = false;
  return type;
}

ExprPtr absolute(const Call& call) {
  const ExprPtr value = number(call);
  const Type type = computed(value->type);
  return call.strict(type, {value}, [type](const Value* in, Frame&) {
    if (type.kind == Kind::floating) return Value::real(std::abs(in->real()));
    return fit_exact(Value::exact(magnitude(in->digits()), in->scale()), type);
  });
}

Value round_to(const Value& value, std::int64_t places, Rounding rounding) {
  if (!value.is_present() || places >= value.scale()) return value;
  if (value.scale() - places > max_precision) return Value::exact(0, value.scale());
  const auto dropped = static_cast<int>(value.scale() - places);
  const Value kept = rescale(Value::exact(value.digits(), dropped), 0, rounding);
  const Value restored = rescale(kept, dropped, rounding);
  return restored.is_fault() ? restored : Value::exact(restored.digits(), value.scale());
}

ExprPtr round_or_truncate(const Call& call) {
  if (call.arguments[0]->type.is_datetime() && call.name == "ROUND")
    throw TypeError("ROUND of a date or time is not supported");
  if (call.arguments[0]->type.is_datetime()) return truncate_date(call);
  const ExprPtr value = number(call);
  Type type = computed(value->type);
  if (type.kind == Kind::decimal) type.precision = std::min(max_precision, type.precision + 1);
  if (type.is_integer()) type.kind = std::max(type.kind, Kind::integer);
  const Rounding rounding = call.name == "ROUND" ? Rounding::half_away : Rounding::truncate;
  return call.strict(type, {value, call.integer_or(1, 0)}, [type, rounding](const Value* in, Frame&) {
    if (type.kind != Kind::floating) {
      const Value rounded = fit_exact(round_to(in[0], in[1].integer(), rounding), type);
      return rounded.is_fault() ? rounded : rescale(rounded, type.scale, rounding);
    }
    const Value rounded = round_to(real_to_exact(in[0].real(), floating_scale, rounding), in[1].integer(), rounding);
    return rounded.is_fault() ? in[0] : Value::real(to_double(rounded));
  });
}

ExprPtr floor_or_ceiling(const Call& call) {
  const ExprPtr value = number(call);
  Type type = computed(value->type);
  if (type.kind == Kind::decimal) type.precision = std::min(max_precision, type.precision + 1);
  return call.strict(type, {value}, [type, step = call.name == "FLOOR" ? -1 : 1](const Value* in, Frame&) {
    if (type.kind == Kind::floating) return Value::real(step < 0 ? std::floor(in->real()) : std::ceil(in->real()));
    const Int128 unit = power_of_ten(in->scale());
    const Int128 whole = in->digits() / unit + (in->digits() % unit * step > 0 ? step : 0);
    return fit_exact(rescale(Value::exact(whole), type.scale, Rounding::truncate), type);
  });
}

ExprPtr real_function(const Call& call) {
  using Math = double (*)(double);
  const Math math = call.name == "SQRT"  ? Math([](double x) { return std::sqrt(x); })
                    : call.name == "EXP" ? Math([](double x) { return std::exp(x); })
                    : call.name == "LN"  ? Math([](double x) { return std::log(x); })
                                         : Math([](double x) { return std::log10(x); });
  const Type real = Type::of(Kind::floating);
  return call.strict(real, {call.as(0, real)}, [math](const Value* in, Frame&) {
    const double result = math(in->real());
    return std::isfinite(result) ? Value::real(result) : Fault::bad_argument;
  });
}

ExprPtr power(const Call& call) { return arithmetic("**", call.arguments[0], call.arguments[1], call.settings); }
ExprPtr modulo(const Call& call) { return arithmetic("MOD", call.arguments[0], call.arguments[1], call.settings); }

ExprPtr null_if_equal(const ExprPtr& value, const ExprPtr& other, const Settings& settings) {
  return choice({comparison("=", value, other, settings), null(), value}, settings);
}

ExprPtr null_if(const Call& call) { return null_if_equal(call.arguments[0], call.arguments[1], call.settings); }
ExprPtr null_if_zero(const Call& call) { return null_if_equal(number(call), make_integer(0), call.settings); }
ExprPtr coalesce(const Call& call) { return first_present(call.arguments, call.settings); }

ExprPtr zero_if_null(const Call& call) {
  const ExprPtr value = number(call);
  const ExprPtr zero = implicitly(make_integer(0), value->type, call.settings);
  return first_present({value, zero}, call.settings);
}

ExprPtr extreme(const Call& call) {
  const Type type = common_type(call.arguments, call.settings);
  ExprPtr best = call.as(0, type);
  for (std::size_t i = 1; call.has(i); ++i) {
    best = call.strict(type, {best, call.as(i, type)}, [type, least = call.name == "LEAST"](const Value* in, Frame&) {
      const std::partial_ordering order = compare_values(in[1], in[0], type);
      return (least ? order < 0 : order > 0) ? in[1] : in[0];
    });
  }
  return best;
}

// An Oracle number picture, such as 'FM9,990.00', in Teradata's symbols.
struct OraclePicture {
  explicit OraclePicture(std::string_view picture) {
    std::string upper = to_upper(picture);
    trimmed = upper.starts_with("FM");
    if (trimmed) upper.erase(0, 2);
    const std::size_t point = std::min(upper.find_first_of(".D"), upper.size());
    // Leading zeros show from the first 0, and a whole number always shows its last digit.
    const std::size_t zeros = std::min(upper.find('0'), point == upper.size() ? upper.rfind('9') : point);
    const char sign = upper.starts_with('S') ? '+' : '-';
    if (upper.find_first_not_of("90.D,G$", sign == '+' ? 1 : 0) != std::string::npos) {
      throw TypeError(fmt::format("the number picture '{}' may hold FM, S, $, 9, 0, G and D only", picture));
    }
    format = upper.find('$') == std::string::npos ? std::string(1, sign) : std::string{sign, '$'};
    const char floating = format.back();
    for (std::size_t i = 0; i < upper.size(); ++i) {
      if (is_digit(upper[i])) format += i < zeros ? floating : '9';
      if (upper[i] == 'G' || upper[i] == ',') format += ',';
      if (i == point) format += '.';
    }
    for (std::size_t i = upper.size(); trimmed && i > point && upper[i - 1] == '9'; --i) ++optional_zeros;
  }

  std::string format;
  bool trimmed = false;
  std::size_t optional_zeros = 0;
};

// Stricter than assignment: no editing symbols but those of the picture, and bad text is NULL.
ExprPtr to_number(const Call& call) {
  const bool edited = call.has(1);
  if (edited) std::ignore = OraclePicture(call.literal(1));
  Exprs arguments{call.text(0)};
  if (edited) arguments.push_back(call.text(1));
  return call.strict(Type::number(), std::move(arguments), [edited](const Value* in, Frame&) {
    const std::string_view text = trim(in->text());
    const bool suits = text.find_first_not_of(edited ? "0123456789+-.,$" : "0123456789+-.eE") == std::string_view::npos;
    const std::size_t last_sign = text.find_last_of("+-");
    const bool signs_lead =
        last_sign == std::string_view::npos || last_sign == 0 || ascii_upper(text[last_sign - 1]) == 'E';
    if (!suits || !signs_lead || text.find_first_of("0123456789") >= text.find_first_of("eE")) return Value();
    const Value value = read_exact(text, {}, floating_scale, Rounding::half_away);
    return value.is_fault() ? Value() : value;
  });
}

constexpr Function functions[]{
    {"ABS", 1, 1, absolute},
    {"ROUND", 1, 2, round_or_truncate},
    {"TRUNC", 1, 2, round_or_truncate},
    {"FLOOR", 1, 1, floor_or_ceiling},
    {"CEILING", 1, 1, floor_or_ceiling},
    {"CEIL", 1, 1, floor_or_ceiling, "CEILING"},
    {"SQRT", 1, 1, real_function},
    {"EXP", 1, 1, real_function},
    {"LN", 1, 1, real_function},
    {"LOG", 1, 1, real_function},
    {"POWER", 2, 2, power},
    {"MOD", 2, 2, modulo},
    {"TO_NUMBER", 1, 2, to_number},
    {"NULLIF", 2, 2, null_if},
    {"NULLIFZERO", 1, 1, null_if_zero},
    {"ZEROIFNULL", 1, 1, zero_if_null},
    {"COALESCE", 2, many, coalesce},
    {"NVL", 2, 2, coalesce},
    {"LEAST", 1, 128, extreme},
    {"GREATEST", 1, 128, extreme},
};

}  // namespace

std::span<const Function> number_functions() { return functions; }

ExprPtr number_to_char(const Call& call) {
  const ExprPtr value = implicitly(number(call), Type::number(), call.settings);
  if (!call.has(1)) {
    return call.strict(Type::varchar(max_precision + 2), {value}, [](const Value* in, Frame& frame) {
      append_decimal(frame.scratch, without_trailing_zeros(*in));
      const std::size_t first = frame.scratch.starts_with('-') ? 1 : 0;
      if (frame.scratch.compare(first, 2, "0.") == 0) frame.scratch.erase(first, 1);
      return frame.take_scratch();
    });
  }
  const OraclePicture oracle(call.literal(1));
  const NumberPicture picture(oracle.format, value->type);
  const auto kernel = [oracle, picture](const Value* in, Frame& frame) {
    std::string& text = frame.scratch;
    if (!picture.append(text, *in, Rounding::half_away)) text.assign(static_cast<std::size_t>(picture.width()), '#');
    for (std::size_t n = 0; n < oracle.optional_zeros && text.ends_with('0'); ++n) text.pop_back();
    if (oracle.trimmed) text = std::string(trim(text));
    return frame.take_scratch();
  };
  return call.strict(Type::varchar(picture.width()), {value, call.text(1)}, kernel);
}

}  // namespace mload
