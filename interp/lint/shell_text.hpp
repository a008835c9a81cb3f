#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "grammar/span.hpp"
#include "interp/lint/analysis.hpp"

// MultiLoad as a shell sees it. A result keeps its source's offsets, so places in one are places in the other.
namespace mload::lint {

struct Embedded {
  std::string text;
  Surroundings surroundings;  // the shell's variables are spelt in `text` as MultiLoad's
};

// A shell script gives each here-document that holds MultiLoad, with all else blanked. Any other text gives itself,
// as a template in which ${NAME} is replaced.
std::vector<Embedded> find_scripts(const std::string& name, const std::string& text);

// Whether some line begins with a command that only MultiLoad and its siblings have, and none with a sibling's own.
bool looks_like_multiload(std::string_view text);

}  // namespace mload::lint
