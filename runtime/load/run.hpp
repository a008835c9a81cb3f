#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/value/value.hpp"

// A run is a sequence of entries sorted by key. An entry is two 32-bit sizes, a key, and some packed values.
namespace mload {

struct Run {
  std::unique_ptr<char[]> bytes;  // null once it is on disk
  std::size_t size = 0;
  std::uint64_t file_offset = 0;
  std::size_t last_entry = 0;  // its offset
};

struct Entry {
  static constexpr std::size_t header_size = 8;

  static Entry at(const char* bytes) {
    std::uint32_t sizes[2];
    std::memcpy(sizes, bytes, header_size);
    return {{bytes + header_size, sizes[0]}, {bytes + header_size + sizes[0], sizes[1]}};
  }

  std::string_view bytes() const { return {key.data() - header_size, header_size + key.size() + packed.size()}; }

  std::string_view key;
  std::string_view packed;
};

// A key's first 16 bytes as a number, which settles most comparisons.
UInt128 key_prefix(std::string_view key);

// Appends the values to `values`. Their text is a view of `packed`.
void unpack(std::string_view packed, std::vector<Value>& values);

class RunBuilder {
 public:
  void add(std::string_view key, std::span<const Value> values);
  std::size_t size() const { return size_; }

  // Entries with equal keys keep their order. The builder is empty afterwards.
  Run finish();

 private:
  struct Place {
    std::uint64_t high;
    std::uint64_t low;
    std::size_t offset;
  };

  bool precedes(const Place& left, const Place& right) const;
  bool precedes_by_whole_key(const Place& left, const Place& right) const;

  std::vector<char> buffer_;
  std::size_t size_ = 0;
  std::vector<Place> places_;
  bool in_order_ = true;
};

}  // namespace mload
