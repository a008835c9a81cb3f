#pragma once

#include "interp/lsp/document.hpp"

namespace mload::lsp {

// Adds the mentions in the analysed file itself, leaving out those in the files that it runs.
void find_mentions(const lint::Analysis& analysis, std::vector<Mention>& mentions);

}  // namespace mload::lsp
