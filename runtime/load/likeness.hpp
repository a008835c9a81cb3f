#pragma once

#include <string>

#include "runtime/db/table.hpp"

// A likeness is bytes that equal values share. Unlike a key, it may be shared by other values too, so it can be had
// under some equalities that only the database implements.
namespace mload {

inline bool has_likeness(const Column& column) { return column.equality != Equality::unknown || column.keeps_letters; }

// False if there is no telling which values equal this one.
bool append_likeness(std::string& likeness, const Value& value, const Column& column);

// Whether a value has the same likeness in both columns.
bool share_likeness(const Column& first, const Column& second);

}  // namespace mload
