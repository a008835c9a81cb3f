#include "runtime/value/interval.hpp"

#include <fmt/format.h>

#include <array>

#include "runtime/value/calendar.hpp"
#include "runtime/value/decimal.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

TimeUnit next(TimeUnit unit) { return static_cast<TimeUnit>(static_cast<int>(unit) + 1); }
char separator_before(TimeUnit unit) { return "?-? ::"[static_cast<int>(unit)]; }

// Removes up to `most` leading digits; -1 if there are none.
std::int64_t take_digits(std::string_view& text, int most) {
  std::int64_t number = -1;
  for (; most > 0 && !text.empty() && is_digit(text.front()); --most, text.remove_prefix(1)) {
    number = std::max<std::int64_t>(number, 0) * 10 + (text.front() - '0');
  }
  return number;
}

}  // namespace

std::int64_t unit_length(TimeUnit unit) {
  static constexpr std::array<std::int64_t, 6> lengths{12, 1, day_length, hour_length, minute_length, second_length};
  return lengths.at(static_cast<std::size_t>(unit));
}

Value fit_interval(Int128 amount, const Type& type) {
  if (magnitude(amount) / unit_length(type.first_unit) >= power_of_ten(type.precision)) return Fault::interval_overflow;
  const Int128 step =
      type.last_unit == TimeUnit::second ? power_of_ten(max_second_digits - type.scale) : unit_length(type.last_unit);
  return Value::exact(amount - amount % step);
}

Value read_interval(std::string_view text, const Type& type) {
  text = trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text = trim_left(text.substr(1));
  const std::int64_t leading = take_digits(text, 18);
  if (leading < 0) return Fault::bad_interval;
  Int128 amount = Int128{leading} * unit_length(type.first_unit);
  for (TimeUnit unit = type.first_unit; unit != type.last_unit; unit = next(unit)) {
    if (!text.starts_with(separator_before(next(unit)))) return Fault::bad_interval;
    text.remove_prefix(1);
    const std::int64_t part = take_digits(text, 2) * unit_length(next(unit));
    if (part < 0 || part >= unit_length(unit)) return Fault::bad_interval;
    amount += part;
  }
  if (type.last_unit == TimeUnit::second && text.starts_with('.')) {
    text.remove_prefix(1);
    const std::size_t before = text.size();
    const std::int64_t fraction = take_digits(text, type.scale);
    if (fraction < 0) return Fault::bad_interval;
    amount += fraction * power_of_ten(max_second_digits - static_cast<int>(before - text.size()));
  }
  return text.empty() ? fit_interval(negative ? -amount : amount, type) : Fault::bad_interval;
}

void append_interval(std::string& out, const Value& value, const Type& type) {
  const std::int64_t amount = std::abs(value.integer());
  out += fmt::format("{}{}", value.integer() < 0 ? "-" : "", amount / unit_length(type.first_unit));
  for (TimeUnit unit = type.first_unit; unit != type.last_unit; unit = next(unit)) {
    out += fmt::format("{}{:02}", separator_before(next(unit)), amount % unit_length(unit) / unit_length(next(unit)));
  }
  if (type.last_unit == TimeUnit::second && type.scale > 0) {
    out += fmt::format(".{:06}", amount % second_length).substr(0, static_cast<std::size_t>(type.scale) + 1);
  }
}

int interval_width(const Type& type) {
  const int fraction = type.last_unit == TimeUnit::second && type.scale > 0 ? type.scale + 1 : 0;
  return 1 + type.precision + 3 * (static_cast<int>(type.last_unit) - static_cast<int>(type.first_unit)) + fraction;
}

}  // namespace mload
