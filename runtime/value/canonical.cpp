#include "runtime/value/canonical.hpp"

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "runtime/value/calendar.hpp"
#include "runtime/value/interval.hpp"
#include "runtime/value/number_reader.hpp"
#include "runtime/value/text.hpp"
#include "runtime/value/time_picture.hpp"

namespace mload {
namespace {

void put_two_digits(char* out, std::int64_t number) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
}

// Spelled out rather than through a picture: SQLite stores every date this way.
void append_date(std::string& out, std::int64_t days) {
  const CivilDate date = civil_date(days);
  std::array<char, 11> text{"0000-00-00"};
  put_two_digits(text.data(), date.year / 100);
  put_two_digits(&text[2], date.year % 100);
  put_two_digits(&text[5], date.month);
  put_two_digits(&text[8], date.day);
  out.append(text.data(), text.size() - 1);
}

void append_time(std::string& out, const Value& value, const Type& type) {
  const std::int64_t time = time_of_day(wall_clock(value));
  std::array<char, 16> text{"00:00:00.000000"};
  put_two_digits(text.data(), time / hour_length);
  put_two_digits(&text[3], time / minute_length % 60);
  put_two_digits(&text[6], time / second_length % 60);
  put_two_digits(&text[9], time / 10000 % 100);
  put_two_digits(&text[11], time / 100 % 100);
  put_two_digits(&text[13], time % 100);
  const bool whole = type.scale == 0 || (type.short_fraction && time % second_length == 0);
  out.append(text.data(), whole ? 8 : 9 + static_cast<std::size_t>(type.scale));
  if (type.zoned) out += zone_text(value.zone_minutes());
}

const TimePicture& iso_picture(const Type& type) {
  const auto make = [](Kind kind, bool zoned) {
    return TimePicture::teradata("", Type::clock(kind, max_second_digits, zoned), {.ansi_dates = true});
  };
  static const std::array pictures{make(Kind::date, false), make(Kind::time, false), make(Kind::time, true),
                                   make(Kind::timestamp, false), make(Kind::timestamp, true)};
  if (type.kind == Kind::date) return pictures[0];
  return pictures.at((type.kind == Kind::time ? 1U : 3U) + (type.zoned ? 1U : 0U));
}

Value read_hex(std::string_view text, Arena& arena) {
  if (text.starts_with("\\x")) text.remove_prefix(2);
  if (text.size() % 2 != 0 || text.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    return Fault::unreadable;
  }
  char* bytes = arena.allocate(text.size() / 2);
  return Value::text({bytes, boost::algorithm::unhex(text.begin(), text.end(), bytes)});
}

Value read_double(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? Value::real(number) : Fault::unreadable;
}

Value read_as(std::string_view text, const Type& type, Arena& arena) {
  if (type.kind == Kind::character && !type.pad_specific) return Value::text(trim_right(text));
  if (type.is_text() || type.kind == Kind::period) return Value::text(text);
  if (type.is_bytes()) return read_hex(text, arena);
  if (type.is_datetime()) return iso_picture(type).read(text);
  if (type.kind == Kind::interval) return read_interval(text, type);
  if (type.kind == Kind::floating) return read_double(text);
  return text.empty() ? Fault::unreadable : read_exact(text, {}, type.scale, Rounding::half_even);
}

}  // namespace

void append_canonical(std::string& out, const Value& value, const Type& type) {
  switch (type.kind) {
    case Kind::floating: fmt::format_to(std::back_inserter(out), "{}", value.real()); break;
    case Kind::character:
    case Kind::varchar:
    case Kind::opaque:
    case Kind::period: out += value.text(); break;
    case Kind::byte:
    case Kind::varbyte: boost::algorithm::hex(value.text(), std::back_inserter(out)); break;
    case Kind::date: append_date(out, value.integer()); break;
    case Kind::timestamp:
      append_date(out, day_of(wall_clock(value)));
      out += ' ';
      [[fallthrough]];
    case Kind::time: append_time(out, value, type); break;
    case Kind::interval: append_interval(out, value, type); break;
    default: append_decimal(out, value);
  }
}

std::string to_canonical(const Value& value, const Type& type) {
  std::string text;
  append_canonical(text, value, type);
  return text;
}

Value read_canonical(std::string_view text, const Type& type, Arena& arena) {
  const Value value = read_as(text, type, arena);
  return value.is_fault() ? Fault::unreadable : value;
}

Value make_period(const Value& begin, const Value& end, const Type& type, Arena& arena) {
  if (!begin.is_present() || !end.is_present() || begin.integer() >= end.integer()) return Fault::bad_period;
  const Type element = type.element_type();
  const std::string text = fmt::format("('{}', '{}')", to_canonical(begin, element), to_canonical(end, element));
  return Value::text(arena.copy(text), true);
}

Value read_period(std::string_view text, const Type& type, Arena& arena) {
  text = trim(text);
  const std::size_t comma = text.find(',');
  if (!text.starts_with('(') || !text.ends_with(')') || comma == std::string_view::npos) return Fault::bad_period;
  const auto bound = [&](std::string_view part) {
    const Value value = iso_picture(type.element_type()).read(strip(trim(part), "'", true, true));
    const bool too_fine = type.element != Kind::date && value.is_present() &&
                          value.digits() % power_of_ten(max_second_digits - type.scale) != 0;
    return too_fine ? Fault::bad_period : value;
  };
  return make_period(bound(text.substr(1, comma - 1)), bound(text.substr(comma + 1, text.size() - comma - 2)), type,
                     arena);
}

}  // namespace mload
