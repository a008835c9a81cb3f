#pragma once

#include <string>

#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

namespace mload {

// Appends bytes that are equal exactly when two values of a column are, and that sort much as the database's index
// does. No key is the start of another, so the keys of several columns can be joined. NULL equals NULL.
void append_key(std::string& key, const Value& value, const Type& type);

// The same equality, for two values at hand.
bool same_key(const Value& left, const Value& right, const Type& type);

}  // namespace mload
