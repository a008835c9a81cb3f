#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/value/expression.hpp"

// Lends the evaluator to SQLite, so that translated SQL has Teradata's meaning without its being written again:
//
//   mload_eval(n, ...)   lent expression n of the other arguments
//   mload_sum(x, scale)  an exact sum
//   mload_single(x)      the only value of a subquery
//   COLLATE mload_ci, mload_cs, mload_number
namespace mload {

// Ends the message of an error that the evaluator raised, before the number of its Fault.
inline constexpr std::string_view fault_mark = " [fault ";

// Must come before SQLite is first used. It holds for every connection of the process, an ODBC driver's too.
void prepare_sqlite();

// Returns the expression's number. Its inputs have these types.
std::size_t lend_to_sqlite(ExprPtr expr, std::vector<Type> inputs);

// The fault behind an error of one of these functions.
std::optional<Fault> evaluator_fault(std::string_view message);

}  // namespace mload
