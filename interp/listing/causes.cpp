#include "interp/listing/causes.hpp"

#include <boost/algorithm/string/trim_all.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "runtime/load/error_tables.hpp"
#include "runtime/load/rejection.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// A FORMAT that nobody chose is the likeliest thing to change.
std::string expected_spelling(const Statement& statement, const Table& table, std::size_t column) {
  std::string hint;
  bool is_built = false;  // by an expression, whose author has chosen the spelling
  const auto note = [&](const Expr& node) {
    if (node.name != convert_node || !node.type.is_datetime() || !node.arguments[0]->type.is_text()) return;
    hint = node.detail.empty() ? " for the default FORMAT" : fmt::format(" for FORMAT '{}'", node.detail);
    if (is_built || (!node.detail.empty() && node.detail != "YY/MM/DD")) return;
    hint += fmt::format("; if it is spelt otherwise, write :field ({}, FORMAT '...'){}", to_string(node.type),
                        table.rules.empty() ? ", or give the table its DDL's FORMAT with `mload adopt`" : "");
  };
  for (const Parameter& parameter : statement.parameters) {
    is_built = !parameter.early;
    if (parameter.column == column) walk(*parameter.value, note);
  }
  return hint;
}

std::string expected_number(const Statement& statement, std::size_t column) {
  std::string hint;
  const auto note = [&hint](const Expr& node) {
    if (node.name != convert_node || !node.type.is_numeric() || node.detail.empty()) return;
    const bool is_zoned = ascii_upper(node.detail.back()) == 'S';
    hint = fmt::format(" of FORMAT '{}'{}", node.detail, is_zoned ? ", which ends in a digit or an overpunch" : "");
  };
  for (const Parameter& parameter : statement.parameters) {
    if (parameter.column == column) walk(*parameter.value, note);
  }
  return hint;
}

const Import& import_of(const LoadPlan& plan, const Statement& statement) {
  return plan.imports[static_cast<std::size_t>(statement.origin.import - 1)];
}

bool has_companions(const LoadPlan& plan, const Outcome& outcome, const Statement& statement) {
  if (statement.origin.apply == 0) return false;
  const ImportCounts& counts = outcome.imports[static_cast<std::size_t>(statement.origin.import - 1)];
  const bool applies_overlap = counts.satisfied > counts.considered - counts.rejected - counts.not_applied;
  return applies_overlap ||
         import_of(plan, statement).applies[static_cast<std::size_t>(statement.origin.apply - 1)].statements.size() > 1;
}

bool is_selective(const LoadPlan& plan, const Statement& statement) {
  return statement.origin.apply > 0 &&
         import_of(plan, statement).applies[static_cast<std::size_t>(statement.origin.apply - 1)].condition;
}

std::string shortfall(const Import& import, std::size_t number) {
  const Field& field = import.layout.fields[number];
  const Extent extent = extent_of(field, import.format);
  if (extent.prefix > 0)
    return fmt::format("field {} is longer than it is declared, or than the rest of the record", field.name);
  const std::optional<std::size_t> start = fixed_offsets(import.layout, import.format)[number];
  const std::size_t first = indicator_size(import.layout) + start.value_or(0) + 1;
  return fmt::format("the record is too short for field {}{}", field.name,
                     start && !field.concatenation ? fmt::format(", at {}-{}", first, first + extent.size - 1) : "");
}

std::string names_of(const Table& table, const Columns& columns) {
  std::vector<std::string> names;
  for (const std::size_t column : columns) names.push_back(table.columns[column].shown());
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string check_text(const Check& check, Fault fault) {
  constexpr std::size_t longest = 100;
  std::string shown = boost::trim_fill_copy(check.shown, " ");
  if (character_count(shown) > longest) shown = fmt::format("{}...", first_characters(shown, longest));
  return fault == Fault::check ? fmt::format("CHECK {} is violated", shown)
                               : fmt::format("{}, in CHECK {}", describe(fault).cause, shown);
}

// The keys of which one is broken, as a database does not always say which. A trigger may break another table's.
std::vector<Columns> suspected_keys(const LoadPlan& plan, const Tally::Kind& kind) {
  const Statement& statement = plan.statements[kind.statement];
  const Table& table = plan.targets[statement.target].table;
  std::vector<Columns> keys;
  if (kind.fault == Fault::unique_key)
    std::ranges::transform(table.unique_keys, std::back_inserter(keys), &UniqueKey::columns);
  if (kind.fault == Fault::foreign_key && (statement.verb == Verb::insert || !table.is_referenced))
    std::ranges::transform(table.foreign_keys, std::back_inserter(keys), &ForeignKey::columns);
  const bool are_known = !table.has_cross_checks && !table.has_triggers && std::ranges::none_of(keys, &Columns::empty);
  return are_known ? keys : std::vector<Columns>{};
}

Columns columns_to_blame(const LoadPlan& plan, const Tally::Kind& kind) {
  if (kind.column != no_column) return {kind.column};
  if (kind.fault == Fault::missing_update || kind.fault == Fault::missing_delete)
    return plan.statements[kind.statement].looked_up();
  std::set<std::size_t> columns;
  for (const Columns& key : suspected_keys(plan, kind)) columns.insert(key.begin(), key.end());
  if (kind.check != nullptr) columns = columns_of(*kind.check->condition);
  return {columns.begin(), columns.end()};
}

std::string what_failed(const LoadPlan& plan, const Tally::Kind& kind) {
  const Statement& statement = plan.statements[kind.statement];
  const std::string_view cause = describe(kind.fault).cause;
  const Table& table = plan.targets[statement.target].table;
  if (kind.check != nullptr) return check_text(*kind.check, kind.fault);
  std::vector<std::string> keys;
  for (const Columns& key : suspected_keys(plan, kind)) keys.push_back(names_of(table, key));
  if (!keys.empty()) return fmt::format("{}: ({})", cause, fmt::join(keys, ") or ("));
  if (kind.field == no_field) {
    return fmt::format("{}{}", cause,
                       concerns_spelling_of_time(kind.fault) ? expected_spelling(statement, table, kind.column)
                       : kind.fault == Fault::bad_number     ? expected_number(statement, kind.column)
                                                             : "");
  }
  const Import& import = import_of(plan, statement);
  if (kind.fault == Fault::short_record) return shortfall(import, kind.field);
  const bool takes_null = table.columns[kind.column].nullable;
  return fmt::format("field {} is blank or all zeros, which is {}{}", import.layout.fields[kind.field].name, cause,
                     takes_null ? "; a NULLIF on it would load NULL" : "");
}

std::string with_hints(const LoadPlan& plan, const Tally::Kind& kind, const Tally::Entry& entry) {
  const bool unconvertible = kind.fault >= Fault::bad_number && kind.fault <= Fault::bad_period;
  const bool may_be_header = kind.is_error() && unconvertible && entry.count == 1 && entry.first_records.front() == 1 &&
                             !is_selective(plan, plan.statements[kind.statement]);
  return what_failed(plan, kind) + (may_be_header ? "; if it is a header, FROM 2 skips it" : "");
}

// A concatenation stands for its parts.
std::vector<std::string> fields_to_blame(const LoadPlan& plan, const Tally::Kind& kind) {
  const Statement& statement = plan.statements[kind.statement];
  std::vector<std::size_t> numbers;
  if (kind.field != no_field) numbers.push_back(kind.field);
  const Columns columns = columns_to_blame(plan, kind);
  for (const Parameter& parameter : statement.parameters) {
    if (includes(columns, parameter.column)) std::ranges::copy(parameter.fields, std::back_inserter(numbers));
  }
  if (numbers.empty()) return {};
  const std::vector<Field>& fields = import_of(plan, statement).layout.fields;
  std::set<std::size_t> parts;
  for (const std::size_t number : numbers) {
    const ExprPtr& joined = fields[number].concatenation;
    std::ranges::copy(joined ? inputs_of(*joined) : std::vector{number}, std::inserter(parts, parts.end()));
  }
  std::vector<std::string> names;
  for (const std::size_t part : parts) names.push_back(fields[part].name);
  return names;
}

bool may_be_partial(const LoadPlan& plan, const Tally::Kind& kind) {
  const Statement& statement = plan.statements[kind.statement];
  const auto is_sought = [&statement](const UniqueKey& key) {
    return std::ranges::all_of(key.columns, [&](std::size_t column) { return statement.lookup_on(column) != nullptr; });
  };
  const bool met_no_row = kind.fault >= Fault::missing_update && kind.fault <= Fault::missing_upsert;
  return kind.stage == Tally::Stage::application && statement.verb == Verb::update && !met_no_row &&
         std::ranges::none_of(plan.targets[statement.target].table.unique_keys, is_sought);
}

bool fits(const Cause& cause, const ErrorRow& row) {
  return !cause.is_further && cause.is_early == row.is_early && cause.origin == row.origin && cause.code == row.code &&
         cause.column == row.column;
}

}  // namespace

std::string cause_of(const LoadPlan& plan, const Tally::Kind& kind, const Tally::Entry& entry) {
  if (kind.column == no_column) return with_hints(plan, kind, entry);
  const Table& table = plan.targets[plan.statements[kind.statement].target].table;
  return fmt::format("column {}: {}", table.columns[kind.column].shown(), with_hints(plan, kind, entry));
}

std::vector<Cause> causes_for(const LoadPlan& plan, const Outcome& outcome, std::size_t target,
                              std::size_t most_records) {
  std::vector<Cause> causes;
  for (const auto& [kind, entry] : outcome.tally.entries()) {
    const Statement& statement = plan.statements[kind.statement];
    if (kind.stage > Tally::Stage::further || statement.target != target) continue;
    const Table& table = plan.targets[target].table;
    causes.push_back({.is_early = kind.stage == Tally::Stage::acquisition,
                      .origin = statement.origin,
                      .code = kind.code(),
                      .column = std::string(error_field(table, kind.column).text()),
                      .first_records = entry.first(most_records),
                      .text = with_hints(plan, kind, entry),
                      .label = has_companions(plan, outcome, statement) ? statement.label : "",
                      .columns = names_of(table, columns_to_blame(plan, kind)),
                      .fields = fields_to_blame(plan, kind),
                      .may_be_partial = may_be_partial(plan, kind),
                      .rows = entry.count,
                      .is_further = kind.stage == Tally::Stage::further});
  }
  return causes;
}

std::vector<const Cause*> further_causes(const ErrorRow& row, const std::vector<Cause>& causes) {
  std::vector<const Cause*> found;
  for (const Cause& cause : causes) {
    const bool is_of_apply = cause.origin.import == row.origin.import && cause.origin.apply == row.origin.apply;
    const bool is_new = cause.column != row.column && std::ranges::count(found, cause.column, &Cause::column) == 0;
    if (row.is_early && cause.is_further && is_of_apply && is_new &&
        std::ranges::binary_search(cause.first_records, row.record))
      found.push_back(&cause);
  }
  return found;
}

FoundCause find_cause(const ErrorRow& row, const std::vector<Cause>& causes) {
  FoundCause found;
  for (const Cause& cause : causes) {
    if (!fits(cause, row)) continue;
    if (std::ranges::binary_search(cause.first_records, row.record)) return {&cause, true};
    const std::size_t most = cause.rows == 0 ? Tally::records_named : Tally::records_noted;
    if (cause.first_records.size() == most && cause.first_records.back() < row.record)
      found = {&cause, found.cause == nullptr};
  }
  return found;
}

}  // namespace mload
