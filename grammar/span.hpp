#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace mload {

// Bytes of a text, from `begin` up to but not including `end`.
struct Span {
  static Span of(std::size_t begin, std::size_t end) {
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
  bool operator==(const Span&) const = default;

  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// A mistake at some place in a statement.
class SpanError : public std::runtime_error {
 public:
  SpanError(Span span, const std::string& message, std::string help = {})
      : std::runtime_error(message), span_(span), help_(std::move(help)) {}

  Span span() const { return span_; }
  const std::string& help() const { return help_; }

 private:
  Span span_;
  std::string help_;
};

}  // namespace mload
