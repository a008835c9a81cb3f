#pragma once

#include <string_view>

#include "runtime/record/layout.hpp"
#include "runtime/value/arena.hpp"

namespace mload {

// An unsigned number of up to eight bytes, such as a length prefix.
inline std::size_t read_unsigned(std::string_view bytes, bool big_endian) {
  std::size_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    number = number << 8U | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return number;
}

// A number, integer date or period as a workstation or a mainframe stores it, without any length prefix.
Value decode_binary(std::string_view bytes, const Type& type, bool mainframe, Arena& arena);

}  // namespace mload
