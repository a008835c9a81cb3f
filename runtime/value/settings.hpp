#pragma once

#include <cstdint>
#include <string>

#include "runtime/value/decimal.hpp"
#include "runtime/value/type.hpp"

namespace mload {

// What a Teradata site or session decides about values. Expressions copy what they need when they are built.
struct Settings {
  int century_break = 0;  // two-digit years below it are 20yy
  Rounding rounding = Rounding::half_even;
  int zone_minutes = 0;
  Repertoire repertoire = Repertoire::latin;  // of columns created without CHARACTER SET
  bool ansi_dates = false;
  bool strict = false;  // cut text is an error
  std::string user;
  std::int64_t now = 0;  // UTC microseconds; constant within a statement or task
};

}  // namespace mload
