#include "runtime/value/key.hpp"

#include <boost/endian/conversion.hpp>

#include <array>
#include <bit>

#include "runtime/value/decimal.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// Big-endian with the sign flipped, behind the byte that marks a value as present.
template <std::size_t Bytes>
void append_ordered(std::string& key, std::uint64_t bits) {
  std::array<unsigned char, Bytes + 1> bytes{1};
  boost::endian::endian_store<std::uint64_t, Bytes, boost::endian::order::big>(&bytes[1], bits);
  bytes[1] ^= 0x80U;
  key.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

void append_exact(std::string& key, const Value& value, const Type& type) {
  const Value number = type.kind == Kind::number ? without_trailing_zeros(value) : value;
  const auto low = static_cast<std::uint64_t>(number.integer());
  if (type.kind == Kind::number || type.precision > 18) {
    append_ordered<1>(key, static_cast<std::uint64_t>(number.scale()));
    append_ordered<8>(key, static_cast<std::uint64_t>(number.digits() >> 64));
    append_ordered<8>(key, low ^ (1ULL << 63));
  } else {
    append_ordered<8>(key, low);
  }
}

void append_real(std::string& key, double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number == 0 ? 0.0 : number);
  append_ordered<8>(key, number < 0 ? ~bits ^ (1ULL << 63) : bits);
}

void append_string(std::string& key, std::string_view text, const Type& type) {
  key += '\1';
  const std::size_t start = key.size();
  if (type.is_text() && !type.pad_specific) text = trim_right(text);
  if (type.is_text() && !type.case_specific) {
    append_upper(key, text);
  } else {
    key += text;
  }
  for (std::size_t at = key.find('\0', start); at != std::string::npos; at = key.find('\0', at + 2)) {
    key.insert(at + 1, 1, '\xFF');
  }
  key.append(2, '\0');
}

}  // namespace

void append_key(std::string& key, const Value& value, const Type& type) {
  switch (value.state()) {
    case Value::State::exact: append_exact(key, value, type); break;
    case Value::State::real: append_real(key, value.real()); break;
    case Value::State::text: append_string(key, value.text(), type); break;
    default: key += '\0';
  }
}

bool same_key(const Value& left, const Value& right, const Type& type) {
  if (left.state() != right.state()) return false;
  switch (left.state()) {
    case Value::State::exact:
      return type.is_exact() ? compare_exact(left, right) == 0 : left.integer() == right.integer();
    case Value::State::real: return left.real() == right.real();
    case Value::State::text:
      if (left.text() == right.text()) return true;
      return type.is_text() && !type.pad_specific && compare_text(left.text(), right.text(), type.case_specific) == 0;
    default: return left.is_null();
  }
}

}  // namespace mload
