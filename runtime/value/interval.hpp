#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

// An interval counts months (YEAR and MONTH) or microseconds (DAY to SECOND).
namespace mload {

std::int64_t unit_length(TimeUnit unit);

// Drops what is finer than the type's last unit, and checks the first unit's digits.
Value fit_interval(Int128 amount, const Type& type);

Value read_interval(std::string_view text, const Type& type);
// Appends the interval as -3 04:05:06.7.
void append_interval(std::string& out, const Value& value, const Type& type);
// Characters of the longest value, with its sign.
int interval_width(const Type& type);

}  // namespace mload
