#include "runtime/value/number_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/value/picture.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

std::string default_picture(const Type& type) {
  if (type.kind == Kind::floating) return "-9.99999999999999E-999";
  return type.is_integer() ? "-(I)9" : "--(I).9(F)";
}

bool is_digit_place(char symbol) { return symbol == '9' || symbol == 'Z'; }
int digit_places(std::string_view part) { return static_cast<int>(std::ranges::count_if(part, is_digit_place)); }

// What a symbol that holds no digit prints.
std::string_view printed(const char& symbol, bool negative) {
  switch (symbol) {
    case '+': return negative ? "-" : "+";
    case '-': return negative ? "-" : " ";
    case '_': return "-";
    case 'B': return " ";
    case 'C': return "USD";
    case 'N': return "US Dollars";
    case 'V':
    case 'S': return "";
    default: return {&symbol, 1};
  }
}

void overpunch(std::string& text, bool negative) {
  const std::size_t last = text.find_last_of("0123456789");
  if (last != std::string::npos) text[last] = (negative ? "}JKLMNOPQR" : "{ABCDEFGHI")[text[last] - '0'];
}

}  // namespace

NumberPicture::NumberPicture(std::string_view picture, const Type& type)
    : shortest_(picture.empty() && type.kind == Kind::number) {
  if (shortest_) return;
  std::string expanded = expand_picture(picture.empty() ? default_picture(type) : picture, type);
  const bool grouped = expanded.starts_with('G');
  if (grouped) expanded.erase(0, 1);
  std::ranges::replace(expanded, 'D', '.');
  std::ranges::replace(expanded, 'L', '$');
  const auto points = std::ranges::count_if(expanded, [](char symbol) { return symbol == '.' || symbol == 'V'; });
  if (expanded.find_first_not_of("9Z.V,/:%BS$CN+-E") != std::string::npos || points > 1) {
    throw TypeError(fmt::format("FORMAT '{}' is not a picture for a number", picture));
  }
  spelling_.overpunched = expanded.ends_with('S');
  spelling_.free_commas = expanded.find(',') != std::string::npos;
  spelling_.currency_name = expanded.find_first_of("CN") != std::string::npos;
  split(std::move(expanded));
  if (fraction_digits_ > max_precision) throw TypeError(fmt::format("FORMAT '{}' has too many digits", picture));
  if (fraction_.starts_with('V')) spelling_.implied_scale = fraction_digits_;
  if (grouped) group_by_threes();
}

// Afterwards '#' is a place in a floating string, and '_' a dash that is no sign.
void NumberPicture::split(std::string picture) {
  if (const std::size_t e = picture.find('E'); e != std::string::npos) {
    exponent_ = picture.substr(e + 1);
    picture.resize(e);
  }
  const std::size_t first_digit = std::min(picture.find_first_of("9Z.V"), picture.size());
  const std::size_t last_digit = picture.find_last_of("9Z");
  for (std::size_t i = first_digit; last_digit != std::string::npos && i < last_digit; ++i) {
    if (picture[i] == '-') picture[i] = '_';
  }
  const std::string_view lead = std::string_view(picture).substr(0, first_digit);
  const auto repeats = [lead](char symbol) { return std::ranges::count(lead, symbol) > 1; };
  if (repeats('-') || repeats('+') || repeats('$')) {
    for (std::size_t i = 0; i < first_digit; ++i) {
      if (std::string_view("+-$").find(picture[i]) == std::string_view::npos) continue;
      if (floating_.find(picture[i]) == std::string::npos) floating_ += picture[i];
      picture[i] = '#';
    }
  }
  const std::size_t after_digits = last_digit == std::string::npos ? picture.size() : last_digit + 1;
  const std::size_t point = picture.find_first_of(".V");
  whole_ = picture.substr(0, point == std::string::npos ? after_digits : point);
  fraction_ = picture.substr(whole_.size());
  whole_digits_ = digit_places(whole_) + static_cast<int>(std::ranges::count(whole_, '#') - std::ssize(floating_));
  fraction_digits_ = digit_places(fraction_);
}

void NumberPicture::group_by_threes() {
  int seen = 0;
  for (std::size_t i = whole_.size(); i-- > 0;) {
    if (!is_digit_place(whole_[i]) && whole_[i] != '#') continue;
    ++seen;
    if (seen % 3 == 0 && seen < whole_digits_) whole_.insert(i, 1, ',');
  }
}

int NumberPicture::width() const {
  if (shortest_) return max_precision + 2;
  std::size_t width = exponent_.empty() ? 0 : exponent_.size() + 1;
  for (const char& symbol : whole_ + fraction_) width += printed(symbol, false).size();
  return static_cast<int>(width);
}

// Fills the places before the point from the right.
bool NumberPicture::append_whole(std::string& out, std::string_view digits, bool negative) const {
  if (std::ssize(digits) > whole_digits_) return false;
  const std::size_t first_nine = whole_.find('9');
  std::string reversed;
  std::string_view floating = floating_;
  for (std::size_t i = whole_.size(); i-- > 0;) {
    const char& symbol = whole_[i];
    const bool holds_digit = is_digit_place(symbol) || symbol == '#';
    const bool significant = !digits.empty() || (first_nine != std::string::npos && i >= first_nine);
    if (holds_digit && significant) {
      reversed += digits.empty() ? '0' : digits.back();
      digits.remove_suffix(digits.empty() ? 0 : 1);
    } else if ((holds_digit || symbol == ',') && !significant) {
      reversed += floating.empty() ? " " : printed(floating.back(), negative);
      floating.remove_suffix(floating.empty() ? 0 : 1);
    } else {
      const std::string_view text = printed(symbol, negative);
      reversed.append(text.rbegin(), text.rend());
    }
  }
  out.append(reversed.rbegin(), reversed.rend());
  return true;
}

bool NumberPicture::append(std::string& out, const Value& number, Rounding rounding) const {
  const bool is_real = number.state() == Value::State::real;
  if (shortest_) {
    append_decimal(out, without_trailing_zeros(number));
    return true;
  }
  int exponent = 0;
  Value rounded =
      is_real ? real_to_exact(number.real(), fraction_digits_, rounding) : rescale(number, fraction_digits_, rounding);
  if (!exponent_.empty()) {
    const int digits = std::clamp(whole_digits_ + fraction_digits_, 1, max_precision);
    const std::string text = fmt::format("{:.{}e}", is_real ? number.real() : to_double(number), digits - 1);
    const std::size_t e = text.find('e');
    rounded = read_exact(text.substr(0, e), {}, digits - 1, rounding);
    if (rounded.is_present() && rounded.digits() != 0) exponent = std::stoi(text.substr(e + 1)) - whole_digits_ + 1;
  }
  if (rounded.is_fault()) return false;

  const bool negative = rounded.digits() < 0;
  std::string digits = rounded.digits() == 0 ? "" : fmt::to_string(magnitude(rounded.digits()));
  const auto fraction_size = static_cast<std::size_t>(fraction_digits_);
  if (digits.size() < fraction_size) digits.insert(0, fraction_size - digits.size(), '0');
  std::size_t next = digits.size() - fraction_size;
  if (!append_whole(out, std::string_view(digits).substr(0, next), negative)) return false;
  for (const char& symbol : fraction_) {
    out += is_digit_place(symbol) ? std::string_view(digits).substr(next++, 1) : printed(symbol, negative);
  }
  if (spelling_.overpunched) overpunch(out, negative);
  if (exponent_.empty()) return true;
  out += 'E';
  if (!is_digit_place(exponent_.front())) out += printed(exponent_.front(), exponent < 0);
  out += fmt::format("{:0{}}", std::abs(exponent), digit_places(exponent_));
  return true;
}

}  // namespace mload
