#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "interp/bind/statements.hpp"
#include "interp/sql/write_support.hpp"
#include "interp/sql/writes.hpp"
#include "runtime/load/application.hpp"
#include "runtime/value/conversion.hpp"

namespace mload {

InsertSelect::InsertSelect(const ast::Insert& insert, bool drops_duplicates, Session& session)
    : insert_(insert),
      drops_duplicates_(drops_duplicates),
      session_(session),
      plan_(plan_for(insert.table, session)),
      translation_(session.database(), session.catalog, session.settings),
      selection_(translate_query(*insert.query, translation_)) {}

Statement InsertSelect::statement_for(const std::vector<Output>& outputs) const {
  const Columns columns = inserted_columns(insert_, outputs.size(), table());
  Exprs values(table().columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) values[columns[i]] = outputs[i].value;
  Statement statement = make_insert(values, table(), insert_.table.span, session_.settings);
  statement.mark_duplicates = !drops_duplicates_;
  statement.drops_identical_rows = drops_duplicates_ && table().is_set;
  return statement;
}

void InsertSelect::read_ahead() {
  const Relation relation = typed_at(
      insert_.query->span, [this] { return make_relation(selection_, Pushdown::least, *translation_.printer, true); });
  plan_.statements = {statement_for(relation.outputs)};
  acquired_.emplace(plan_, session_.site.resources);
  if (!only_shown(relation, table(), session_.database())) acquired_->read(relation.rows(session_.database()));
}

std::uint64_t InsertSelect::run() {
  if (!acquired_) {
    if (const auto inserted = try_in_database(session_.database(), [this] { return print(); })) return *inserted;
    read_ahead();
  }
  if (!acquired_ || session_.database().is_rehearsing()) return 0;
  Application(session_.database(), plan_, *acquired_, session_.site.resources).finish();
  return acquired_->outcome().targets.front().inserts;
}

// What must hold of a row for the database's own constraints to be all of Teradata's.
std::vector<std::string> InsertSelect::guards(const Exprs& row) {
  Printer& printer = *translation_.printer;
  const auto value_of = [&row](std::size_t column) -> const ExprPtr& {
    if (row[column]->constant.is_omitted()) throw Untranslatable("only the database knows this value");
    return row[column];
  };
  const auto on_row = [&](const ExprPtr& expr) {
    return printer.value(*rewrite(
        expr, [&](const ExprPtr& node) { return node->form == Expr::Form::column ? value_of(node->slot) : nullptr; }));
  };
  std::vector<std::string> conditions;
  for (const ExprPtr& check : table().checks) conditions.push_back(on_row(check) + " IS NOT FALSE");
  if (table().partition) conditions.push_back(on_row(table().partition));
  for (const UniqueKey& key : table().unique_keys) {
    for (const std::size_t index : key.columns) {
      const Column& column = table().columns[index];
      if (row[index]->constant.is_omitted()) continue;
      // SQLite would invent a key for NULL.
      const bool may_be_rowid = printer.dialect().product() == Product::sqlite && column.has_database_default;
      if ((key.teradata && column.nullable) || may_be_rowid)
        conditions.push_back(printer.stored(*row[index]) + " IS NOT NULL");
      if (column.equality == Equality::folded && !column.type.case_specific)
        conditions.push_back(printer.is_ascii(printer.stored(*row[index])));
    }
  }
  return conditions;
}

std::string InsertSelect::print() {
  Printer& printer = *translation_.printer;
  const Product product = printer.dialect().product();
  const bool has_identity = std::ranges::count(table().columns, Generated::by_default, &Column::generated) > 0;
  if ((table().is_set && table().unique_keys.empty()) || product == Product::standard)
    throw Untranslatable("only the engine can test these rows");

  const Selection rows = translation_.algebra.wrap(selection_, Pushdown::most);
  Exprs row;
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const Parameter& parameter : statement_for(rows.outputs).parameters) {
    row.push_back(parameter.value);
    if (parameter.value->constant.is_omitted()) continue;
    if (has_identity && parameter.value->name == "IDENTITY") throw Untranslatable("NULL would ask for a new number");
    names.push_back(printer.dialect().quote(table().columns[parameter.column].name));
    values.push_back(printer.stored(*parameter.value));
  }
  const std::vector<std::string> conditions = guards(row);
  return fmt::format(
      "INSERT {}INTO {} ({}) SELECT {}{}{}", product == Product::sqlite ? "OR ABORT " : "", table().sql,
      fmt::join(names, ", "), fmt::join(values, ", "), rows.rest,
      conditions.empty() ? "" : " WHERE " + printer.fail_unless(fmt::format("{}", fmt::join(conditions, " AND "))));
}

std::uint64_t run_write(const ast::Insert& insert, Session& session) {
  if (insert.query) return InsertSelect(insert, true, session).run();
  bool has_subquery = false;
  ast::Select select;
  for (const ast::Expr& value : insert.values) {
    ast::for_each_node(value, [&has_subquery](const ast::Expr& node) { has_subquery |= node.query != nullptr; });
    select.items.push_back({value});
  }
  if (!has_subquery) return run_in_engine({insert}, session);
  ast::Insert as_query = insert;
  as_query.query = std::make_shared<ast::Query>(ast::Query{.terms = {{.select = select}}, .span = insert.span});
  return InsertSelect(as_query, false, session).run();
}

}  // namespace mload
