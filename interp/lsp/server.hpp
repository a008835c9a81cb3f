#pragma once

#include "interp/site.hpp"

namespace mload::lsp {

// Speaks the Language Server Protocol on standard input and output, until told to exit. Returns the exit code.
int serve(const Site& site);

}  // namespace mload::lsp
