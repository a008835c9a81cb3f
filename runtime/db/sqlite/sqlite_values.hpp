#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <string>
#include <variant>

#include "runtime/value/arena.hpp"
#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

// Values into and out of SQLite's four storage classes.
namespace mload {

// SQLite holds an exact number as an integer or a double if that loses nothing, and otherwise as text (monostate).
std::variant<std::monostate, std::int64_t, double> sqlite_number(const Value& number);

// The value's own text must outlive its use; other text is copied from `scratch`.
void bind_value(sqlite3_stmt* statement, int parameter, const Value& value, const Type& type, std::string& scratch);
void return_value(sqlite3_context* context, const Value& value, const Type& type, std::string& scratch);

// Text is a view of SQLite's, and lasts as long as `stored` does.
Value read_value(sqlite3_value* stored, const Type& type, Arena& arena);

}  // namespace mload
