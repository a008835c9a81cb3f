#pragma once

#include <compare>
#include <string>

#include "runtime/db/table.hpp"

namespace mload {

// The key by which rows of a SET table are equal, and by which any rows are put in order.
std::string whole_row_key(const Table& table, Row row);

// The order of two such keys, without building them.
std::strong_ordering compare_rows(const Table& table, Row left, Row right);

bool same_columns(const Table& table, const Columns& columns, Row left, Row right);

}  // namespace mload
