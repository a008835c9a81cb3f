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
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool is_default = i < insert_.values.size() && !insert_.values[i];
    if (!is_default) values[columns[i]] = outputs[i].value;
  }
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

std::string InsertSelect::print() {
  const Selection rows = translation_.algebra.wrap(selection_, Pushdown::most);
  return InsertPrinter(table(), statement_for(rows.outputs), *translation_.printer).print(table().sql, rows.rest);
}

InsertPrinter::InsertPrinter(const Table& table, const Statement& insert, Printer& printer)
    : table_(table), printer_(printer) {
  if ((table.is_set && table.unique_keys.empty()) || printer.dialect().product() == Product::standard)
    throw Untranslatable("only the engine can test these rows");
  const bool has_identity = std::ranges::count(table.columns, Generated::by_default, &Column::generated) > 0;
  for (const Parameter& parameter : insert.parameters) {
    if (has_identity && parameter.value->name == "IDENTITY") throw Untranslatable("NULL would ask for a new number");
    if (refuses_text(table.columns[parameter.column]) && !parameter.value->constant.is_omitted())
      throw Untranslatable("only the engine can send this type");
    row.push_back(parameter.value);
  }
  add_conditions();
}

// What must hold of a row for the database's own constraints to be all of Teradata's.
void InsertPrinter::add_conditions() {
  const auto value_of = [this](std::size_t column) -> const ExprPtr& {
    if (row[column]->constant.is_omitted()) throw Untranslatable("only the database knows this value");
    return row[column];
  };
  const auto on_row = [&](const ExprPtr& expr) {
    return printer_.value(*rewrite(
        expr, [&](const ExprPtr& node) { return node->form == Expr::Form::column ? value_of(node->slot) : nullptr; }));
  };
  for (const Check& check : table_.checks) conditions.push_back(on_row(check.condition) + " IS NOT FALSE");
  if (table_.partition) conditions.push_back(on_row(table_.partition));
  for (const UniqueKey& key : table_.unique_keys) {
    for (const std::size_t index : key.columns) {
      const Column& column = table_.columns[index];
      if (row[index]->constant.is_omitted()) continue;
      // SQLite would invent a key for NULL.
      const bool may_be_rowid = printer_.dialect().product() == Product::sqlite && column.has_database_default;
      if ((key.teradata && column.nullable) || may_be_rowid)
        conditions.push_back(printer_.stored(*row[index]) + " IS NOT NULL");
      if (column.equality == Equality::folded && !column.type.case_specific)
        conditions.push_back(printer_.is_ascii(printer_.stored(*row[index])));
    }
  }
}

std::string InsertPrinter::print(const std::string& target, const std::string& rest) const {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i]->constant.is_omitted()) continue;
    names.push_back(printer_.dialect().quote(table_.columns[i].name));
    values.push_back(printer_.stored(*row[i]));
  }
  if (names.empty()) throw Untranslatable("these rows are given no value");
  return fmt::format(
      "INSERT {}INTO {} ({}) SELECT {}{}{}", printer_.dialect().product() == Product::sqlite ? "OR ABORT " : "", target,
      fmt::join(names, ", "), fmt::join(values, ", "), rest,
      conditions.empty() ? "" : " WHERE " + printer_.fail_unless(fmt::format("{}", fmt::join(conditions, " AND "))));
}

std::uint64_t run_write(const ast::Insert& insert, Session& session) {
  if (insert.query) return InsertSelect(insert, true, session).run();
  if (std::ranges::none_of(insert.values, ast::contains_subquery)) return run_in_engine({insert}, session);
  ast::Select select;
  for (const ast::Expr& value : insert.values) select.items.push_back({value});
  ast::Insert as_query = insert;
  as_query.query = query_of(select, insert.span);
  return InsertSelect(as_query, false, session).run();
}

}  // namespace mload
