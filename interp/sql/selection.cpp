#include "interp/sql/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/value/conversion.hpp"
#include "runtime/value/operators.hpp"

namespace mload {
namespace {

using Form = Expr::Form;

// The columns of a select list.
class Exports {
 public:
  explicit Exports(Printer& printer) : printer_(printer) {}

  ExprPtr add(const ExprPtr& expr, Pushdown pushdown) {
    return rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (node->form == Form::foreign) return column(node->detail, node->type, true);
      if (pushdown == Pushdown::all) return from_column(column(printer_.stored(*node), node->type, false));
      if (pushdown == Pushdown::least || node->form == Form::constant) return nullptr;
      try {
        return from_column(column(printer_.stored(*node), node->type, true));
      } catch (const Untranslatable&) {
        return nullptr;
      }
    });
  }

  // A table's column, as it is stored.
  void pin(const Expr& expr) {
    const Expr& own = expr.type.is_flag && expr.name == convert_node ? *expr.arguments[0] : expr;
    column(printer_.stored(own), own.type, false);
  }

  std::string list(bool for_client) const {
    std::vector<std::string> items;
    for (std::size_t i = 0; i < sql_.size(); ++i) {
      items.push_back(
          fmt::format("{} AS c{}", for_client ? printer_.dialect().readable(sql_[i], types[i]) : sql_[i], i + 1));
    }
    return items.empty() ? "1 AS c1" : fmt::format("{}", fmt::join(items, ", "));
  }

  std::vector<Type> types;

 private:
  ExprPtr column(const std::string& sql, const Type& type, bool shares) {
    auto index = static_cast<std::size_t>(std::ranges::find(sql_, sql) - sql_.begin());
    if (!shares || index == sql_.size() || types[index].kind != type.kind) {
      index = sql_.size();
      sql_.push_back(sql);
      types.push_back(type);
    }
    return make_slot(Form::input, index, type);
  }

  Printer& printer_;
  std::vector<std::string> sql_;
};

// The relation's outputs, with its columns as those of a derived table.
std::vector<Output> seen_as(const Relation& relation, const std::string& alias) {
  std::vector<Output> outputs = relation.outputs;
  for (Output& output : outputs) {
    output.value = rewrite(output.value, [&alias](const ExprPtr& node) -> ExprPtr {
      if (node->form != Form::input) return nullptr;
      return std::make_shared<Expr>(Expr{.form = Form::foreign,
                                         .type = node->type,
                                         .name = alias,
                                         .detail = fmt::format("{}.c{}", alias, node->slot + 1)});
    });
  }
  return outputs;
}

Exprs values_of(const Selection& selection, std::size_t count) {
  Exprs values;
  for (std::size_t i = 0; i < count; ++i) values.push_back(selection.outputs[i].value);
  return values;
}

}  // namespace

Relation make_relation(const Selection& selection, Pushdown pushdown, Printer& printer, bool for_client,
                       std::size_t pinned) {
  // Printing it again says what stands in the way.
  if (selection.filter && !for_client) printer.value(*selection.filter);
  Exports exports(printer);
  Relation relation;
  for (std::size_t i = 0; i < pinned; ++i) exports.pin(*selection.outputs[i].value);
  for (const Output& output : std::span(selection.outputs).subspan(pinned))
    relation.outputs.push_back({output.name, exports.add(output.value, pushdown)});
  if (selection.filter) relation.filter = exports.add(selection.filter, Pushdown::least);
  relation.sql = fmt::format("SELECT {}{}", exports.list(for_client), selection.rest);
  relation.types = std::move(exports.types);
  return relation;
}

RowProducer Relation::rows(Database& database) const {
  return [this, &database](const std::function<void(std::span<const Value>)>& take) {
    Frame frame;
    database.query(sql, types, [&](std::span<const Value> row) {
      frame.arena.reset();
      frame.inputs = row.data();
      const Value passes = filter ? evaluate(*filter, frame) : Value::truth(true);
      if (passes.is_fault()) throw DatabaseError(passes.fault());
      if (passes.is_true()) take(row);
      return true;
    });
    database.dialect().check_last_query();
  };
}

std::string Algebra::next_alias() { return fmt::format("t{}", ++aliases_); }

Selection Algebra::wrap(const Selection& selection, Pushdown pushdown, std::string* source) {
  const Relation relation = make_relation(selection, pushdown, printer_, false);
  const std::string alias = next_alias();
  const std::string table = fmt::format("({}) {}", relation.sql, alias);
  if (source != nullptr) *source = table;
  return {seen_as(relation, alias), " FROM " + table};
}

ExprPtr Algebra::representative(const Expr& value) {
  const Product product = printer_.dialect().product();
  const bool has_spellings = value.type.is_text() && value.type.kind != Kind::opaque && !value.type.pad_specific &&
                             product != Product::standard;
  const std::string sql = printer_.stored(value);
  // MariaDB's HAVING cannot see the columns of a grouped expression, except within an aggregate.
  if (!has_spellings) return Printer::leaf(product == Product::mariadb ? "min(" + sql + ")" : sql, value.type);
  // MariaDB's collation ignores trailing blanks, so there the shortest is asked for by name.
  const std::string_view pattern =
      product == Product::postgresql ? "min(({})::text COLLATE \"C\")"
      : product == Product::sqlite   ? "min({} COLLATE BINARY)"
                                     : "(min(CONVERT({} USING utf8mb4) COLLATE utf8mb4_nopad_bin) COLLATE utf8mb4_bin)";
  return Printer::leaf(fmt::format(fmt::runtime(pattern), sql), value.type);
}

std::string Algebra::key_list(const Exprs& values) {
  std::vector<std::string> keys;
  for (const ExprPtr& value : values) {
    if (contains(*value, Form::foreign))
      keys.push_back(printer_.key(*value));  // a bare number would be taken for a position
  }
  return keys.empty() ? "coalesce(0, 0)" : fmt::format("{}", fmt::join(keys, ", "));
}

// One row for each group of rows that agree in their first `width` outputs. `rows` must be a derived table.
Selection Algebra::grouped(const Selection& rows, std::size_t width) {
  Selection groups{.rest = rows.rest + " GROUP BY " + key_list(values_of(rows, width)), .is_aggregate = true};
  for (std::size_t i = 0; i < width; ++i)
    groups.outputs.push_back({rows.outputs[i].name, representative(*rows.outputs[i].value)});
  return groups;
}

Selection Algebra::distinct(const Selection& selection) {
  return grouped(wrap(selection, Pushdown::all), selection.outputs.size());
}

// Numbering the copies of each row makes them all different, so that sets can stand in for bags.
Selection Algebra::numbered(const Selection& selection) {
  Selection rows = wrap(selection, Pushdown::all);
  const std::string sql =
      fmt::format("row_number() OVER (PARTITION BY {})", key_list(values_of(rows, rows.outputs.size())));
  rows.outputs.push_back({"", Printer::leaf(sql, Type::of(Kind::bigint))});
  return rows;
}

// The databases' own set operators would tell 'a' from 'A', so these are a UNION ALL and a GROUP BY.
Selection Algebra::combine(const Selection& left, std::string_view op, bool all, const Selection& right) {
  const bool numbers = all && op != "UNION";
  const auto side = [&](const Selection& selection, int number) {
    Selection tagged = numbers ? numbered(selection) : selection;
    tagged.outputs.push_back({"", make_integer(number)});
    return make_relation(tagged, Pushdown::all, printer_, false);
  };
  const Relation first = side(left, 1);
  const Relation second = side(right, 2);
  const std::string alias = next_alias();
  const Selection both{seen_as(first, alias), fmt::format(" FROM ({} UNION ALL {}) {}", first.sql, second.sql, alias)};
  Selection result = all && !numbers ? both : grouped(both, both.outputs.size() - 1);
  const std::string& tag = both.outputs.back().value->detail;
  if (op != "UNION")
    result.rest +=
        op == "EXCEPT" ? fmt::format(" HAVING max({}) = 1", tag) : fmt::format(" HAVING min({0}) < max({0})", tag);
  result.outputs.resize(left.outputs.size());
  return result;
}

}  // namespace mload
