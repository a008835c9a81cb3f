// What a Scope leaves wholly to the database: aggregates, window functions and subqueries.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grammar/lexis.hpp"
#include "interp/sql/scope.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/operators.hpp"

namespace mload {
namespace {

using grammar::is_among;
using Node = ast::Expr::Kind;

const Type integer = Type::of(Kind::integer);
const Type boolean = Type::of(Kind::boolean);

Type sum_type(const Type& type) {
  if (type.is_integer()) return Type::of(Kind::bigint);
  return type.kind == Kind::decimal  ? Type::decimal(max_precision, type.scale)
         : type.kind == Kind::number ? Type::number()
                                     : Type::of(type.kind);
}

std::string bound_text(const ast::FrameBound& bound) {
  if (bound.side == "CURRENT ROW") return bound.side;
  return fmt::format("{} {}", bound.rows ? std::to_string(*bound.rows) : "UNBOUNDED", bound.side);
}

// With no ROWS clause Teradata takes the whole partition, even when it is ordered.
std::string frame_text(const std::vector<ast::FrameBound>& frame) {
  if (frame.empty()) return " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
  return fmt::format(" ROWS BETWEEN {} AND {}", bound_text(frame.front()),
                     frame.size() > 1 ? bound_text(frame.back()) : "CURRENT ROW");
}

void require_arguments(const ast::Expr& call, std::size_t least, std::size_t most) {
  if (call.arguments.size() < least || call.arguments.size() > most)
    throw TypeError(fmt::format("{} has the wrong number of arguments", call.text));
}

// Printing it says what cannot be translated.
void require_translated_filter(const Selection& selection, Printer& printer) {
  if (selection.filter) printer.value(*selection.filter);
}

// CSUM(value, keys) is a running sum, and RANK(keys) ranks the highest first.
ast::Expr with_over(ast::Expr call) {
  const bool sums = call.text == "CSUM";
  require_arguments(call, sums ? 2 : 1, std::numeric_limits<std::size_t>::max());
  ast::Window window{.frame = {{.side = "PRECEDING"}}};
  for (const ast::Expr& key : std::span(call.arguments).subspan(sums ? 1 : 0)) window.order.push_back({key, !sums});
  call.arguments.resize(sums ? 1 : 0);
  call.text = sums ? "SUM" : "RANK";
  call.window = std::make_shared<ast::Window>(std::move(window));
  return call;
}

}  // namespace

ExprPtr Scope::bind_for_database(const ast::Expr& expr) {
  if (is_ordered_function(expr) && groups_)
    throw BindError(Mistake::unsupported, expr.span, fmt::format("{} with GROUP BY is not supported", expr.text),
                    "write it with OVER");
  if (is_ordered_function(expr)) return bind_window(with_over(expr));
  if (expr.window) return bind_window(expr);
  if (expr.kind == Node::call) return bind_aggregate(expr, "");
  return expr.kind == Node::subquery ? bind_subquery(expr) : bind_membership(expr);
}

ExprPtr Scope::bind_aggregate(const ast::Expr& call, const std::string& over) {
  require_arguments(call, 1, 1);
  Printer& printer = *translation_.printer;
  const ast::Expr& argument = call.arguments.front();
  if (call.text == "COUNT" && argument.kind == Node::star) return Printer::leaf("count(*)" + over, integer);
  if (over.empty()) require_one_row(argument);
  const ExprPtr value = over.empty() ? bind(argument) : bind_result(argument);
  if (call.text == "COUNT")
    return Printer::leaf(
        fmt::format("count({}){}", call.distinct ? "DISTINCT " + printer.key(*value) : printer.stored(*value), over),
        integer);
  if (is_among(call.text, "MIN|MINIMUM|MAX|MAXIMUM"))
    return Printer::leaf(printer.extreme(call.text.starts_with("MIN") ? "min" : "max", *value, over), value->type);

  const ExprPtr number = as_number(value, settings());
  ExprPtr sum = Printer::leaf(printer.sum(*number, call.distinct, over), sum_type(number->type));
  if (call.text == "SUM") return sum;
  // An average is a FLOAT, of the exact sum.
  const ExprPtr count = Printer::leaf(
      fmt::format("nullif(count({}{}){}, 0)", call.distinct ? "DISTINCT " : "", printer.value(*number), over), integer);
  return arithmetic("/", implicitly(sum, Type::of(Kind::floating), settings()), count, settings());
}

void require_one_row(const ast::Expr& expr) {
  ast::for_each_node(expr, [](const ast::Expr& node) {
    if (is_aggregate(node) || node.window || is_ordered_function(node))
      throw BindError(Mistake::bad_expression, node.span,
                      fmt::format("{} needs many rows, and is not allowed here", node.text));
  });
}

void require_window_function(const ast::Expr& call) {
  const bool aggregates = is_aggregate({.kind = Node::call, .text = call.text}) && !call.distinct;
  if (!aggregates && !is_among(call.text, "ROW_NUMBER|RANK|DENSE_RANK|LAG|LEAD|FIRST_VALUE|LAST_VALUE"))
    throw BindError(Mistake::unsupported, call.span, fmt::format("the window function {} is not supported", call.text));
}

ExprPtr Scope::bind_window(const ast::Expr& call) {
  require_window_function(call);
  has_windows_ = true;
  Printer& printer = *translation_.printer;
  const ast::Window& window = *call.window;
  Exprs partition;
  std::vector<std::string> order;
  for (const ast::Expr& expr : window.partition) partition.push_back(bind_result(expr));
  for (const ast::SortKey& key : window.order) order.push_back(sort_key(*bind_result(key.value), key));
  const std::string clauses =
      fmt::format("{}{}{}", partition.empty() ? "" : "PARTITION BY " + translation_.algebra.key_list(partition),
                  order.empty() ? "" : " ORDER BY ", fmt::join(order, ", "));
  const std::string function = call.text;
  if (is_among(function, "ROW_NUMBER|RANK|DENSE_RANK")) {
    require_arguments(call, 0, 0);
    return Printer::leaf(fmt::format("{}() OVER ({})", function, clauses), integer);
  }
  const std::string framed = fmt::format(" OVER ({}{})", clauses, frame_text(window.frame));
  if (is_aggregate({.kind = Node::call, .text = function})) return bind_aggregate(call, framed);

  const bool is_offset = function == "LAG" || function == "LEAD";
  require_arguments(call, 1, is_offset ? 3 : 1);
  const ExprPtr value = bind_result(call.arguments[0]);
  if (!is_offset) {
    const std::string frame =
        window.frame.empty() ? " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW" : frame_text(window.frame);
    return Printer::leaf(fmt::format("{}({}) OVER ({}{})", function, printer.stored(*value), clauses, frame),
                         value->type);
  }
  const std::string offset =
      call.arguments.size() > 1 ? printer.value(*implicitly(bind(call.arguments[1]), integer, settings())) : "1";
  const auto shifted = [&](const std::string& sql, const Type& type) {
    return Printer::leaf(fmt::format("{}({}, {}) OVER ({})", function, sql, offset, clauses), type);
  };
  if (call.arguments.size() < 3) return shifted(printer.stored(*value), value->type);
  // MariaDB's LAG and LEAD take no default.
  const ExprPtr fallback = implicitly(bind_result(call.arguments[2]), value->type, settings());
  return choice({is_null(shifted("1", integer)), fallback, shifted(printer.stored(*value), value->type)}, settings());
}

ExprPtr Scope::bind_subquery(const ast::Expr& expr) {
  Printer& printer = *translation_.printer;
  const Selection selection = translate_query(*expr.query, translation_, this);
  require_translated_filter(selection, printer);
  if (expr.text == "EXISTS") {
    const std::string sql = selection.is_aggregate ? make_relation(selection, Pushdown::least, printer, false).sql
                                                   : "SELECT 1" + selection.rest;
    return Printer::leaf(fmt::format("EXISTS ({})", sql), boolean);
  }
  if (selection.outputs.size() != 1) throw TypeError("this subquery must have one column");
  const Expr& value = *selection.outputs.front().value;
  return Printer::leaf(printer.single_value(value, selection.rest), value.type);
}

// IN, and a comparison with ANY or ALL.
ExprPtr Scope::bind_membership(const ast::Expr& expr) {
  Printer& printer = *translation_.printer;
  const ast::Expr& right = expr.arguments[1];
  const bool for_all = right.text == "ALL";
  const std::string op = expr.text == "IN" ? "=" : expr.text;
  const Selection selection =
      translate_query(*(is_quantified(right) ? right.arguments[0] : right).query, translation_, this);
  require_translated_filter(selection, printer);
  const std::span<const ast::Expr> values = expr.arguments[0].is_operation("ROW")
                                                ? std::span(expr.arguments[0].arguments)
                                                : std::span(expr.arguments).first(1);
  const bool is_in = op == (for_all ? "<>" : "=");
  if (values.size() != selection.outputs.size() || (!is_in && values.size() > 1) || op == "LIKE")
    throw TypeError("these values cannot be compared with this subquery");

  if (is_in) {
    std::vector<std::string> lefts;
    std::vector<std::string> rights;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto [first, second] = comparable(bind_result(values[i]), selection.outputs[i].value, settings());
      std::tie(lefts.emplace_back(), rights.emplace_back()) = printer.sides(*first, *second, true);
    }
    return Printer::leaf(fmt::format("(({}) {}IN (SELECT {}{}))", fmt::join(lefts, ", "), for_all ? "NOT " : "",
                                     fmt::join(rights, ", "), selection.rest),
                         boolean);
  }
  // SQLite has no ANY or ALL. One member may decide, and otherwise a NULL leaves it open.
  const Selection members = translation_.algebra.wrap(selection, Pushdown::all);
  const ExprPtr test = comparison(op, bind_result(values[0]), members.outputs[0].value, settings());
  const auto exists = [&](const ExprPtr& condition) {
    return Printer::leaf(fmt::format("EXISTS (SELECT 1{} WHERE {})", members.rest, printer.value(*condition)), boolean);
  };
  const auto truth = [](const Value& value) { return make_constant(value, boolean); };
  return choice({exists(for_all ? logical_not(test) : test), truth(Value::truth(!for_all)), exists(is_null(test)),
                 truth({}), truth(Value::truth(for_all))},
                settings());
}

}  // namespace mload
