#pragma once

#include <string>

#include "runtime/db/database.hpp"

// Rows as PostgreSQL's protocol carries them.
namespace mload {

// A type that only the server knows has to go as text.
bool can_copy_binary(const Slots& slots);

extern const std::string_view binary_copy_header;
extern const std::string_view binary_copy_trailer;

void append_binary_row(std::string& out, const Slots& slots, Row row);
void append_text_row(std::string& out, const Slots& slots, Row row);

// A value as a text parameter, and a slot's values as an array literal.
void append_parameter(std::string& out, const Value& value, const Type& type);
std::string array_parameter(const Slot& slot, Rows rows);

}  // namespace mload
