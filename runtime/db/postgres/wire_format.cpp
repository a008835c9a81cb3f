#include "runtime/db/postgres/wire_format.hpp"

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "runtime/db/postgres/postgres_dialect.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/decimal.hpp"

namespace mload {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t days_from_1970_to_2000 = 10957;
constexpr std::size_t longest_number = 48;  // with its length

template <typename Integer>
char* put(char* out, Integer number) {
  number = boost::endian::native_to_big(number);
  std::memcpy(out, &number, sizeof number);
  return out + sizeof number;
}

template <typename Integer>
char* put_field(char* out, Integer number) {
  return put(put<std::int32_t>(out, sizeof number), number);
}

// NUMERIC has digits in base 10,000, aligned on the point.
template <typename Unsigned>
char* put_numeric(char* out, Unsigned digits, int scale, bool negative) {
  std::array<std::int16_t, 12> groups{};  // the lowest first
  std::size_t count = 0;
  // Division by a constant is only a multiplication.
  const auto take_partial_group = [&](auto unit) {
    groups[count++] = static_cast<std::int16_t>(digits % unit * (10000 / unit));
    digits /= unit;
  };
  if (scale % 4 == 1) take_partial_group(10U);
  if (scale % 4 == 2) take_partial_group(100U);
  if (scale % 4 == 3) take_partial_group(1000U);
  for (; digits != 0; digits /= 10000) groups[count++] = static_cast<std::int16_t>(digits % 10000);
  out = put(out, static_cast<std::int32_t>(8 + 2 * count));
  out = put(out, static_cast<std::int16_t>(count));
  out = put(out, static_cast<std::int16_t>(static_cast<int>(count) - 1 - (scale + 3) / 4));
  out = put(out, static_cast<std::int16_t>(negative ? 0x4000 : 0));
  out = put(out, static_cast<std::int16_t>(scale));
  while (count > 0) out = put(out, groups[--count]);
  return out;
}

char* put_value(char* out, const Value& value, unsigned type) {
  switch (type) {
    case oid::int2: return put_field(out, static_cast<std::int16_t>(value.integer()));
    case oid::int4: return put_field(out, static_cast<std::int32_t>(value.integer()));
    case oid::int8:
    case oid::time: return put_field(out, value.integer());
    case oid::float8: return put_field(out, std::bit_cast<std::uint64_t>(value.real()));
    case oid::date: return put_field(out, static_cast<std::int32_t>(value.integer() - days_from_1970_to_2000));
    case oid::timestamp:
    case oid::timestamptz: return put_field(out, value.integer() - days_from_1970_to_2000 * day_length);
    case oid::timetz: return put<std::int32_t>(put(put<std::int32_t>(out, 12), value.integer()), 0);
    default: {
      const auto digits = static_cast<UInt128>(magnitude(value.digits()));
      return value.fits_64_bits()
                 ? put_numeric(out, static_cast<std::uint64_t>(digits), value.scale(), value.digits() < 0)
                 : put_numeric(out, digits, value.scale(), value.digits() < 0);
    }
  }
}

// Appends a parameter's text with a backslash before each of `special`.
void append_escaped(std::string& out, const Value& value, const Type& type, std::string_view special) {
  const std::size_t start = out.size();
  append_parameter(out, value, type);
  if (value.state() != Value::State::text || out.find_first_of(special, start) == std::string::npos) return;
  const std::string text = out.substr(start);
  out.resize(start);
  for (const char c : text) {
    const bool escaped = special.find(c) != std::string_view::npos;
    if (escaped) out += '\\';
    out += !escaped ? c : c == '\n' ? 'n' : c == '\r' ? 'r' : c == '\t' ? 't' : c;
  }
}

}  // namespace

const std::string_view binary_copy_header = "PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0"sv;
const std::string_view binary_copy_trailer = "\xFF\xFF";

bool can_copy_binary(const Slots& slots) {
  return std::ranges::none_of(slots, [](const Slot& slot) {
    const unsigned type = slot.column->native_type;
    const bool holds_text = type == oid::text || type == oid::varchar || type == oid::bpchar;
    const Type& own = slot.column->type;
    return own.kind == Kind::opaque || type == oid::float4 || type == 0 || (holds_text && own.kind == Kind::interval);
  });
}

void append_binary_row(std::string& out, const Slots& slots, Row row) {
  std::size_t room = 2;
  for (const Slot& slot : slots) {
    const Value& value = row[slot.index];
    room += value.state() == Value::State::text ? 4 + value.text().size() : longest_number;
  }
  const std::size_t start = out.size();
  out.resize(start + room);
  char* next = put(&out[start], static_cast<std::int16_t>(slots.size()));
  for (const Slot& slot : slots) {
    const Value& value = row[slot.index];
    if (value.state() == Value::State::text) {
      next = std::ranges::copy(value.text(), put(next, static_cast<std::int32_t>(value.text().size()))).out;
    } else {
      next = value.is_present() ? put_value(next, value, slot.column->native_type) : put<std::int32_t>(next, -1);
    }
  }
  out.resize(static_cast<std::size_t>(next - out.data()));
}

void append_text_row(std::string& out, const Slots& slots, Row row) {
  for (const Slot& slot : slots) {
    if (row[slot.index].is_present()) {
      append_escaped(out, row[slot.index], slot.column->type, "\\\n\r\t");
    } else {
      out += "\\N";
    }
    out += '\t';
  }
  out.back() = '\n';
}

void append_parameter(std::string& out, const Value& value, const Type& type) {
  if (type.is_bytes()) out += "\\x";
  append_canonical(out, value, type);
}

std::string array_parameter(const Slot& slot, Rows rows) {
  std::string array = "{";
  for (const Row row : rows) {
    if (row[slot.index].is_present()) {
      array += '"';
      append_escaped(array, row[slot.index], slot.column->type, "\\\"");
      array += "\",";
    } else {
      array += "NULL,";
    }
  }
  array.back() = '}';
  return array;
}

}  // namespace mload
