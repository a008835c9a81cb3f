#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace mload {

enum class Kind : std::uint8_t {
  null,  // the NULL literal
  boolean,
  byteint,
  smallint,
  integer,
  bigint,
  decimal,
  number,
  floating,
  character,
  varchar,
  opaque,  // a column type that only the database knows; its values travel as text
  byte,
  varbyte,
  date,
  time,
  timestamp,
  interval,
  period,
};

enum class TimeUnit : std::uint8_t { year, month, day, hour, minute, second };

// The characters that a column accepts.
enum class Repertoire : std::uint8_t { any, latin, unicode };

inline constexpr int max_precision = 38;
inline constexpr int unlimited_length = std::numeric_limits<int>::max();
inline constexpr int floating_scale = -1;

struct Type {
  Kind kind = Kind::null;
  int length = 0;     // characters or bytes
  int precision = 0;  // digits of a decimal, or of an interval's first unit
  int scale = 0;      // digits after the point, in seconds too
  bool zoned = false;
  TimeUnit first_unit = TimeUnit::year;
  TimeUnit last_unit = TimeUnit::year;
  Kind element = Kind::null;  // of a period
  bool case_specific = false;
  bool pad_specific = false;  // trailing blanks tell keys apart, as they never do on Teradata
  bool uppercase = false;
  bool held_as_double = false;  // the database keeps only 15 digits, or a 64-bit integer
  bool short_fraction = false;  // stored as text that shows a fraction of a second only if there is one
  bool is_flag = false;  // a database's boolean: a word where it is stored, and to expressions a BYTEINT of 0 or 1
  Repertoire repertoire = Repertoire::any;
  std::string format;

  static Type of(Kind kind) { return {.kind = kind}; }
  static Type text(Kind kind, int length) { return {.kind = kind, .length = length}; }
  static Type varchar(int length = unlimited_length) { return text(Kind::varchar, length); }
  static Type decimal(int precision, int scale) {
    return {.kind = Kind::decimal, .precision = precision, .scale = scale};
  }
  static Type number() { return {.kind = Kind::number, .precision = max_precision, .scale = floating_scale}; }
  static Type clock(Kind kind, int scale, bool zoned = false) { return {.kind = kind, .scale = scale, .zoned = zoned}; }

  bool is_integer() const { return kind >= Kind::byteint && kind <= Kind::bigint; }
  bool is_exact() const { return kind >= Kind::byteint && kind <= Kind::number; }
  bool is_numeric() const { return kind >= Kind::byteint && kind <= Kind::floating; }
  bool is_text() const { return kind >= Kind::character && kind <= Kind::opaque; }
  bool is_bytes() const { return kind == Kind::byte || kind == Kind::varbyte; }
  bool is_datetime() const { return kind >= Kind::date && kind <= Kind::timestamp; }
  bool counts_months() const { return kind == Kind::interval && first_unit <= TimeUnit::month; }

  // Digits that an exact number can have.
  int digit_count() const;
  // Bytes of a binary integer.
  int integer_width() const { return 1 << (static_cast<int>(kind) - static_cast<int>(Kind::byteint)); }
  // The type of a period's beginning and end.
  Type element_type() const { return clock(element, scale, zoned); }

  bool operator==(const Type&) const = default;
};

// The type as Teradata writes it, such as DECIMAL(9,2).
std::string to_string(const Type& type);

// An expression, conversion or FORMAT that makes no sense. The binder adds its place in the script.
class TypeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mload
