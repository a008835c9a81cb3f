#pragma once

#include <string_view>

#include "runtime/value/expression.hpp"
#include "runtime/value/settings.hpp"

// Teradata's operators, with its implicit conversions and result types. Each throws TypeError for operands that
// do not suit it.
namespace mload {

// One of + - * / MOD **
ExprPtr arithmetic(std::string_view op, const ExprPtr& left, const ExprPtr& right, const Settings& settings);
// (later - earlier) as an interval, which counts the boundaries of its last unit that lie between them.
ExprPtr difference(const ExprPtr& later, const ExprPtr& earlier, const Type& interval, const Settings& settings);
ExprPtr negative(const ExprPtr& operand, const Settings& settings);
// Numbers as they are, text as FLOAT, and a DATE as its internal integer.
ExprPtr as_number(const ExprPtr& value, const Settings& settings);
ExprPtr concatenate(const ExprPtr& left, const ExprPtr& right, const Settings& settings);

// The two values, converted so that they can be compared.
std::pair<ExprPtr, ExprPtr> comparable(const ExprPtr& left, const ExprPtr& right, const Settings& settings);
// One of = <> < <= > >=
ExprPtr comparison(std::string_view op, const ExprPtr& left, const ExprPtr& right, const Settings& settings);
// `escape` may be null.
ExprPtr like(const ExprPtr& text, const ExprPtr& pattern, const ExprPtr& escape, const Settings& settings);
ExprPtr is_null(const ExprPtr& operand);

// A condition as it is; a number is true unless it is zero.
ExprPtr as_condition(const ExprPtr& value, const Settings& settings);
ExprPtr logical_not(const ExprPtr& condition);
ExprPtr all_of(Exprs conditions);
ExprPtr any_of(Exprs conditions);

// The type that holds each of several results, as those of a CASE.
Type common_type(const Exprs& results, const Settings& settings);
// Conditions and results in pairs, then the result for none.
ExprPtr choice(Exprs parts, const Settings& settings);
ExprPtr first_present(Exprs values, const Settings& settings);

// The order of two present values of one family of types.
std::partial_ordering compare_values(const Value& left, const Value& right, const Type& type);

}  // namespace mload
