#include "interp/sql/write_support.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interp/bind/statements.hpp"
#include "runtime/load/application.hpp"

namespace mload {

LoadPlan plan_for(const ast::TableName& name, Session& session) {
  LoadPlan plan{.targets = {{session.catalog.require_target(name)}}};
  const Table& table = plan.targets.front().table;
  if (!table.not_atomic.empty())
    throw JobError(fmt::format("a failed change to {} could not be undone: {}", table.name.shown, table.not_atomic));
  if (!session.database().is_rehearsing()) session.database().dialect().lock(std::array{&table});
  return plan;
}

std::uint64_t run_in_engine(const std::vector<Dml>& statements, Session& session) {
  LoadPlan plan = plan_for(table_of(statements.front()), session);
  const Table& table = plan.targets.front().table;
  Fields none;
  for (const Dml& dml : statements) {
    Statement& statement = plan.statements.emplace_back(bind_statement(dml, table, none, session.settings));
    statement.mark_missing = false;
    statement.else_insert = statements.size() == 2 && statement.verb == Verb::update;
  }
  if (only_shown({}, table, session.database())) return 0;
  const TargetCounts counts = apply_once(session.database(), plan, nullptr, session.site.resources).targets.front();
  return counts.inserts + counts.updates + counts.deletes;
}

std::optional<std::uint64_t> try_in_database(Database& database, const std::function<std::string()>& print,
                                             const std::function<bool(std::uint64_t)>& accept) {
  std::string sql;
  try {
    sql = print();
  } catch (const Untranslatable&) {
    return std::nullopt;
  }
  if (database.is_rehearsing()) return database.execute(sql);
  std::uint64_t changed = 0;
  const auto refusal = try_writes(database, [&] {
    changed = database.execute(sql);
    database.dialect().check_last_query();
    if (accept && !accept(changed)) throw DatabaseError(Fault::refused, "not as expected");
  });
  return refusal ? std::nullopt : std::optional(changed);
}

bool database_checks_update(const Table& table, const Columns& assigned) {
  const auto is_assigned = [&assigned](std::size_t column) { return includes(assigned, column); };
  bool has_rule = (table.is_set && table.unique_keys.empty()) || moves_between_shards(table, assigned);
  for (const std::size_t column : assigned) has_rule |= refuses_text(table.columns[column]);
  const auto note = [&](const Expr& node) { has_rule |= node.form == Expr::Form::column && is_assigned(node.slot); };
  for (const Check& check : table.checks) walk(*check.condition, note);
  if (table.partition) walk(*table.partition, note);
  return !has_rule && std::ranges::none_of(table.unique_keys, [&](const UniqueKey& key) {
    return key.teradata && std::ranges::any_of(key.columns, is_assigned);
  });
}

bool only_shown(const Relation& relation, const Table& table, Database& database) {
  if (!database.is_rehearsing()) return false;
  database.execute(fmt::format("/* mload evaluates the rows{} and writes them to {} */{}{}",
                               relation.sql.empty() ? "" : " of this query", table.sql, relation.sql.empty() ? "" : " ",
                               relation.sql));
  return true;
}

}  // namespace mload
