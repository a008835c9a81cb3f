#pragma once

#include <string>
#include <string_view>

#include "runtime/value/type.hpp"

namespace mload {

// A FORMAT in upper case with its repetitions written out: 9(3) becomes 999, and 9(I) and 9(F) follow the type.
std::string expand_picture(std::string_view picture, const Type& type);

// The characters that a FORMAT such as X(10) shows of a text, or -1 for another kind of picture.
int text_picture_width(std::string_view picture);

}  // namespace mload
