#include "runtime/value/number_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "runtime/value/text.hpp"

namespace mload {
namespace {

// Significant digits times a power of ten.
class Digits {
 public:
  void push(char digit, bool in_fraction) {
    if (in_fraction) --exponent;
    if (count_ == 0 && digit == '0') return;
    if (count_ < capacity) {
      digits_[static_cast<std::size_t>(count_++)] = digit;
      return;
    }
    // So far down, rounding only needs to know whether anything follows.
    ++exponent;
    if (digit != '0') digits_.back() = '1';
  }

  Value to_exact(int scale, Rounding rounding) const {
    if (scale == floating_scale) {
      const int fitting = std::min({-exponent, max_precision, max_precision - count_ - exponent});
      const Value number = to_exact(std::max(fitting, 0), rounding);
      return number.is_fault() ? number : without_trailing_zeros(number);
    }
    const int kept = count_ + exponent + scale;
    if (count_ == 0) return Value::exact(0, scale);
    if (kept > max_precision) return Fault::overflow;
    Int128 number = 0;
    for (int i = 0; i < kept; ++i) number = number * 10 + at(i);
    if (rounds_up(kept, rounding)) ++number;
    if (number >= power_of_ten(max_precision)) return Fault::overflow;
    return Value::exact(negative ? -number : number, scale);
  }

  Value to_real() const {
    if (count_ == 0) return Value::real(0);
    const std::string text = fmt::format("{}e{}", std::string_view(digits_.data(), digits_.data() + count_), exponent);
    double number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) return Fault::overflow;
    return Value::real(negative ? -number : number);
  }

  bool negative = false;
  int exponent = 0;

 private:
  static constexpr int capacity = 48;

  int at(int i) const { return i >= 0 && i < count_ ? digits_[static_cast<std::size_t>(i)] - '0' : 0; }

  bool rounds_up(int kept, Rounding rounding) const {
    if (rounding == Rounding::truncate || at(kept) < 5) return false;
    if (rounding == Rounding::half_away || at(kept) > 5) return true;
    for (int i = kept + 1; i < count_; ++i) {
      if (at(i) != 0) return true;
    }
    return at(kept - 1) % 2 != 0;
  }

  std::array<char, capacity> digits_{};
  int count_ = 0;
};

// 1,234,567 and 12,34,567 group digits; 1,5 and 0,500 are decimal commas.
bool commas_group_digits(std::string_view whole) {
  const std::size_t first = whole.find(',');
  if (first == std::string_view::npos) return true;
  const std::string_view head = strip(whole.substr(0, first), "0", true, false);
  if (head.empty() ? whole.find(',', first + 1) == std::string_view::npos : head.size() > 3) return false;
  for (std::size_t comma = first; comma != std::string_view::npos;) {
    const std::size_t next = whole.find(',', comma + 1);
    const std::size_t size = std::min(next, whole.size()) - comma - 1;
    if (size != 3 && (size != 2 || next == std::string_view::npos)) return false;
    comma = next;
  }
  return true;
}

class NumberScanner {
 public:
  NumberScanner(std::string_view text, const NumberSpelling& spelling) : rest_(text), spelling_(spelling) {}

  Fault scan() {
    const std::optional<char> last_digit = spelling_.overpunched ? take_overpunch() : std::nullopt;
    if (spelling_.overpunched && !last_digit && !trim(rest_).empty()) return Fault::bad_number;
    rest_ = last_digit ? trim_left(rest_) : trim(rest_);
    take_affixes();
    if (!take_whole_part()) return Fault::decimal_comma;
    const bool has_point = take('.');
    while (has_point && !rest_.empty() && is_digit(rest_.front())) digits.push(take_front(), true);
    if (last_digit) digits.push(*last_digit, has_point);
    if (!has_point) digits.exponent -= spelling_.implied_scale;
    if (rest_.starts_with(',') && rest_.size() > 1) return Fault::decimal_comma;
    if ((take('E') || take('e')) && !take_exponent()) return Fault::bad_number;
    take('%');
    if (spelling_.currency_name) rest_ = trim_left(rest_);
    take_affixes();
    return rest_.empty() ? Fault::none : Fault::bad_number;
  }

  Digits digits;

 private:
  char take_front() {
    const char front = rest_.front();
    rest_.remove_prefix(1);
    return front;
  }

  bool take(char wanted) { return rest_.starts_with(wanted) && take_front() == wanted; }

  std::optional<char> take_overpunch() {
    if (rest_.empty()) return std::nullopt;
    const std::size_t place = std::string_view("0123456789{ABCDEFGHI}JKLMNOPQR").find(rest_.back());
    if (place == std::string_view::npos) return std::nullopt;
    rest_.remove_suffix(1);
    digits.negative = place >= 20;
    has_sign_ = place >= 10;
    return static_cast<char>('0' + place % 10);
  }

  bool take_currency() {
    if (take('$')) return true;
    for (const std::string_view name : {"US Dollars", "USD"}) {
      if (!spelling_.currency_name || !rest_.starts_with(name)) continue;
      rest_.remove_prefix(name.size());
      return true;
    }
    return false;
  }

  // One sign and one currency symbol, in either order.
  void take_affixes() {
    for (;; rest_ = trim_left(rest_)) {
      if (!has_sign_ && (rest_.starts_with('-') || rest_.starts_with('+'))) {
        digits.negative = take_front() == '-';
        has_sign_ = true;
      } else if (!has_currency_ && take_currency()) {
        has_currency_ = true;
      } else {
        return;
      }
    }
  }

  bool take_whole_part() {
    const std::string_view start = rest_;
    const bool dashes_edit = start.find('.') == std::string_view::npos;
    while (!rest_.empty()) {
      const char next = rest_.front();
      const bool inner_dash = next == '-' && dashes_edit && rest_.size() > 1 && rest_.size() < start.size();
      if (!is_digit(next) && next != ',' && next != '/' && next != ':' && !inner_dash) break;
      if (is_digit(take_front())) digits.push(next, false);
    }
    return spelling_.free_commas || commas_group_digits(start.substr(0, start.size() - rest_.size()));
  }

  bool take_exponent() {
    const bool negative = take('-');
    if (!negative && !take('+')) take(' ');
    if (rest_.empty() || !is_digit(rest_.front())) return false;
    int exponent = 0;
    while (!rest_.empty() && is_digit(rest_.front())) exponent = std::min(exponent * 10 + (take_front() - '0'), 99999);
    digits.exponent += negative ? -exponent : exponent;
    return true;
  }

  std::string_view rest_;
  const NumberSpelling& spelling_;
  bool has_sign_ = false;
  bool has_currency_ = false;
};

// Nearly every number in a file is a short -123.45, which needs none of the above. Anything else gives NULL.
Value read_simple(std::string_view text, int implied_scale) {
  text = trim(text);
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.size() > 18) return {};
  std::int64_t digits = 0;
  int scale = -1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      digits = digits * 10 + (text[i] - '0');
    } else if (text[i] == '.' && scale < 0) {
      scale = static_cast<int>(text.size() - i - 1);
    } else {
      return {};
    }
  }
  return Value::exact(negative ? -digits : digits, scale < 0 ? implied_scale : scale);
}

}  // namespace

Value read_exact(std::string_view text, const NumberSpelling& spelling, int scale, Rounding rounding) {
  if (!spelling.overpunched) {
    const Value simple = read_simple(text, spelling.implied_scale);
    if (simple.is_present()) return simple.scale() == scale ? simple : rescale(simple, scale, rounding);
  }
  NumberScanner scanner(text, spelling);
  const Fault fault = scanner.scan();
  return fault == Fault::none ? scanner.digits.to_exact(scale, rounding) : fault;
}

Value read_real(std::string_view text, const NumberSpelling& spelling) {
  if (!spelling.overpunched) {
    const Value simple = read_simple(text, spelling.implied_scale);
    if (simple.is_present()) return Value::real(to_double(simple));
  }
  NumberScanner scanner(text, spelling);
  const Fault fault = scanner.scan();
  return fault == Fault::none ? scanner.digits.to_real() : fault;
}

Value real_to_exact(double number, int scale, Rounding rounding) {
  if (!std::isfinite(number)) return Fault::overflow;
  // The shortest spelling is the number that was meant: 1.135, not 1.13499999...
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), number).ptr;
  return read_exact({text.data(), end}, {}, scale, rounding);
}

}  // namespace mload
