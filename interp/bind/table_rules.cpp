#include "interp/bind/table_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "interp/bind/types.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/functions.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Node = ast::Expr::Kind;

// Names are the columns of one row.
class RowBinder final : public ExpressionBinder {
 public:
  RowBinder(const Table& table, const Settings& settings) : ExpressionBinder(settings), table_(table) {}

  // True for a row that falls in some partition.
  ExprPtr bind_partition(const ast::Expr& level) {
    if (level.kind != Node::call || (level.text != "RANGE_N" && level.text != "CASE_N"))
      return logical_not(is_null(bind(level)));
    const auto has = [&level](std::string_view start) {
      return std::ranges::any_of(level.path, [start](const ast::Name& word) { return word.text.starts_with(start); });
    };
    const auto constant = [](bool holds) { return make_constant(Value::truth(holds), Type::of(Kind::boolean)); };
    Exprs parts;
    for (const ExprPtr& test : level.text == "RANGE_N" ? ranges(level) : cases(level)) {
      parts.insert(parts.end(), {is_null(test), constant(has("UNKNOWN")), test, constant(true)});
    }
    parts.push_back(constant(has("NO ")));
    return choice(std::move(parts), settings());
  }

 private:
  ExprPtr find_name(const ast::Expr& name) override {
    const auto column = table_.find(name.path.back().text);
    return column ? from_column(make_slot(Expr::Form::column, *column, table_.columns[*column].type)) : nullptr;
  }

  BindError unknown_name(const ast::Expr& name) const override { return unknown_column(table_, name.path.back()); }

  Exprs cases(const ast::Expr& level) {
    Exprs tests;
    for (const ast::Expr& condition : level.arguments) tests.push_back(bind_condition(condition));
    return tests;
  }

  Exprs ranges(const ast::Expr& level) {
    const ast::Exprs& bounds = level.arguments;
    if (bounds.size() < 3) throw TypeError("RANGE_N needs a value, BETWEEN and a range");
    const ExprPtr value = bind(bounds[0]);
    Exprs tests;
    for (std::size_t i = 1; i + 1 < bounds.size(); i += 2) {
      Exprs sides{comparison("=", value, value, settings())};
      const bool up_to_next = bounds[i + 1].kind == Node::star;
      if (bounds[i]) sides.push_back(comparison(">=", value, bind(bounds[i]), settings()));
      if (up_to_next && i + 2 < bounds.size()) sides.push_back(comparison("<", value, bind(bounds[i + 2]), settings()));
      if (!up_to_next && bounds[i + 1]) sides.push_back(comparison("<=", value, bind(bounds[i + 1]), settings()));
      tests.push_back(all_of(std::move(sides)));
    }
    return {any_of(std::move(tests))};
  }

  const Table& table_;
};

ExprPtr system_default(const Type& type, const Settings& settings) {
  if (type.is_text() || type.is_bytes()) return make_text(type.kind == Kind::varchar ? " " : "");
  if (type.kind == Kind::interval) return make_constant(Value::exact(0), type);
  if (!type.is_datetime()) return make_integer(0);
  return call_function(*find_function("CURRENT_TIMESTAMP"), {make_integer(type.scale)}, settings);
}

void bind_default(Column& column, const ast::ColumnDefinition& definition, const Settings& settings) {
  const ast::Expr& value = definition.default_value.value;
  if (!value && !definition.with_default) return;
  ast::for_each_node(value, [&column](const ast::Expr& node) {
    column.defaults_to_now |= node.kind == Node::name || node.kind == Node::call;
  });
  column.defaults_to_now |= definition.with_default && column.type.is_datetime();
  // The clock has as many digits as the column does.
  const bool is_clock =
      value.kind == Node::name && same_name(value.path.front().text, "CURRENT_TIMESTAMP") && column.type.is_datetime();
  column.default_value = typed_at(value ? value.span : definition.span, [&] {
    ExprPtr stored =
        assign(value && !is_clock ? ExpressionBinder(settings).bind(value) : system_default(column.type, settings),
               column.type, settings);
    if (stored->constant.is_fault())
      throw TypeError(
          fmt::format("the DEFAULT does not suit the column: {}", describe(stored->constant.fault()).cause));
    return stored;
  });
}

bool compares_as_teradata_by_expression(const Type& type) {
  return type.kind == Kind::character || type.kind == Kind::varchar;
}

void give_rules(Column& column, const ast::ColumnDefinition& definition, Type type, const Settings& settings) {
  column.ddl_name = definition.name.text;
  column.type = std::move(type);
  column.is_plain_rowid &= column.type.is_integer();
  column.nullable &= !definition.not_null.value_or(false) && !definition.identity;
  if (compares_as_teradata_by_expression(column.type)) column.equality = Equality::folded;
  bind_default(column, definition, settings);
  if (!definition.identity) return;
  column.generated = definition.identity->always ? Generated::always : Generated::by_default;
  column.identity_start = definition.identity->start;
  column.identity_step = definition.identity->step;
}

void give_rules(Table& table, const ast::CreateTable& definition, const Settings& settings) {
  table.is_set = !definition.multiset.value_or(false);
  table.primary_index.clear();
  std::vector<UniqueKey> native_keys = std::exchange(table.unique_keys, {});
  for (const ast::Index& index : definition.indexes) {
    Columns columns;
    for (const ast::Name& name : index.columns) columns.push_back(require_column(table, name));
    if (index.primary) table.primary_index = columns;
    if (std::ranges::count(table.indexes, columns) == 0) table.indexes.push_back(columns);
    const auto same_columns = [&columns](const UniqueKey& key) {
      return includes(key.columns, columns) && includes(columns, key.columns);
    };
    if (!index.unique || std::ranges::any_of(table.unique_keys, same_columns)) continue;
    table.unique_keys.push_back(
        {.columns = columns, .teradata = true, .is_native = std::erase_if(native_keys, same_columns) > 0});
  }
  table.unique_keys.insert(table.unique_keys.end(), native_keys.begin(), native_keys.end());

  RowBinder binder(table, settings);
  for (const ast::Constraint& constraint : definition.constraints) {
    if (constraint.kind == ast::Constraint::Kind::check)
      table.checks.push_back({binder.bind_condition(constraint.check.value),
                              constraint.name.text.empty() ? "(" + constraint.check.text + ")" : constraint.name.text});
  }
  Exprs levels;
  for (const ast::Quoted& level : definition.partitioning) {
    levels.push_back(typed_at(level.value.span, [&] { return binder.bind_partition(level.value); }));
  }
  if (!levels.empty()) table.partition = all_of(std::move(levels));
}

// The DDL's type, unless another tool has since given the column one that it must keep to.
Type reconciled(const Column& column, const Type& stated, const Dialect& dialect) {
  const Type& native = column.type;
  const bool unbounded = native.length == unlimited_length && native.kind != Kind::opaque &&
                         (native.is_text() ? stated.is_text() : stated.is_bytes());
  // SQLite's types are only names, which no tool can change.
  const bool only_named = dialect.product() == Product::sqlite &&
                          (native.is_exact() ? stated.is_exact() : native.is_text() && stated.is_text());
  if (same_name(column.declared, dialect.column_type(stated)) || unbounded || only_named ||
      (column.generated != Generated::no && stated.is_exact())) {
    Type type = stated;
    type.held_as_double = only_named && !stated.is_integer() && stated.is_exact() && stated.precision > 15 &&
                          !column.declared.starts_with("BLOB");
    return type;
  }
  Type type = native;
  const bool same_family =
      native.is_numeric() == stated.is_numeric() && (native.is_numeric() || native.is_text() == stated.is_text());
  if (same_family && (native.is_numeric() || native.is_text() || native.kind == stated.kind))
    type.format = stated.format;
  if (compares_as_teradata_by_expression(native)) {
    type.case_specific = stated.case_specific;
    type.pad_specific = false;
    type.uppercase = stated.uppercase;
    type.repertoire = stated.repertoire;
  }
  return type;
}

}  // namespace

BindError unknown_column(const Table& table, const ast::Name& name) {
  std::vector<std::string> known;
  for (const std::size_t column : table.visible_columns()) known.push_back(table.columns[column].shown());
  return BindError::unknown(Mistake::unknown_column, name.span,
                            fmt::format("Column {} not found in {}.", name.text, table.name.shown), name.text, known);
}

std::size_t require_column(const Table& table, const ast::Name& name) {
  if (const auto column = table.find(name.text)) return *column;
  throw unknown_column(table, name);
}

Table define_table(const ast::CreateTable& definition, const TableName& name, const Settings& settings) {
  Table table{
      .name = name, .sql = name.shown, .rules = print_definition(definition), .is_temporary = definition.is_volatile};
  std::set<std::string> names;
  for (const ast::ColumnDefinition& column : definition.columns) {
    if (!names.insert(to_upper(column.name.text)).second) {
      throw BindError(Mistake::declared_twice, column.name.span,
                      fmt::format("there is a column named {} already", column.name.text));
    }
    table.columns.push_back({.name = column.name.text});
    give_rules(table.columns.back(), column, bind_attributes(column.attributes, {}, settings), settings);
  }
  give_rules(table, definition, settings);
  return table;
}

void apply_rules(Table& table, const Dialect& dialect, const Settings& settings) try {
  const ast::CreateTable definition = parse_definition(table.rules);
  for (std::size_t i = 0; i < definition.columns.size(); ++i) {
    const ast::ColumnDefinition& stated = definition.columns[i];
    const bool in_place = i < table.columns.size() && same_name(table.columns[i].name, stated.name.text);
    if (const auto found = in_place ? i : table.find(stated.name.text)) {
      Column& column = table.columns[*found];
      give_rules(column, stated, reconciled(column, bind_attributes(stated.attributes, {}, settings), dialect),
                 settings);
    }
  }
  give_rules(table, definition, settings);
} catch (const SpanError& error) {
  throw JobError(fmt::format("table {} no longer fits the rules stored with it: {}", table.name.shown, error.what()),
                 "give it its present DDL with `mload adopt --ddl FILE`");
}

ExprPtr bind_row_condition(const ast::Expr& condition, const Table& table, const Settings& settings) {
  return RowBinder(table, settings).bind_condition(condition);
}

ExprPtr default_for(const Column& column) {
  if (column.default_value) return column.default_value;
  if (column.has_database_default || column.generated != Generated::no)
    return make_constant(Value::omitted(), column.type);
  return column.nullable ? make_constant({}, column.type) : nullptr;
}

}  // namespace mload
