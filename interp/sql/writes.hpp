#pragma once

#include <cstdint>

#include "grammar/sql_tree.hpp"
#include "interp/sql/session.hpp"

// INSERT, UPDATE, DELETE and MERGE outside a task. The caller holds the transaction. Each returns the rows changed.
//
// A statement is first tried as one of the database's own, if its success would be Teradata's result. Where it would
// not be, or where the database refuses a row, the database only finds the rows and the load engine writes them.
namespace mload {

std::uint64_t run_write(const ast::Insert& insert, Session& session);
std::uint64_t run_write(const ast::Update& update, Session& session);
std::uint64_t run_write(const ast::Delete& erase, Session& session);
std::uint64_t run_write(const ast::Merge& merge, Session& session);

}  // namespace mload
