#pragma once

#include "interp/lsp/document.hpp"

namespace mload::lsp {

Json diagnostics(const Document& document);

// The answers to requests about one document, by their methods' names. Each throws if its parameters are malformed.
using Feature = Json (*)(const Document& document, const Json& parameters);
const std::map<std::string, Feature>& features();

// What `features` offers, as the answer to "initialize" says it.
Json capabilities();

}  // namespace mload::lsp
