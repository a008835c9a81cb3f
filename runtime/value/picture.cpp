#include "runtime/value/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::size_t max_picture_length = 64000;

int repetitions(std::string_view count, const Type& type) {
  const int scale = std::max(type.scale, 0);
  if (count == "I") return std::max(type.digit_count() - scale, 0);
  if (count == "F") return scale;
  int number = -1;
  const char* const end = count.data() + count.size();
  return std::from_chars(count.data(), end, number).ptr == end ? number : -1;
}

}  // namespace

std::string expand_picture(std::string_view picture, const Type& type) {
  const std::string upper = to_upper(picture);
  std::string expanded;
  for (std::size_t i = 0; i < upper.size(); ++i) {
    if (upper[i] != '(') {
      expanded += upper[i];
      continue;
    }
    const std::size_t close = upper.find(')', i);
    const int count = close == std::string::npos ? -1 : repetitions(upper.substr(i + 1, close - i - 1), type);
    if (count < 0 || expanded.empty() || expanded.size() + static_cast<std::size_t>(count) > max_picture_length + 1) {
      throw TypeError(fmt::format("FORMAT '{}' has a bad repeat count", picture));
    }
    const char repeated = expanded.back();
    expanded.pop_back();
    expanded.append(static_cast<std::size_t>(count), repeated);
    i = close;
  }
  return expanded;
}

int text_picture_width(std::string_view picture) {
  if (picture.empty() || ascii_upper(picture.front()) != 'X') return -1;
  const std::string expanded = expand_picture(picture, {});
  return expanded.find_first_not_of('X') == std::string::npos ? static_cast<int>(expanded.size()) : -1;
}

}  // namespace mload
