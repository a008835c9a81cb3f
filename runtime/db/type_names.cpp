#include "runtime/db/type_names.hpp"

#include <charconv>

#include "runtime/value/text.hpp"

namespace mload {

TypeName::TypeName(std::string_view declared) : words(to_lower(declared)) {
  const std::size_t open = words.find('(');
  const std::size_t close = words.rfind(')');
  if (open == std::string::npos || close == std::string::npos || close < open) return;
  for (std::size_t at = open; at < close; at = words.find_first_of(",)", at + 1)) {
    const std::string_view rest = trim_left(std::string_view(words).substr(at + 1));
    int value = 0;
    if (std::from_chars(rest.data(), rest.data() + rest.size(), value).ec == std::errc{}) numbers.push_back(value);
  }
  words = std::string(trim(words.substr(0, open))) + words.substr(close + 1);
}

}  // namespace mload
