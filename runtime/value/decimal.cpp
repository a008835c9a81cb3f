#include "runtime/value/decimal.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace mload {
namespace {

using Wide = boost::multiprecision::int512_t;

constexpr int digits_in_64_bits = 18;

Wide wide_power(int exponent) { return boost::multiprecision::pow(Wide(10), static_cast<unsigned>(exponent)); }

template <typename Integer>
Integer rounded_quotient(const Integer& dividend, const Integer& divisor, Rounding rounding) {
  Integer quotient = dividend / divisor;
  Integer rest = dividend % divisor;
  if (rest == 0 || rounding == Rounding::truncate) return quotient;
  if (rest < 0) rest = -rest;
  const Integer lack = (divisor < 0 ? Integer(-divisor) : divisor) - rest;
  const bool away = rest > lack || (rest == lack && (rounding == Rounding::half_away || quotient % 2 != 0));
  if (!away) return quotient;
  return (dividend < 0) == (divisor < 0) ? Integer(quotient + 1) : Integer(quotient - 1);
}

// dividend / divisor at the wanted scale.
Value wide_ratio(const Wide& dividend, const Wide& divisor, int scale, Rounding rounding) {
  static const Wide limit = wide_power(max_precision);
  const bool floats = scale == floating_scale;
  for (int tried = floats ? max_precision : scale; tried >= 0; --tried) {
    const Wide digits = rounded_quotient<Wide>(dividend * wide_power(tried), divisor, rounding);
    if (abs(digits) < limit) {
      const Value result = Value::exact(static_cast<Int128>(digits), tried);
      return floats ? without_trailing_zeros(result) : result;
    }
    if (!floats) break;
  }
  return Fault::overflow;
}

// Whether the number can be scaled up by `shift` digits without leaving 128 bits.
bool is_small(const Value& number, int shift) { return number.fits_64_bits() && shift <= digits_in_64_bits; }

// Applies `operation` to both numbers at their common scale.
template <typename Operation>
Value aligned(const Value& left, const Value& right, int scale, Rounding rounding, Operation operation) {
  const int common = std::max(left.scale(), right.scale());
  const int left_shift = common - left.scale();
  const int right_shift = common - right.scale();
  if (is_small(left, left_shift) && is_small(right, right_shift)) {
    const Int128 digits =
        operation(left.digits() * power_of_ten(left_shift), right.digits() * power_of_ten(right_shift));
    return rescale(Value::exact(digits, common), scale, rounding);
  }
  const Wide digits = operation(left.digits() * wide_power(left_shift), right.digits() * wide_power(right_shift));
  return wide_ratio(digits, wide_power(common), scale, rounding);
}

}  // namespace

Value without_trailing_zeros(const Value& number) {
  Int128 digits = number.digits();
  int scale = number.scale();
  for (; scale > 0 && digits % 10 == 0; --scale) digits /= 10;
  return Value::exact(digits, scale);
}

Value rescale(const Value& number, int scale, Rounding rounding) {
  if (scale == floating_scale) return without_trailing_zeros(number);
  const int shift = scale - number.scale();
  if (shift == 0) return number;
  if (shift < 0) return Value::exact(rounded_quotient(number.digits(), power_of_ten(-shift), rounding), scale);
  if (magnitude(number.digits()) >= power_of_ten(max_precision - shift)) return Fault::overflow;
  return Value::exact(number.digits() * power_of_ten(shift), scale);
}

Value add(const Value& left, const Value& right, int scale, Rounding rounding) {
  return aligned(left, right, scale, rounding, std::plus{});
}

Value remainder(const Value& left, const Value& right, int scale, Rounding rounding) {
  if (right.digits() == 0) return Fault::division_by_zero;
  return aligned(left, right, scale, rounding, std::modulus{});
}

Value multiply(const Value& left, const Value& right, int scale, Rounding rounding) {
  const int natural = left.scale() + right.scale();
  if (left.fits_64_bits() && right.fits_64_bits() && natural <= max_precision) {
    return rescale(Value::exact(left.digits() * right.digits(), natural), scale, rounding);
  }
  return wide_ratio(Wide(left.digits()) * right.digits(), wide_power(natural), scale, rounding);
}

Value divide(const Value& left, const Value& right, int scale, Rounding rounding) {
  if (right.digits() == 0) return Fault::division_by_zero;
  const int shift = scale + right.scale() - left.scale();
  if (scale != floating_scale && shift >= 0 && is_small(left, shift)) {
    return checked_exact(rounded_quotient(left.digits() * power_of_ten(shift), right.digits(), rounding), scale);
  }
  return wide_ratio(left.digits() * wide_power(right.scale()), right.digits() * wide_power(left.scale()), scale,
                    rounding);
}

std::strong_ordering compare_exact(const Value& left, const Value& right) {
  if (left.scale() == right.scale()) return left.digits() <=> right.digits();
  if (left.scale() > right.scale()) return 0 <=> compare_exact(right, left);
  const Value raised = rescale(left, right.scale(), Rounding::truncate);
  return raised.is_fault() ? left.digits() <=> 0 : raised.digits() <=> right.digits();
}

double to_double(const Value& number) {
  // One division of two exact doubles is correctly rounded.
  if (magnitude(number.digits()) < power_of_ten(digits_in_double) && number.scale() <= digits_in_64_bits) {
    return static_cast<double>(number.integer()) /
           static_cast<double>(static_cast<std::int64_t>(power_of_ten(number.scale())));
  }
  std::string text;
  append_decimal(text, number);
  double result = 0;
  std::from_chars(text.data(), text.data() + text.size(), result);
  return result;
}

bool survives_double(const Value& number) {
  if (magnitude(number.digits()) < power_of_ten(digits_in_double)) return true;
  const Value shortest = without_trailing_zeros(number);
  return shortest.scale() == 0 ? shortest.fits_64_bits()
                               : magnitude(shortest.digits()) < power_of_ten(digits_in_double);
}

void append_decimal(std::string& out, const Value& number) {
  if (number.digits() < 0) out += '-';
  const std::size_t start = out.size();
  const auto digits = static_cast<UInt128>(magnitude(number.digits()));
  if (number.fits_64_bits()) {
    const fmt::format_int text(static_cast<std::uint64_t>(digits));
    out.append(text.data(), text.size());
  } else {
    out += fmt::to_string(digits);
  }
  const auto scale = static_cast<std::size_t>(number.scale());
  if (scale == 0) return;
  if (const std::size_t written = out.size() - start; written <= scale) out.insert(start, scale + 1 - written, '0');
  out.insert(out.size() - scale, 1, '.');
}

}  // namespace mload
