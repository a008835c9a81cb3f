#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>

#include "runtime/value/value.hpp"

namespace mload {

// Owns the text and rows that values point to, until the next reset().
class Arena {
 public:
  Arena() : Arena(16384) {}
  explicit Arena(std::size_t first_block)
      : first_(std::make_unique_for_overwrite<char[]>(first_block + 1)),
        memory_(first_.get(), std::max<std::size_t>(first_block, 1)) {}

  char* allocate(std::size_t size) { return static_cast<char*>(take(size, 1)); }

  std::string_view copy(std::string_view text, std::size_t alignment = 1) {
    char* kept = static_cast<char*>(take(text.size(), alignment));
    std::copy(text.begin(), text.end(), kept);
    return {kept, text.size()};
  }

  std::span<Value> make_row(std::size_t size, const Value& filling = {}) {
    auto* values = static_cast<Value*>(take(size * sizeof(Value), alignof(Value)));
    std::uninitialized_fill_n(values, size, filling);
    return {values, size};
  }

  // A copy of the values that still points to their text.
  Value* copy(std::span<const Value> values) {
    auto* kept = static_cast<Value*>(take(values.size_bytes(), alignof(Value)));
    std::uninitialized_copy(values.begin(), values.end(), kept);
    return kept;
  }

  // A copy of the values and their text.
  Value* keep(std::span<const Value> values) {
    Value* kept = copy(values);
    for (Value& value : std::span(kept, values.size())) {
      if (value.state() == Value::State::text) value = Value::text(copy(value.text()), value.known_plain());
    }
    return kept;
  }

  std::size_t used() const { return used_; }

  void reset() {
    if (used_ > 0) memory_.release();
    used_ = 0;
  }

 private:
  void* take(std::size_t size, std::size_t alignment) {
    used_ += size + 1;
    return memory_.allocate(size, alignment);
  }

  std::unique_ptr<char[]> first_;
  std::pmr::monotonic_buffer_resource memory_;
  std::size_t used_ = 0;
};

}  // namespace mload
