#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "runtime/value/fault.hpp"

namespace mload {

using Int128 = __int128;
using UInt128 = unsigned __int128;

// One SQL value; its Type says what it means. Text is a view, owned by a record, a batch or an Arena.
//
//   exact  integers and decimals (digits and scale), dates (days from 1970), times and timestamps (microseconds, in
//          UTC when they have a zone), intervals (months or microseconds), truth values
//   real   FLOAT
//   text   UTF-8 text, bytes, periods, and types that only the database knows
//
// A failed computation is a value too, so that bad rows travel the same road as good ones.
class Value {
 public:
  enum class State : std::uint8_t {
    null,
    omitted,  // left to the database's default, or not fetched
    fault,
    exact,
    real,
    text,
  };

  constexpr Value() = default;
  constexpr Value(Fault fault) : state_(State::fault), fault_(fault) {}  // NOLINT(google-explicit-constructor)

  static Value omitted() { return {State::omitted, 0, 0, 0}; }
  static Value truth(bool holds) { return exact(holds ? 1 : 0); }
  static Value exact(Int128 digits, int scale = 0) {
    return {State::exact, static_cast<std::uint64_t>(digits), static_cast<std::uint64_t>(digits >> 64), scale};
  }
  static Value zoned(std::int64_t utc_microseconds, int zone_minutes) { return exact(utc_microseconds, zone_minutes); }
  static Value real(double number) { return {State::real, std::bit_cast<std::uint64_t>(number), 0, 0}; }
  // `plain` promises what is_plain() in text.hpp tests, and spares later stages a scan.
  static Value text(std::string_view text, bool plain = false) {
    return {State::text, std::bit_cast<std::uintptr_t>(text.data()), text.size(), plain ? 1 : 0};
  }

  State state() const { return state_; }
  bool is_null() const { return state_ == State::null; }
  bool is_omitted() const { return state_ == State::omitted; }
  bool is_fault() const { return state_ == State::fault; }
  bool is_present() const { return state_ >= State::exact; }
  bool is_true() const { return state_ == State::exact && low_ != 0; }
  bool is_false() const { return state_ == State::exact && low_ == 0; }

  Fault fault() const { return fault_; }
  Int128 digits() const { return static_cast<Int128>(static_cast<UInt128>(high_) << 64 | low_); }
  std::int64_t integer() const { return static_cast<std::int64_t>(low_); }
  bool fits_64_bits() const { return static_cast<std::int64_t>(high_) == integer() >> 63; }
  int scale() const { return extra_; }
  int zone_minutes() const { return extra_; }
  double real() const { return std::bit_cast<double>(low_); }
  std::string_view text() const { return {std::bit_cast<const char*>(low_), high_}; }
  bool known_plain() const { return extra_ != 0; }

 private:
  Value(State state, std::uint64_t low, std::uint64_t high, int extra)
      : low_(low), high_(high), extra_(extra), state_(state) {}

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
  std::int32_t extra_ = 0;
  State state_ = State::null;
  Fault fault_ = Fault::none;
};

// One value for each column of a table.
using Row = const Value*;

}  // namespace mload
