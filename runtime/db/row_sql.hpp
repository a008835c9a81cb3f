#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/db/dialect.hpp"

// The pieces of SQL that every backend's fetch, insert, update and erase are made of.
namespace mload {

// Spells the value of a slot: a parameter, or a column of a list of rows. Called once for each slot, in order.
using ValueSql = std::function<std::string(const Slot&)>;

// The SQL of a parameter as the slot's value.
std::string as_value(const Slot& slot, const std::string& parameter);
inline std::string question_mark(const Slot& slot) { return as_value(slot, "?"); }

std::string name_list(const Dialect& dialect, const Slots& slots);
std::string value_list(const Slots& slots, const ValueSql& value);
std::string select_list(const Dialect& dialect, std::span<const Column* const> wanted, std::string_view qualifier);
std::string assignment_list(const Dialect& dialect, const Slots& slots, const ValueSql& value);

// The two sides of one of a match's equalities.
std::string matched_column(const Dialect& dialect, const Slot& slot, std::string_view qualifier);
std::string matched_value(const Dialect& dialect, const Slot& slot, const std::string& value);

// "a = ? AND b IS NULL"
std::string match_condition(const Dialect& dialect, const Match& match, std::string_view qualifier,
                            const ValueSql& value);
// "(a, b) IN (SELECT x, y FROM source) AND c IS NULL"
std::string membership_condition(const Dialect& dialect, const Match& match, std::string_view source,
                                 const ValueSql& value);

std::vector<Type> types_of(std::span<const Column* const> columns);
Slots joined(const Slots& first, const Slots& second);

// Without those that repeat an earlier row's values in `match`.
std::vector<Row> distinct_rows(const Match& match, Rows rows);

// The lowest and highest value in the slot, if they are integers that lie close together.
std::optional<std::ranges::minmax_result<std::int64_t>> dense_range(const Slot& slot, Rows rows,
                                                                    int most_numbers_per_row);

}  // namespace mload
