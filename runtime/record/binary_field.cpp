#include "runtime/record/binary_field.hpp"

#include <bit>
#include <cmath>

#include "runtime/value/calendar.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/conversion.hpp"

namespace mload {
namespace {

// Two's complement, of up to 16 bytes.
Int128 read_signed(std::string_view bytes, bool big_endian) {
  if (bytes.empty()) return 0;
  const auto at = [&](std::size_t i) { return bytes[big_endian ? i : bytes.size() - 1 - i]; };
  UInt128 number = static_cast<signed char>(at(0)) < 0 ? ~UInt128{0} : 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) number = number << 8U | static_cast<unsigned char>(at(i));
  return static_cast<Int128>(number);
}

Value read_packed(std::string_view bytes, int scale) {
  Int128 digits = 0;
  for (std::size_t nibble = 0; nibble + 1 < bytes.size() * 2; ++nibble) {
    const unsigned byte = static_cast<unsigned char>(bytes[nibble / 2]);
    const unsigned digit = nibble % 2 == 0 ? byte >> 4U : byte & 0xFU;
    if (digit > 9) return Fault::bad_packed_decimal;
    if (digits >= power_of_ten(max_precision - 1)) return Fault::overflow;
    digits = digits * 10 + digit;
  }
  const unsigned sign = static_cast<unsigned char>(bytes.back()) & 0xFU;
  if (sign < 0xA) return Fault::bad_packed_decimal;
  return Value::exact(sign == 0xB || sign == 0xD ? -digits : digits, scale);
}

Value read_float(std::string_view bytes, bool mainframe) {
  const std::uint64_t bits = read_unsigned(bytes, mainframe);
  if (!mainframe) {
    const auto number = std::bit_cast<double>(bits);
    return std::isfinite(number) ? Value::real(number) : Fault::overflow;
  }
  // A sign, a power of 16 and a 56-bit fraction.
  const int exponent = static_cast<int>(bits >> 56U & 0x7FU) - 64;
  const double size = std::ldexp(static_cast<double>(bits & ((1ULL << 56U) - 1)), 4 * exponent - 56);
  return Value::real(bits >> 63U == 0 ? size : -size);
}

// A two-byte scale, then the digits.
Value read_number(std::string_view bytes, bool mainframe) {
  if (bytes.empty()) return Value::exact(0);
  if (bytes.size() < 2) return Fault::short_record;
  if (bytes.size() > 2 + sizeof(Int128)) return Fault::overflow;
  const auto scale = static_cast<int>(read_signed(bytes.substr(0, 2), mainframe));
  const Value digits = checked_exact(read_signed(bytes.substr(2), mainframe), 0);
  if (digits.is_fault() || scale < -max_precision || scale > 2 * max_precision) return Fault::overflow;
  if (scale < 0) return multiply(digits, Value::exact(power_of_ten(-scale)), 0, Rounding::truncate);
  const int excess = std::max(scale - max_precision, 0);
  const Value kept = rescale(Value::exact(digits.digits(), excess), 0, Rounding::half_away);
  return without_trailing_zeros(Value::exact(kept.digits(), scale - excess));
}

// One end of a period: microseconds, a date if it is a timestamp, hour and minute in UTC, and perhaps a zone.
Value read_moment(std::string_view bytes, const Type& type, bool mainframe) {
  const auto take = [&](std::size_t size) {
    const auto number = static_cast<std::int64_t>(read_signed(bytes.substr(0, size), mainframe));
    bytes.remove_prefix(size);
    return number;
  };
  if (type.element == Kind::date) return date_from_internal(take(4));
  const std::int64_t microseconds = take(4);
  Value day = Value::exact(0);
  if (type.element == Kind::timestamp) {
    const std::int64_t year = take(2);
    const std::int64_t month = take(1);
    day = make_date(year, month, take(1));
  }
  const std::int64_t hour = take(1);
  const std::int64_t minute = take(1);
  const std::int64_t zone_hours = type.zoned ? take(1) - 16 : 0;
  const std::int64_t zone = type.zoned ? zone_hours * 60 + (zone_hours < 0 ? -1 : 1) * take(1) : 0;
  const bool in_range = hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && microseconds >= 0 &&
                        microseconds < minute_length && std::abs(zone) <= 14LL * 60;
  if (day.is_fault() || !in_range) return Fault::bad_period;
  return Value::zoned(day.integer() * day_length + hour * hour_length + minute * minute_length + microseconds,
                      static_cast<int>(zone));
}

Value decode_period(std::string_view bytes, const Type& type, bool mainframe, Arena& arena) {
  if (bytes.size() != extent_of({.type = type}, {}).size) return Fault::short_record;
  const std::size_t half = bytes.size() / 2;
  return make_period(read_moment(bytes.substr(0, half), type, mainframe),
                     read_moment(bytes.substr(half), type, mainframe), type, arena);
}

}  // namespace

Value decode_binary(std::string_view bytes, const Type& type, bool mainframe, Arena& arena) {
  switch (type.kind) {
    case Kind::decimal:
      return fit_exact(
          mainframe ? read_packed(bytes, type.scale) : checked_exact(read_signed(bytes, false), type.scale), type);
    case Kind::number: {
      const Value number = read_number(bytes, mainframe);
      return number.is_fault() ? number : fit_exact(rescale(number, type.scale, Rounding::half_away), type);
    }
    case Kind::floating: return read_float(bytes, mainframe);
    case Kind::date: {
      const Int128 internal = read_signed(bytes, mainframe);
      return internal == 0 ? Value() : date_from_internal(internal);
    }
    case Kind::period: return decode_period(bytes, type, mainframe, arena);
    default: return Value::exact(read_signed(bytes, mainframe));
  }
}

}  // namespace mload
