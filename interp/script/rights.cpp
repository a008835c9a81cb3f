#include "interp/script/rights.hpp"

#include <fmt/ranges.h>

#include <set>

#include "runtime/db/dialect.hpp"
#include "runtime/load/effects.hpp"

namespace mload {

void warn_unless_may_create(const TableName& name, Session& session) {
  Dialect& dialect = session.database().dialect();
  if (!dialect.may_create_in(name.schema) && !dialect.describe(name))
    session.warn(fmt::format("A real run cannot create {}: the user lacks CREATE or USAGE on its schema.", name.shown));
}

void warn_of_missing_rights(const LoadPlan& plan, Session& session) {
  Dialect& dialect = session.database().dialect();
  for (std::size_t i = 0; i < plan.targets.size(); ++i) {
    const Target& target = plan.targets[i];
    if (target.acquisition_errors.schema != target.application_errors.schema && !plan.imports.empty())
      warn_unless_may_create(target.acquisition_errors, session);
    warn_unless_may_create(target.application_errors, session);
    if (!dialect.describe(target.table.name)) continue;  // the script creates it
    std::set<std::string_view> rights;
    if (!only_inserts(plan, i) || target.table.is_set || !target.table.unique_keys.empty()) rights.insert("SELECT");
    for (const Statement& statement : plan.statements) {
      if (statement.target == i) rights.insert(name_of(statement.verb));
    }
    std::erase_if(rights, [&](std::string_view right) { return dialect.has_right(target.table, right); });
    if (!rights.empty())
      session.warn(fmt::format("A real run is likely to fail: the user lacks {} on {}.", fmt::join(rights, ", "),
                               target.table.name.shown));
  }
}

}  // namespace mload
