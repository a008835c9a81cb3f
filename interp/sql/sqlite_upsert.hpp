#pragma once

#include <cstdint>
#include <optional>

#include "grammar/sql_tree.hpp"
#include "interp/sql/session.hpp"

namespace mload {

// On SQLite, runs a MERGE on the target's key in one pass, as INSERT ... ON CONFLICT. Returns the rows changed, or
// nothing, with nothing changed, if that would not be Teradata's result.
std::optional<std::uint64_t> try_as_upsert(const ast::Merge& merge, const ast::Source& source, Session& session);

}  // namespace mload
