#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mload {

// A database's name for a type, such as "timestamp(3) with time zone", taken apart.
struct TypeName {
  explicit TypeName(std::string_view declared);

  bool has(std::string_view part) const { return words.find(part) != std::string::npos; }
  int number(std::size_t i, int fallback) const { return i < numbers.size() ? numbers[i] : fallback; }

  std::string words;  // in lower case, without the numbers
  std::vector<int> numbers;
};

}  // namespace mload
