#include "interp/sql/sqlite_upsert.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "interp/bind/statements.hpp"
#include "interp/sql/write_support.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/key.hpp"

namespace mload {
namespace {

// Whether values that are equal in ON are the ones that collide in the column's index.
bool compares_alike(const Type& value, const Column& column) {
  const Type& stored = column.type;
  if (column.equality == Equality::unknown) return false;
  if (value.is_integer()) return stored.is_integer();
  if (value.kind != stored.kind) return false;
  if (!value.is_text()) return value.kind == Kind::date || (value.kind == Kind::decimal && value.scale == stored.scale);
  return value.length <= stored.length && value.case_specific == stored.case_specific &&
         value.pad_specific == stored.pad_specific && !stored.uppercase;
}

// ON CONFLICT would let a second source row update what the first left, where Teradata fails. This gives a key's first
// value, but fails unless the key exceeds the one before it.
ExprPtr ascending(Exprs key) {
  std::vector<Type> types;
  for (const ExprPtr& value : key) types.push_back(value->type);
  // Without this, SQLite would evaluate a constant key only once.
  key.push_back(Printer::leaf("changes()", Type::of(Kind::bigint)));
  const auto test = [types, last = std::make_shared<std::string>()](const Value* values, Frame&) -> Value {
    std::string bytes;
    for (std::size_t i = 0; i < types.size(); ++i) append_key(bytes, values[i], types[i]);
    if (bytes <= *last) return Fault::several_sources;
    *last = std::move(bytes);
    return values[0];
  };
  return make_strict("keys must ascend", types.front(), std::move(key), test);
}

class Upsert {
 public:
  Upsert(const ast::Merge& merge, const ast::Source& source, const Table& table, Session& session)
      : merge_(merge),
        table_(table),
        key_(table.unique_keys.front().columns),
        translation_(session.database(), session.catalog, session.settings),
        scope_(translation_, nullptr),
        target_(scope_.add_table(table, merge.table, merge.alias)),
        source_(scope_.add_sources({source})),
        values_(table.columns.size()) {
    const ast::Insert& insert = merge.insert.value();
    const Columns columns = inserted_columns(insert, insert.values.size(), table);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (insert.values[i]) values_[columns[i]] = scope_.bind(insert.values[i]);
    }
  }

  std::string print(bool sorts) {
    require(joins_on_inserted_key());
    Printer& printer = *translation_.printer;
    Selection selection{.rest = " FROM " + source_};
    for (const ExprPtr& value : values_) {
      require(!value || !reads_target(*value));
      if (value) selection.outputs.push_back({"", value});
    }
    // LIMIT keeps SQLite from dropping the order of a derived table.
    if (sorts) selection.rest += fmt::format(" ORDER BY {} LIMIT -1", translation_.algebra.key_list(key_of(values_)));
    const Selection rows = translation_.algebra.wrap(selection, Pushdown::most);
    Exprs values = values_;
    auto output = rows.outputs.begin();
    for (ExprPtr& value : values) value = value ? output++->value : nullptr;

    InsertPrinter insert(table_, insert_of(values), printer);
    for (const std::size_t column : key_)
      insert.conditions.push_back(printer.stored(*insert.row[column]) + " IS NOT NULL");
    insert.row[key_.front()] = ascending(key_of(insert.row));
    return fmt::format("{} ON CONFLICT DO UPDATE SET {}", insert.print(target_, rows.rest), assignments());
  }

 private:
  static void require(bool holds) {
    if (!holds) throw Untranslatable("this MERGE is no upsert");
  }

  Statement insert_of(const Exprs& values) const {
    return make_insert(values, table_, merge_.table.span, translation_.settings);
  }

  Exprs key_of(const Exprs& row) const {
    Exprs key;
    for (const std::size_t column : key_) key.push_back(row[column]);
    return key;
  }

  bool is_target_column(const Expr& node) const {
    return node.form == Expr::Form::foreign && node.name == scope_.ranges().front().alias;
  }

  bool reads_target(const Expr& expr) const {
    bool reads = false;
    walk(expr, [&](const Expr& node) { reads |= is_target_column(node); });
    return reads;
  }

  bool joins_on_inserted_key() {
    const ast::Exprs terms = merge_.on.is_operation("AND") ? merge_.on.arguments : ast::Exprs{merge_.on};
    return terms.size() == key_.size() && std::ranges::all_of(key_, [&](std::size_t column) {
             const ExprPtr& value = values_[column];
             const auto equates = [&](const ast::Expr& stored, const ast::Expr& given) {
               return same_expression(*scope_.bind(stored), *scope_.ranges().front().columns[column].value) &&
                      same_expression(*scope_.bind(given), *value);
             };
             return value && compares_alike(value->type, table_.columns[column]) &&
                    std::ranges::any_of(terms, [&](const ast::Expr& term) {
                      return term.is_operation("=") && (equates(term.arguments[0], term.arguments[1]) ||
                                                        equates(term.arguments[1], term.arguments[0]));
                    });
           });
  }

  std::string assignments() {
    Printer& printer = *translation_.printer;
    Columns assigned;
    std::vector<std::string> settings;
    for (const ast::Assignment& assignment : merge_.assignments) {
      const std::size_t index = assigned.emplace_back(assigned_column(assignment, table_, assigned));
      require(!includes(key_, index));
      const Column& column = table_.columns[index];
      const ExprPtr value = typed_at(assignment.value.span, [&] {
        return assign(scope_.bind(assignment.value), column.type, translation_.settings);
      });
      settings.push_back(printer.dialect().quote(column.name) + " = " + printer.stored(*over_excluded_row(value)));
    }
    require(database_checks_update(table_, assigned));
    return fmt::format("{}", fmt::join(settings, ", "));
  }

  // DO UPDATE sees the source only through the row that would have been inserted.
  ExprPtr over_excluded_row(const ExprPtr& expr) const {
    const Statement insert = insert_of(values_);
    return rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (node->form == Expr::Form::constant || is_target_column(*node)) return node;
      for (const Parameter& parameter : insert.parameters) {
        if (!same_expression(*node, *parameter.value)) continue;
        return Printer::leaf("excluded." + translation_.printer->dialect().quote(table_.columns[parameter.column].name),
                             node->type);
      }
      require(node->form != Expr::Form::foreign);
      return nullptr;
    });
  }

  const ast::Merge& merge_;
  const Table& table_;
  const Columns& key_;
  Translation translation_;
  Scope scope_;
  std::string target_;
  std::string source_;
  Exprs values_;  // for each column, or null
};

}  // namespace

std::optional<std::uint64_t> try_as_upsert(const ast::Merge& merge, const ast::Source& source, Session& session) {
  Database& database = session.database();
  if (database.dialect().product() != Product::sqlite || !merge.insert || merge.deletes) return std::nullopt;
  const Table table = session.catalog.require_target(merge.table);
  const bool has_one_key = table.unique_keys.size() == 1 && !table.has_cross_checks &&
                           table.unique_keys.front().columns.size() < max_kernel_arguments;
  const bool is_plain = std::ranges::none_of(merge.assignments, ast::contains_subquery, &ast::Assignment::value) &&
                        std::ranges::none_of(merge.insert->values, ast::contains_subquery);
  if (!has_one_key || !is_plain || table.has_triggers || table.is_referenced || table.view_condition)
    return std::nullopt;

  // A source that is out of order soon shows it.
  Upsert upsert(merge, source, table, session);
  if (const auto merged = try_in_database(database, [&upsert] { return upsert.print(false); })) return merged;
  return try_in_database(database, [&upsert] { return upsert.print(true); });
}

}  // namespace mload
