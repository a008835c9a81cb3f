#pragma once

#include <string_view>

#include "runtime/value/decimal.hpp"
#include "runtime/value/value.hpp"

namespace mload {

// The parts of a FORMAT that change how text is read as a number.
struct NumberSpelling {
  int implied_scale = 0;     // digits after V
  bool overpunched = false;  // S: the last character holds a digit and the sign
  bool free_commas = false;  // the picture has commas, so they need not fall every three digits
  bool currency_name = false;
};

// Text to number by Teradata's rules: blanks are zero, and editing symbols are dropped.
Value read_exact(std::string_view text, const NumberSpelling& spelling, int scale, Rounding rounding);
Value read_real(std::string_view text, const NumberSpelling& spelling);

Value real_to_exact(double number, int scale, Rounding rounding);

}  // namespace mload
