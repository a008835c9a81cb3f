#pragma once

#include <string>
#include <string_view>

#include "runtime/value/arena.hpp"
#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

// The one spelling of each value that databases exchange and `mload sql` shows: plain decimals, ISO dates and
// times, hexadecimal bytes. No FORMAT or setting changes it.
namespace mload {

void append_canonical(std::string& out, const Value& value, const Type& type);
std::string to_canonical(const Value& value, const Type& type);

// Text comes back as a view of `text`. What is not of the type is Fault::unreadable.
Value read_canonical(std::string_view text, const Type& type, Arena& arena);

// A period is held as its text, ('2031-01-01', '2031-07-04').
Value make_period(const Value& begin, const Value& end, const Type& type, Arena& arena);
Value read_period(std::string_view text, const Type& type, Arena& arena);

}  // namespace mload
