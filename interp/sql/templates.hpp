#pragma once

#include <string_view>

#include "runtime/db/dialect.hpp"

namespace mload {

// How a database spells a primitive, with {0}, {1} and so on for its operands. Empty if it has no faithful way.
std::string_view find_template(std::string_view primitive, Product product);

}  // namespace mload
