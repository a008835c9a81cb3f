// MERGE, as an UPDATE or DELETE with a join, and then an INSERT of the rows that have no match.
#include <algorithm>

#include "interp/sql/sqlite_upsert.hpp"
#include "interp/sql/write_support.hpp"
#include "interp/sql/writes.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Node = ast::Expr::Kind;

ast::Source source_of(const ast::Merge& merge) {
  if (merge.source_values.empty()) return merge.source;
  ast::Select select;
  for (const ast::Expr& value : merge.source_values) select.items.push_back({value});
  ast::Source source = merge.source;
  source.query = query_of(select);
  return source;
}

// INSERT ... SELECT values FROM source WHERE NOT EXISTS (SELECT 1 FROM target WHERE on)
ast::Insert insert_of(const ast::Merge& merge, ast::Insert insert, const ast::Source& source) {
  const ast::Select matching{.items = {{{.kind = Node::number, .text = "1"}}},
                             .from = {{.table = merge.table, .alias = merge.alias}},
                             .where = merge.on};
  const ast::Expr exists{.kind = Node::subquery, .text = "EXISTS", .query = query_of(matching), .span = merge.on.span};
  ast::Select select{.from = {source},
                     .where = {.kind = Node::operation, .text = "NOT", .arguments = {exists}, .span = merge.on.span}};
  for (const ast::Expr& value : insert.values) select.items.push_back({value});
  insert.table = merge.table;
  insert.query = query_of(select, insert.span);
  return insert;
}

}  // namespace

std::uint64_t run_write(const ast::Merge& merge, Session& session) {
  const ast::Source source = source_of(merge);
  const ast::Insert insert = insert_of(merge, merge.insert.value_or(ast::Insert{}), source);
  std::optional<InsertSelect> unmatched;
  if (merge.insert) unmatched.emplace(insert, false, session);
  if (merge.assignments.empty() && !merge.deletes) return unmatched ? unmatched->run() : 0;

  if (const std::optional<std::uint64_t> merged = try_as_upsert(merge, source, session)) return *merged;

  // Which rows match is decided before any changes, so the inserts are read first if the rest could change that.
  bool changes_matching = merge.deletes || session.catalog.require(merge.table).is_view;
  ast::for_each_node(merge.on, [&](const ast::Expr& node) {
    const auto is_named = [&node](const ast::Assignment& assignment) {
      return same_name(assignment.column.text, node.path.back().text);
    };
    changes_matching |= node.kind == Node::name && std::ranges::any_of(merge.assignments, is_named);
  });
  if (unmatched && (changes_matching || unmatched->reads_target_twice())) unmatched->read_ahead();

  const std::uint64_t matched = run_join({.table = merge.table,
                                          .alias = merge.alias,
                                          .from = {source},
                                          .assignments = merge.assignments,
                                          .where = merge.on,
                                          .span = merge.span},
                                         session);
  return matched + (unmatched ? unmatched->run() : 0);
}

}  // namespace mload
