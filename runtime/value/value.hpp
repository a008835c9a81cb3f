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
  // NOLINTNEXTLINE(google-explicit-constructor): a function returns a fault as its value
  constexpr Value(Fault fault) : tag_(tag(State::fault, 0) | static_cast<std::uint64_t>(fault) << 8) {}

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

  State state() const { return static_cast<State>(tag_); }
  bool is_null() const { return state() == State::null; }
  bool is_omitted() const { return state() == State::omitted; }
  bool is_fault() const { return state() == State::fault; }
  bool is_present() const { return state() >= State::exact; }
  bool is_true() const { return state() == State::exact && words_[0] != 0; }
  bool is_false() const { return state() == State::exact && words_[0] == 0; }

  Fault fault() const { return static_cast<Fault>(tag_ >> 8); }
  Int128 digits() const { return static_cast<Int128>(static_cast<UInt128>(words_[1]) << 64 | words_[0]); }
  std::int64_t integer() const { return static_cast<std::int64_t>(words_[0]); }
  bool fits_64_bits() const { return static_cast<std::int64_t>(words_[1]) == integer() >> 63; }
  int scale() const { return static_cast<int>(tag_ >> 32); }
  int zone_minutes() const { return scale(); }
  double real() const { return std::bit_cast<double>(integer()); }
  std::string_view text() const { return {std::bit_cast<const char*>(integer()), words_[1]}; }
  bool known_plain() const { return scale() != 0; }

 private:
  // A value is written in the same two pieces that it is copied in. A processor stalls on a wide load of narrow stores.
  using Words [[gnu::vector_size(16), gnu::aligned(8)]] = std::uint64_t;

  static constexpr std::uint64_t tag(State state, int extra) {
    return static_cast<std::uint64_t>(extra) << 32 | static_cast<std::uint64_t>(state);
  }
  Value(State state, std::uint64_t low, std::uint64_t high, int extra) : words_{low, high}, tag_(tag(state, extra)) {}

  Words words_{};
  std::uint64_t tag_ = 0;  // from the low end: the state, the fault, and in the upper half the scale
};

// One value for each column of a table.
using Row = const Value*;

}  // namespace mload
