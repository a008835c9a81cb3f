#include "interp/sql/printer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grammar/lexis.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Form = Expr::Form;

// Some translations repeat an operand, so nesting them multiplies the text.
constexpr std::size_t max_sql_size = 4 << 20;

}  // namespace

std::unique_ptr<Printer> Printer::create(Database& database, const Settings& settings, bool portable) {
  const bool lends_evaluator = database.dialect().product() == Product::sqlite && !portable;
  return lends_evaluator ? make_sqlite_printer(database, settings) : make_template_printer(database, settings);
}

ExprPtr Printer::leaf(std::string sql, const Type& type) {
  return from_column(std::make_shared<Expr>(Expr{.form = Form::foreign, .type = type, .detail = std::move(sql)}));
}

ExprPtr Printer::column(std::shared_ptr<const Table> table, std::size_t index, const std::string& alias) {
  const Column& described = table->columns[index];
  // `slot` counts origins from 1, and `name` is the alias, by which a query knows its own columns.
  const auto expr = std::make_shared<Expr>(Expr{.form = Form::foreign,
                                                .type = described.type,
                                                .name = alias,
                                                .detail = alias + "." + dialect().quote(described.name),
                                                .slot = origins_.size() + 1});
  origins_.push_back({std::move(table), index, alias});
  return from_column(expr);
}

const Expr& Printer::unpadded(const Expr& expr) {
  const bool pads = expr.name == fit_node && expr.arguments[0]->form == Form::foreign &&
                    expr.type.kind == Kind::character && expr.arguments[0]->type.kind == Kind::character &&
                    expr.type.length >= expr.arguments[0]->type.length &&
                    expr.type.uppercase == expr.arguments[0]->type.uppercase;
  return pads ? *expr.arguments[0] : expr;
}

bool Printer::keeps_characters(const Expr& store) {
  const Repertoire wanted = store.type.repertoire;
  bool fits = !store.type.uppercase || store.arguments[0]->type.uppercase;
  walk(*store.arguments[0], [&](const Expr& node) {
    if (!node.type.is_text() || wanted == Repertoire::any) return;
    if (node.form == Form::foreign) fits &= node.type.repertoire == wanted || node.type.repertoire == Repertoire::latin;
    if (node.constant.is_present()) fits &= fits_repertoire(node.constant.text(), wanted);
  });
  return fits;
}

void Printer::refuse(const Expr& expr) const {
  const bool converts = expr.name == convert_node || expr.name == fit_node || expr.name == store_node;
  const std::string what =
      converts ? fmt::format("the conversion of {} to {}{}", to_string(expr.arguments[0]->type), to_string(expr.type),
                             expr.detail.empty() ? "" : fmt::format(" with FORMAT '{}'", expr.detail))
      : expr.arguments.empty() ? to_string(expr.type)
                               : fmt::format("{} of {}", expr.name, to_string(expr.arguments[0]->type));
  throw Untranslatable(fmt::format(
      "in this place, {} cannot be translated faithfully for this database; first select it into a volatile table",
      what));
}

std::string Printer::stored(const Expr& expr) { return value(unpadded(expr)); }

std::string Printer::value(const Expr& expr) {
  std::string sql = print(expr);
  if (sql.size() > max_sql_size)
    throw Untranslatable(
        fmt::format("this expression's translation is longer than the limit of {} MiB", max_sql_size >> 20));
  return sql;
}

std::string Printer::list(std::span<const ExprPtr> arguments, std::string_view separator) {
  std::string sql;
  for (const ExprPtr& argument : arguments) sql.append(sql.empty() ? "" : separator).append(value(*argument));
  return sql;
}

// SQLite allows an expression a depth of 1,000, and a chain is as deep as it is long.
std::string Printer::chain(std::span<const ExprPtr> terms, std::string_view separator) {
  constexpr std::size_t longest = 100;
  const std::size_t half = terms.size() / 2;
  if (terms.size() <= longest) return "(" + list(terms, separator) + ")";
  return fmt::format("({}{}{})", chain(terms.first(half), separator), separator, chain(terms.subspan(half), separator));
}

std::string Printer::print(const Expr& expr) {
  const Exprs& arguments = expr.arguments;
  switch (expr.form) {
    case Form::foreign: return expr.detail;
    case Form::constant: return constant(expr.constant, expr.type);
    case Form::all: return chain(arguments, " AND ");
    case Form::any: return chain(arguments, " OR ");
    case Form::coalesce: return "coalesce(" + list(arguments, ", ") + ")";
    case Form::choice: {
      std::string sql = "CASE";
      for (std::size_t i = 0; i + 1 < arguments.size(); i += 2)
        sql += fmt::format(" WHEN {} THEN {}", value(*arguments[i]), value(*arguments[i + 1]));
      return fmt::format("{} ELSE {} END", sql, value(*arguments.back()));
    }
    default: break;
  }
  if (expr.name == "NOT") return fmt::format("(NOT {})", value(*arguments[0]));
  if (expr.name == "IS NULL") return fmt::format("({} IS NULL)", stored(*arguments[0]));
  if (!grammar::is_among(expr.name, "=|<>|<|<=|>|>=")) return operation(expr);
  const auto [left, right] = sides(*arguments[0], *arguments[1], expr.name == "=" || expr.name == "<>");
  return fmt::format("({} {} {})", left, expr.name, right);
}

std::string Printer::constant(const Value& value, const Type& type) {
  if (value.is_fault()) throw DatabaseError(value.fault());
  if (type.kind == Kind::boolean) return value.is_present() ? (value.is_true() ? "(1 = 1)" : "(1 = 0)") : "(1 = NULL)";
  if (type.is_text() && value.is_present() && !fits_repertoire(value.text(), Repertoire::any))
    throw Untranslatable("a NUL character cannot be written in SQL");
  const std::string literal = dialect().literal(
      type.zoned && value.state() == Value::State::exact ? Value::zoned(value.integer(), 0) : value, type);
  return literal.starts_with('-') ? "(" + literal + ")" : literal;
}

std::string Printer::text_key(const std::string& sql, bool case_specific) {
  return dialect().key(sql, {.kind = Kind::varchar, .case_specific = case_specific});
}

std::string Printer::key(const Expr& expr) {
  if (expr.type.kind == Kind::interval) refuse(expr);  // it is stored as text
  const bool own_rules = !expr.type.is_text() || expr.type.kind == Kind::opaque || expr.type.pad_specific;
  return own_rules ? stored(expr) : text_key(stored(expr), expr.type.case_specific);
}

const Printer::ColumnOrigin* Printer::origin_of(const Expr& expr) const {
  const Expr& inner = unpadded(expr);
  return inner.form == Form::foreign && inner.slot > 0 ? &origins_[inner.slot - 1] : nullptr;
}

std::pair<std::string, std::string> Printer::other_sides(const Expr& left, const Expr& right, bool /*equality*/) {
  return {key(left), key(right)};
}

std::pair<std::string, std::string> Printer::sides(const Expr& left, const Expr& right, bool equality) {
  if (!left.type.is_text()) return other_sides(left, right, equality);
  const bool case_specific = left.type.case_specific || right.type.case_specific;
  const auto keeps_own = [this](const Expr& side) {
    const ColumnOrigin* origin = origin_of(side);
    return origin != nullptr && origin->table->columns[origin->column].equality != Equality::folded;
  };
  const auto is_key = [&](const Expr& side) {
    const ColumnOrigin* origin = origin_of(side);
    return origin != nullptr && origin->table->columns[origin->column].type.case_specific == case_specific &&
           std::ranges::any_of(origin->table->indexes,
                               [origin](const Columns& index) { return includes(index, origin->column); });
  };
  // A table that mload has no rules for keeps its own equality.
  const bool is_opaque = left.type.kind == Kind::opaque || right.type.kind == Kind::opaque;
  if ((equality || is_opaque) && (keeps_own(left) || keeps_own(right))) return own_sides(left, right, equality);
  // The indexes fold only ASCII letters, which is enough if one side has no others.
  if (equality && (is_key(left) || is_key(right)) &&
      (case_specific || dialect().folds_all_letters() || one_is_ascii(left, right))) {
    const auto indexed = [&](const Expr& side) {
      const ColumnOrigin* origin = is_key(side) ? origin_of(side) : nullptr;
      return origin != nullptr ? dialect().key_of_column(origin->table->columns[origin->column], origin->alias + ".")
                               : dialect().key(stored(side), {.kind = Kind::varchar, .case_specific = case_specific});
    };
    return {indexed(left), indexed(right)};
  }
  return {text_key(stored(left), case_specific), text_key(stored(right), case_specific)};
}

// The left column's equality counts, unless only the right has one to which other text must be adapted.
std::pair<std::string, std::string> Printer::own_sides(const Expr& left, const Expr& right, bool equality) {
  static const Column none;
  const auto column_of = [this](const Expr& side) -> const Column& {
    const ColumnOrigin* origin = origin_of(side);
    return origin == nullptr ? none : origin->table->columns[origin->column];
  };
  const std::string& adapter = column_of(column_of(left).adapter.empty() ? right : left).adapter;
  const auto side_of = [&](const Expr& side) {
    if (side.form == Form::constant && side.constant.is_present() && side.type.kind != Kind::character)
      return Dialect::string_literal(side.constant.text());
    const Column& column = column_of(side);
    const bool is_label =
        column.is_enumerated || (&column == &none && side.type.kind == Kind::opaque && adapter.empty());
    if (equality && is_label) return dialect().readable(stored(side), side.type);
    const bool adapts = !adapter.empty() && adapter != column.adapter;
    const bool may_be_padded = side.type.kind == Kind::character && (adapts || &column == &none);
    const std::string sql = may_be_padded ? fmt::format("rtrim({})", stored(side)) : stored(side);
    return adapts ? fmt::format(fmt::runtime(adapter), sql) : sql;
  };
  return {side_of(left), side_of(right)};
}

bool Printer::is_large(const Table& table) {
  return !database_.ask(fmt::format("SELECT 'x' FROM {} LIMIT 1 OFFSET 50000", table.sql), 1).empty();
}

// Looks at the data, in the smaller table first.
bool Printer::one_is_ascii(const Expr& left, const Expr& right) {
  const auto is_plain_constant = [](const Expr& side) {
    return side.constant.is_present() && is_plain(side.constant.text());
  };
  if (is_plain_constant(left) || is_plain_constant(right)) return true;
  std::vector<const ColumnOrigin*> columns;
  for (const Expr* side : {&left, &right}) {
    if (const ColumnOrigin* origin = origin_of(*side)) columns.push_back(origin);
  }
  if (database_.is_rehearsing()) return !columns.empty();
  if (columns.size() == 2 && is_large(*columns[0]->table)) std::swap(columns[0], columns[1]);
  return std::ranges::any_of(columns, [this](const ColumnOrigin* origin) {
    const std::string sql = fmt::format("SELECT 'x' FROM {} WHERE NOT {} LIMIT 1", origin->table->sql,
                                        is_ascii(dialect().quote(origin->table->columns[origin->column].name)));
    const auto [found, is_new] = probes_.try_emplace(sql);
    if (is_new) found->second = database_.ask(sql, 1).empty();
    return found->second;
  });
}

std::string Printer::is_ascii(const std::string& sql) const {
  switch (dialect().product()) {
    case Product::sqlite: return fmt::format("(length({0}) = length(CAST({0} AS BLOB)))", sql);
    case Product::postgresql: return fmt::format("(length({0}::text) = length(convert_to({0}, 'UTF8')))", sql);
    default: return fmt::format("(char_length({0}) = octet_length({0}))", sql);
  }
}

std::string Printer::fail_unless(const std::string& condition) const {
  return fmt::format("1 / CASE WHEN {} THEN 1 ELSE 0 END = 1", condition);
}

std::string Printer::sum(const Expr& expr, bool distinct, const std::string& over) {
  return fmt::format("sum({}{}){}", distinct ? "DISTINCT " : "", value(expr), over);
}

std::string Printer::extreme(std::string_view function, const Expr& expr, const std::string& over) {
  if (expr.type.kind == Kind::interval) refuse(expr);
  return fmt::format("{}({}){}", function, stored(expr), over);
}

std::string Printer::sort_key(const Expr& expr, bool descending, bool nulls_first) {
  const std::string sql = key(expr) + (descending ? " DESC" : "");
  const Product product = dialect().product();
  if (product == Product::postgresql || product == Product::sqlite)
    return sql + (nulls_first ? " NULLS FIRST" : " NULLS LAST");
  return fmt::format("CASE WHEN {} IS NULL THEN 0 ELSE 1 END{}, {}", stored(expr), nulls_first ? "" : " DESC", sql);
}

std::string Printer::single_value(const Expr& expr, const std::string& rest) {
  return fmt::format("(SELECT {}{})", stored(expr), rest);
}

}  // namespace mload
