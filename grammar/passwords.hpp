#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grammar/span.hpp"

namespace mload::grammar {

// The password of each LOGON and of each user that is created or modified, and the text of each LOGDATA: even in a
// comment or a string, and even if the command is mistyped.
std::vector<Span> find_secrets(std::string_view text);
std::string without_secrets(std::string_view text);

}  // namespace mload::grammar
