// Operators, one rule for each level of precedence.
#include <fmt/format.h>

#include <map>

#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::Expr;
using Kind = Expr::Kind;

std::string_view usual_spelling(std::string_view op) {
  static const std::map<std::string_view, std::string_view> spellings{
      {"EQ", "="}, {"NE", "<>"}, {"^=", "<>"}, {"!=", "<>"}, {"NOT =", "<>"},
      {"LT", "<"}, {"LE", "<="}, {"GT", ">"},  {"GE", ">="}, {"!!", "||"}};
  const auto found = spellings.find(op);
  return found == spellings.end() ? op : found->second;
}

// An operator and what follows it, parsed before the left side is known.
struct Tail {
  bool negated = false;
  std::string op;
  ast::Exprs arguments;
  std::shared_ptr<const ast::Attributes> attributes;
  Span span;
};

void attach(Expr& left, Tail& tail) {
  const std::string_view op = usual_spelling(tail.op);
  // A long run of ANDs or ORs makes a wide tree, not a deep one.
  if (!left.is_operation(op) || (op != "AND" && op != "OR"))
    wrap(left, tail.attributes ? Kind::cast : Kind::operation, op);
  for (Expr& next : tail.arguments) add_argument(left, next);
  left.attributes = tail.attributes;
  left.span.end = tail.span.end;
  if (tail.negated) wrap(left, Kind::operation, "NOT");
}

constexpr auto op = set(&Tail::op);
constexpr auto right = push(&Tail::arguments);
constexpr auto negated = set(&Tail::negated, true);

template <typename Next>
constexpr auto left_to_right(Keyword operators, const Next& next) {
  return next[become] >> *node<Tail>(quietly(operators[op]) >> next[right])[with(attach)];
}

template <typename Subject>
constexpr auto prefixed(Keyword operators, const Subject& subject) {
  return node<Expr>(operators[set(&Expr::text)] >> x3::eps[set(&Expr::kind, Kind::operation)] >>
                    nested("an expression", subject)[argument]);
}

constexpr auto subquery = node<Expr>(parenthesised(&quietly("SELECT|SEL|WITH"_k) >> query[set(&Expr::query)]) >>
                                     x3::eps[set(&Expr::kind, Kind::subquery)]);
constexpr auto quantified = node<Expr>("ANY|SOME|ALL"_k[set(&Expr::text)] >> x3::eps[set(&Expr::kind, Kind::call)] >>
                                       (subquery[argument] | parenthesised(list_of(expression[argument]))));

constexpr auto comparators = "<>|<=|>=|=|<|>|^=|!=|NOT =|EQ|NE|LT|LE|GT|GE"_k;
constexpr auto predicate_tail = node<Tail>(
    quietly(comparators[op]) >> (quietly(quantified[right]) | operand[right]) |
    quietly("IS"_k) >> -"NOT"_k[negated] >> "NULL"_k[set(&Tail::op, "IS NULL")] |
    quietly(-"NOT"_k[negated]) >>
        (quietly("BETWEEN"_k[op]) >> operand[right] >> "AND"_k >> operand[right] |
         quietly("IN"_k[op]) >> (subquery[right] | parenthesised(list_of(expression[right])) | operand[right]) |
         quietly("LIKE"_k[op]) >> (quietly(quantified[right]) | operand[right]) >>
             -quietly("ESCAPE"_k >> operand[right])));

constexpr auto postfix_cast =
    node<Tail>(node<ast::Attributes>(parenthesised(list_of(attribute[with(merge)])))[set(&Tail::attributes)]);

}  // namespace

constexpr x3::rule<struct SignedTag, Expr> signed_value{"signed_value"};
constexpr x3::rule<struct PowerTag, Expr> power{"power"};
constexpr x3::rule<struct ProductTag, Expr> product{"product"};
constexpr x3::rule<struct SumTag, Expr> sum{"sum"};
constexpr x3::rule<struct NegationTag, Expr> negation{"negation"};
constexpr x3::rule<struct ConjunctionTag, Expr> conjunction{"conjunction"};

constexpr auto signed_value_def = called(
    "an expression", prefixed("-|+"_k, signed_value)[become] | primary[become] >> *quietly(postfix_cast[with(attach)]));
constexpr auto power_def = left_to_right("**"_k, signed_value);
constexpr auto product_def = left_to_right("*|/|MOD"_k, power);
constexpr auto sum_def = left_to_right("+|-"_k, product);
constexpr auto operand_def = left_to_right("|||!!"_k, sum);
constexpr auto negation_def =
    called("an expression", prefixed("NOT"_k, negation)[become] | operand[become] >> -predicate_tail[with(attach)]);
constexpr auto conjunction_def = left_to_right("AND"_k, negation);
constexpr auto expression_def = nested("an expression", left_to_right("OR"_k, conjunction));

BOOST_SPIRIT_DEFINE(signed_value, power, product, sum, operand, negation, conjunction, expression)
BOOST_SPIRIT_INSTANTIATE(OperandRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(ExpressionRule, Iterator, Context)

void add_argument(ast::Expr& parent, ast::Expr& next) {
  parent.depth = std::max(parent.depth, next.depth + 1);
  if (parent.depth > max_expression_depth) {
    throw SpanError(next.span,
                    fmt::format("this expression is deeper than the limit of {} operators", max_expression_depth));
  }
  parent.arguments.push_back(std::move(next));
}

void wrap(ast::Expr& expr, ast::Expr::Kind kind, std::string_view text) {
  Expr parent{.kind = kind, .text = std::string(text), .span = expr.span};
  add_argument(parent, expr);
  expr = std::move(parent);
}

}  // namespace mload::grammar
