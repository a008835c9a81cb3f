#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>

#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

// Exact arithmetic on up to 38 digits. A result that does not fit is Fault::overflow.
namespace mload {

enum class Rounding : std::uint8_t { truncate, half_even, half_away };

inline constexpr int digits_in_double = 15;

inline constexpr auto powers_of_ten = [] {
  std::array<Int128, max_precision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr Int128 power_of_ten(int exponent) { return powers_of_ten[static_cast<std::size_t>(exponent)]; }
constexpr Int128 magnitude(Int128 number) { return number < 0 ? -number : number; }

inline Value checked_exact(Int128 digits, int scale) {
  const Int128 limit = power_of_ten(max_precision);
  return digits > -limit && digits < limit ? Value::exact(digits, scale) : Fault::overflow;
}

// With floating_scale, these keep as many digits as fit and drop trailing zeros.
Value rescale(const Value& number, int scale, Rounding rounding);
Value add(const Value& left, const Value& right, int scale, Rounding rounding);
Value multiply(const Value& left, const Value& right, int scale, Rounding rounding);
Value divide(const Value& left, const Value& right, int scale, Rounding rounding);
Value remainder(const Value& left, const Value& right, int scale, Rounding rounding);

inline Value negate(const Value& number) { return Value::exact(-number.digits(), number.scale()); }
Value without_trailing_zeros(const Value& number);
std::strong_ordering compare_exact(const Value& left, const Value& right);
double to_double(const Value& number);

// Whether a 64-bit integer or a double gives the number back exactly.
bool survives_double(const Value& number);

// Appends the number as -12.50.
void append_decimal(std::string& out, const Value& number);

}  // namespace mload
