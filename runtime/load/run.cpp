#include "runtime/load/run.hpp"

#include <boost/endian/conversion.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <array>
#include <limits>

namespace mload {
namespace {

enum class Tag : std::uint8_t {
  null,
  omitted,
  fault,
  exact32,
  exact64,
  exact128,
  real,
  plain_text,
  short_text,
  long_text
};

constexpr std::size_t most_packed_size = 19;  // of a value without its text

template <typename Number>
char* put(char* out, Number number) {
  std::memcpy(out, &number, sizeof number);
  return out + sizeof number;
}

template <typename Number>
Number take(const char*& in) {
  Number number;
  std::memcpy(&number, in, sizeof number);
  in += sizeof number;
  return number;
}

char* pack_exact(char* out, const Value& value) {
  const auto extra = static_cast<std::int16_t>(value.scale());
  if (!value.fits_64_bits()) return put(put(put(out, Tag::exact128), extra), value.digits());
  const auto narrow = static_cast<std::int32_t>(value.integer());
  if (extra == 0 && narrow == value.integer()) return put(put(out, Tag::exact32), narrow);
  return put(put(put(out, Tag::exact64), extra), value.integer());
}

char* pack_text(char* out, const Value& value) {
  const std::string_view text = value.text();
  if (text.size() > std::numeric_limits<std::uint8_t>::max()) {
    out = put(put(out, Tag::long_text), static_cast<std::uint32_t>(text.size()));
  } else {
    out =
        put(put(out, value.known_plain() ? Tag::plain_text : Tag::short_text), static_cast<std::uint8_t>(text.size()));
  }
  return std::copy(text.begin(), text.end(), out);
}

char* pack(char* out, const Value& value) {
  switch (value.state()) {
    case Value::State::exact: return pack_exact(out, value);
    case Value::State::text: return pack_text(out, value);
    case Value::State::real: return put(put(out, Tag::real), value.real());
    case Value::State::fault: return put(put(out, Tag::fault), value.fault());
    default: return put(out, value.is_null() ? Tag::null : Tag::omitted);
  }
}

template <typename Digits>
Value take_exact(const char*& in) {
  const auto extra = take<std::int16_t>(in);
  return Value::exact(take<Digits>(in), extra);
}

template <typename Size>
Value take_text(const char*& in, bool plain) {
  const std::size_t size = take<Size>(in);
  in += size;
  return Value::text({in - size, size}, plain);
}

Value take_value(const char*& in) {
  switch (take<Tag>(in)) {
    case Tag::exact32: return Value::exact(take<std::int32_t>(in));
    case Tag::exact64: return take_exact<std::int64_t>(in);
    case Tag::exact128: return take_exact<Int128>(in);
    case Tag::real: return Value::real(take<double>(in));
    case Tag::plain_text: return take_text<std::uint8_t>(in, true);
    case Tag::short_text: return take_text<std::uint8_t>(in, false);
    case Tag::long_text: return take_text<std::uint32_t>(in, false);
    case Tag::fault: return take<Fault>(in);
    case Tag::omitted: return Value::omitted();
    case Tag::null: break;
  }
  return {};
}

}  // namespace

// Copying the bytes to a buffer and loading that would stall the processor.
UInt128 key_prefix(std::string_view key) {
  const auto word_at = [key](std::size_t at) {
    return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(key.data() + at));
  };
  if (key.size() > 8) {
    const std::size_t size = std::min<std::size_t>(key.size(), 16);
    return UInt128{word_at(0)} << 64U | word_at(size - 8) << 8 * (16 - size);
  }
  UInt128 prefix = 0;
  for (std::size_t i = 0; i < key.size(); ++i) prefix |= UInt128{static_cast<unsigned char>(key[i])} << 8 * (15 - i);
  return prefix;
}

void unpack(std::string_view packed, std::vector<Value>& values) {
  for (const char* in = packed.data(); in != packed.data() + packed.size();) values.push_back(take_value(in));
}

void RunBuilder::add(std::string_view key, std::span<const Value> values) {
  std::size_t room = Entry::header_size + key.size() + values.size() * most_packed_size;
  for (const Value& value : values) room += value.state() == Value::State::text ? value.text().size() : 0;
  if (size_ + room > buffer_.size()) buffer_.resize((size_ + room) * 3 / 2);

  char* const start = buffer_.data() + size_;
  char* const packed = std::copy(key.begin(), key.end(), start + Entry::header_size);
  char* end = packed;
  for (const Value& value : values) end = pack(end, value);
  put(put(start, static_cast<std::uint32_t>(key.size())), static_cast<std::uint32_t>(end - packed));

  const UInt128 prefix = key_prefix(key);
  const Place place{static_cast<std::uint64_t>(prefix >> 64U), static_cast<std::uint64_t>(prefix), size_};
  in_order_ = in_order_ && (places_.empty() || precedes(places_.back(), place));
  places_.push_back(place);
  size_ += static_cast<std::size_t>(end - start);
}

inline bool RunBuilder::precedes(const Place& left, const Place& right) const {
  const UInt128 left_prefix = UInt128{left.high} << 64U | left.low;
  const UInt128 right_prefix = UInt128{right.high} << 64U | right.low;
  return left_prefix != right_prefix ? left_prefix < right_prefix : precedes_by_whole_key(left, right);
}

[[gnu::noinline]] bool RunBuilder::precedes_by_whole_key(const Place& left, const Place& right) const {
  const int order = Entry::at(&buffer_[left.offset]).key.compare(Entry::at(&buffer_[right.offset]).key);
  return order != 0 ? order < 0 : left.offset < right.offset;
}

Run RunBuilder::finish() {
  Run run{std::make_unique_for_overwrite<char[]>(size_), size_};
  if (in_order_) {
    std::copy_n(buffer_.data(), size_, run.bytes.get());
  } else {
    boost::sort::pdqsort_branchless(places_.begin(), places_.end(),
                                    [this](const Place& a, const Place& b) { return precedes(a, b); });
    char* next = run.bytes.get();
    for (const Place& place : places_) {
      const std::string_view entry = Entry::at(&buffer_[place.offset]).bytes();
      next = std::copy(entry.begin(), entry.end(), next);
    }
  }
  if (!places_.empty()) run.last_entry = size_ - Entry::at(&buffer_[places_.back().offset]).bytes().size();
  size_ = 0;
  places_.clear();
  in_order_ = true;
  return run;
}

}  // namespace mload
