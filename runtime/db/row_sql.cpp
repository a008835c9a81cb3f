#include "runtime/db/row_sql.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_set>

#include "runtime/value/canonical.hpp"

namespace mload {
namespace {

template <typename Range, typename Spell>
std::string list(const Range& items, std::string_view separator, const Spell& spell) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(spell(item));
  return text;
}

std::string with_null_tests(const Dialect& dialect, const Match& match, std::string_view qualifier,
                            std::string condition) {
  for (const Slot& slot : match.null)
    condition +=
        fmt::format("{}{} IS NULL", condition.empty() ? "" : " AND ", matched_column(dialect, slot, qualifier));
  return condition.empty() ? "1 = 1" : condition;
}

}  // namespace

std::string as_value(const Slot& slot, const std::string& parameter) {
  return slot.column->reader.empty() ? parameter : fmt::format(fmt::runtime(slot.column->reader), parameter);
}

std::string name_list(const Dialect& dialect, const Slots& slots) {
  return list(slots, ", ", [&](const Slot& slot) { return dialect.quote(slot.column->name); });
}

std::string value_list(const Slots& slots, const ValueSql& value) { return list(slots, ", ", value); }

std::string select_list(const Dialect& dialect, std::span<const Column* const> wanted, std::string_view qualifier) {
  return list(wanted, ", ", [&](const Column* column) {
    return dialect.readable(std::string(qualifier) + dialect.quote(column->name), column->type);
  });
}

std::string assignment_list(const Dialect& dialect, const Slots& slots, const ValueSql& value) {
  return list(slots, ", ", [&](const Slot& slot) { return dialect.quote(slot.column->name) + " = " + value(slot); });
}

std::string matched_column(const Dialect& dialect, const Slot& slot, std::string_view qualifier) {
  if (slot.comparison == Comparison::as_key) return dialect.key_of_column(*slot.column, qualifier);
  const std::string name = std::string(qualifier) + dialect.quote(slot.column->name);
  return slot.comparison == Comparison::identical ? dialect.identical(*slot.column, name) : name;
}

std::string matched_value(const Dialect& dialect, const Slot& slot, const std::string& value) {
  if (slot.comparison == Comparison::identical)
    return dialect.identical(*slot.column, dialect.sought(*slot.column, value));
  const bool folds = slot.comparison == Comparison::as_key && slot.column->equality == Equality::folded;
  return folds ? dialect.key(value, slot.column->type) : dialect.sought(*slot.column, value);
}

std::string match_condition(const Dialect& dialect, const Match& match, std::string_view qualifier,
                            const ValueSql& value) {
  return with_null_tests(dialect, match, qualifier, list(match.equal, " AND ", [&](const Slot& slot) {
                           return matched_column(dialect, slot, qualifier) + " = " +
                                  matched_value(dialect, slot, value(slot));
                         }));
}

std::string membership_condition(const Dialect& dialect, const Match& match, std::string_view source,
                                 const ValueSql& value) {
  const std::string columns =
      list(match.equal, ", ", [&](const Slot& slot) { return matched_column(dialect, slot, "t."); });
  const std::string values =
      list(match.equal, ", ", [&](const Slot& slot) { return matched_value(dialect, slot, value(slot)); });
  return with_null_tests(
      dialect, match, "t.",
      match.equal.empty() ? "" : fmt::format("({}) IN (SELECT {} FROM {})", columns, values, source));
}

std::vector<Type> types_of(std::span<const Column* const> columns) {
  std::vector<Type> types;
  for (const Column* column : columns) types.push_back(column->type);
  return types;
}

Slots joined(const Slots& first, const Slots& second) {
  Slots slots = first;
  slots.insert(slots.end(), second.begin(), second.end());
  return slots;
}

std::optional<std::ranges::minmax_result<std::int64_t>> dense_range(const Slot& slot, Rows rows,
                                                                    int most_numbers_per_row) {
  if (!slot.column->type.is_integer()) return std::nullopt;
  const auto number_of = [&slot](Row row) { return row[slot.index].integer(); };
  const auto [lowest, highest] = std::ranges::minmax(rows, {}, number_of);
  if (Int128{number_of(highest)} - number_of(lowest) > Int128{most_numbers_per_row} * std::ssize(rows))
    return std::nullopt;
  return {{number_of(lowest), number_of(highest)}};
}

std::vector<Row> distinct_rows(const Match& match, Rows rows) {
  std::unordered_set<std::string> seen;
  std::vector<Row> distinct;
  for (const Row row : rows) {
    std::string key;
    for (const Slot& slot : match.equal) key += to_canonical(row[slot.index], slot.column->type) + '\0';
    if (seen.insert(key).second) distinct.push_back(row);
  }
  return distinct;
}

}  // namespace mload
