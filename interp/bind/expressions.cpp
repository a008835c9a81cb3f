#include "interp/bind/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grammar/lexis.hpp"
#include "interp/bind/types.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/functions.hpp"
#include "runtime/value/interval.hpp"
#include "runtime/value/number_reader.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Node = ast::Expr::Kind;

ExprPtr checked_constant(const Value& value, const Type& type) {
  if (value.is_fault()) throw TypeError(std::string(describe(value.fault()).cause));
  return make_constant(value, type);
}

ExprPtr bind_number(const std::string& text) {
  if (text.find_first_of("eE") != std::string::npos)
    return checked_constant(read_real(text, {}), Type::of(Kind::floating));
  const std::size_t point = text.find('.');
  const int scale =
      point == std::string::npos ? 0 : static_cast<int>(std::min<std::size_t>(text.size() - point - 1, max_precision));
  const int whole_digits =
      static_cast<int>(std::min<std::size_t>(strip(text.substr(0, point), "0", true, false).size(), max_precision));
  const ExprPtr number = checked_constant(read_exact(text, {}, scale, Rounding::half_even),
                                          Type::decimal(std::clamp(whole_digits + scale, 1, max_precision), scale));
  return point == std::string::npos ? make_integer(number->constant.digits()) : number;
}

// A literal is always in ISO form, and has as many digits and as much of a zone as it shows.
ExprPtr bind_literal(const ast::Expr& expr, Settings settings) {
  Type type = bind_type(expr.attributes->type.value_or(ast::DataType{}));
  const std::string_view text = trim(expr.text);
  const std::size_t point = text.find('.');
  if (type.kind != Kind::date) {
    const std::size_t digits =
        point == std::string_view::npos ? 0 : std::min(text.find_first_of("+-", point), text.size()) - point - 1;
    type.scale = static_cast<int>(std::min<std::size_t>(digits, max_second_digits));
    type.zoned = type.kind != Kind::interval && text.find_first_of("+-", text.find(':')) != std::string_view::npos;
  }
  if (type.kind == Kind::interval) type.precision = 4;
  settings.ansi_dates = true;
  return checked_constant(convert(make_text(text), type, CastStyle::ansi, settings)->constant, type);
}

bool has_subquery(const ast::Expr& expr) {
  if (expr.kind == Node::subquery) return true;
  if (expr.kind != Node::operation || expr.arguments.size() != 2) return false;
  const ast::Expr& right = expr.arguments[1];
  const bool quantified = is_quantified(right) && right.arguments.front().kind == Node::subquery;
  return quantified || (expr.text == "IN" && right.kind == Node::subquery);
}

}  // namespace

bool is_quantified(const ast::Expr& expr) {
  return expr.kind == Node::call && !expr.arguments.empty() && grammar::is_among(expr.text, "ANY|SOME|ALL");
}

bool is_aggregate(const ast::Expr& expr) {
  return expr.kind == Node::call && !expr.window &&
         grammar::is_among(expr.text, "COUNT|SUM|MIN|MAX|AVG|MINIMUM|MAXIMUM|AVERAGE|AVE");
}

bool is_ordered_function(const ast::Expr& expr) {
  return expr.kind == Node::call && !expr.window && grammar::is_among(expr.text, "CSUM|RANK");
}

ExprPtr ExpressionBinder::bind(const ast::Expr& expr) {
  return typed_at(expr.span, [&] {
    return is_aggregate(expr) || expr.window || is_ordered_function(expr) || has_subquery(expr)
               ? bind_for_database(expr)
               : bind_node(expr);
  });
}

ExprPtr ExpressionBinder::bind_condition(const ast::Expr& expr) {
  return typed_at(expr.span, [&] { return as_condition(bind(expr), settings_); });
}

BindError ExpressionBinder::unknown_name(const ast::Expr& name) const {
  return {Mistake::bad_expression, name.span, fmt::format("{} has no meaning here", name.path.back().text)};
}

ExprPtr ExpressionBinder::bind_field(const ast::Expr& field) {
  throw BindError(Mistake::unknown_field, field.span, "there are no fields outside a task's DML");
}

ExprPtr ExpressionBinder::bind_for_database(const ast::Expr& expr) {
  throw BindError(Mistake::bad_expression, expr.span,
                  expr.kind == Node::call ? fmt::format("{} needs many rows, and is not allowed here", expr.text)
                                          : "a subquery is not allowed here");
}

ExprPtr ExpressionBinder::bind_node(const ast::Expr& expr) {
  switch (expr.kind) {
    case Node::absent:
    case Node::null: return make_constant({}, {});
    case Node::number: return bind_number(expr.text);
    case Node::string: return bind_text(expr.text);
    case Node::bytes: return bind_bytes(expr);
    case Node::literal: return bind_literal(expr, settings_);
    case Node::name: return bind_name(expr);
    case Node::field: return bind_field(expr);
    case Node::operation: return bind_operation(expr);
    case Node::call: return bind_call(expr);
    case Node::cast:
    case Node::ansi_cast: return bind_cast(expr);
    case Node::choice: return bind_choice(expr);
    case Node::difference: return bind_difference(expr);
    default: throw TypeError("* is not a value");
  }
}

ExprPtr ExpressionBinder::bind_text(std::string_view text) const {
  if (!is_valid_utf8(text)) throw TypeError("this string is not valid UTF-8; name the script's encoding with -i");
  const ExprPtr constant = make_text(text);
  Type type = constant->type;
  type.case_specific = for_utility_;
  return retype(constant, type);
}

ExprPtr ExpressionBinder::bind_bytes(const ast::Expr& expr) const {
  if (expr.path.front().text == "XB")
    return make_constant(Value::text(expr.text), Type::text(Kind::varbyte, static_cast<int>(expr.text.size())));
  Arena arena;
  const Charset charset = expr.path.front().text == "XG" ? Charset::named("UTF16BE") : charset_;
  const Value text = Decoder(charset).decode(expr.text, arena);
  if (text.is_fault()) throw TypeError(fmt::format("these bytes are not text in {}", charset.name));
  return bind_text(text.text());
}

ExprPtr ExpressionBinder::bind_name(const ast::Expr& expr) {
  if (ExprPtr found = find_name(expr)) return found;
  const Function* function = expr.path.size() == 1 ? find_function(to_upper(expr.path.front().text)) : nullptr;
  // A job would go on after a missing column, and these are none.
  const std::string word = expr.path.size() == 1 ? to_upper(expr.path.front().text) : "";
  if (grammar::is_among(word,
                        "DEFAULT|PERCENT|PARTITION|ROWID|SESSION|ACCOUNT|DATABASE|PROFILE|ROLE|CURRENT_ROLE|UNTIL_"
                        "CHANGED|UNTIL_CLOSED|TEMPORAL_DATE|TEMPORAL_TIMESTAMP"))
    throw BindError(Mistake::unsupported, expr.span, fmt::format("{} is not supported here", word));
  if (function == nullptr || function->least_arguments > 0) throw unknown_name(expr);
  return call_function(*function, {}, settings_);
}

ExprPtr ExpressionBinder::bind_operation(const ast::Expr& expr) {
  const std::string& op = expr.text;
  if (op == "AND" || op == "OR") {
    Exprs terms;
    for (const ast::Expr& term : expr.arguments) terms.push_back(bind_condition(term));
    return op == "AND" ? all_of(std::move(terms)) : any_of(std::move(terms));
  }
  if (op == "NOT") return logical_not(bind_condition(expr.arguments[0]));
  if (op == "IS NULL") return is_null(bind(expr.arguments[0]));
  if (op == "ROW") throw TypeError("a list of values can only be compared with a subquery");
  if (op == "||") {
    const auto part = [this](const ast::Expr& argument) {
      const ExprPtr value = bind(argument);
      return for_utility_ && value->type.is_numeric() ? convert(value, Type::varchar(), CastStyle::ansi, settings_)
                                                      : value;
    };
    const ExprPtr left = part(expr.arguments[0]);
    return concatenate(left, part(expr.arguments[1]), settings_);
  }
  if (!grammar::is_among(op, "+|-|*|/|MOD|**")) return bind_predicate(expr);
  const ExprPtr left = bind(expr.arguments[0]);
  if (expr.arguments.size() == 1) return op == "-" ? negative(left, settings_) : left;
  return arithmetic(op, left, bind(expr.arguments[1]), settings_);
}

ExprPtr ExpressionBinder::bind_predicate(const ast::Expr& expr) {
  const ExprPtr left = bind(expr.arguments[0]);
  if (expr.text == "BETWEEN")
    return all_of({compare(">=", left, bind(expr.arguments[1])), compare("<=", left, bind(expr.arguments[2]))});
  const ast::Expr& right = expr.arguments[1];
  const bool quantified = is_quantified(right);
  const bool is_like = expr.text == "LIKE";
  const ExprPtr escape = is_like && expr.arguments.size() > 2 ? bind(expr.arguments[2]) : nullptr;
  Exprs tests;
  for (const ast::Expr& other : quantified ? std::span(right.arguments)
                                           : std::span(expr.arguments).subspan(1, is_like ? 1 : std::dynamic_extent)) {
    tests.push_back(is_like ? like(left, bind(other), escape, settings_)
                            : compare(expr.text == "IN" ? "=" : expr.text, left, bind(other)));
  }
  return quantified && right.text == "ALL" ? all_of(std::move(tests)) : any_of(std::move(tests));
}

// A constant such as '00'XB beside a character field spells that field's bytes.
ExprPtr ExpressionBinder::compare(std::string_view op, const ExprPtr& left, const ExprPtr& right) const {
  const auto spelt = [this](const ExprPtr& value, const Type& other) {
    const bool as_text = value->type.is_bytes() && other.is_text() && value->constant.is_present();
    return as_text ? bind_bytes({.text = std::string(value->constant.text()), .path = {{"XC"}}}) : value;
  };
  return comparison(op, spelt(left, right->type), spelt(right, left->type), settings_);
}

const Function& require_function(const ast::Expr& call) {
  if (const Function* function = find_function(call.text)) return *function;
  const auto names = function_names();
  throw BindError::unknown(Mistake::unsupported, call.path.empty() ? call.span : call.path.front().span,
                           fmt::format("the function {} is not supported", call.text), call.text,
                           {names.begin(), names.end()});
}

ExprPtr ExpressionBinder::bind_call(const ast::Expr& expr) {
  const Function& function = require_function(expr);
  Exprs arguments;
  for (const ast::Expr& argument : expr.arguments) arguments.push_back(bind(argument));
  return call_function(function, arguments, settings_);
}

ExprPtr ExpressionBinder::bind_cast(const ast::Expr& expr) {
  const ast::Expr& operand = expr.arguments[0];
  const ast::Attributes& attributes = *expr.attributes;
  // YEAR(DATE) reads like a cast of a column named YEAR.
  const bool may_be_call = expr.kind == Node::cast && operand.kind == Node::name && operand.path.size() == 1 &&
                           attributes.type && grammar::is_among(attributes.type->name, "DATE|TIME") &&
                           !attributes.format;
  if (const Function* function = may_be_call ? find_function(to_upper(operand.path[0].text)) : nullptr) {
    if (function->least_arguments > 0 && !find_name(operand)) {
      return call_function(*function,
                           {bind_name({.kind = Node::name, .path = {{attributes.type->name}}, .span = expr.span})},
                           settings_);
    }
  }
  const ExprPtr value = bind(operand);
  Type type = bind_attributes(attributes, value->type, settings_);
  if (!attributes.type && !attributes.uppercase) return retype(value, type);
  if (!attributes.case_specific && value->type.is_text() && type.is_text())
    type.case_specific = value->type.case_specific;
  // In a cast to text, a FORMAT that is not for text says how to write the value.
  Type source = value->type;
  if (type.is_text() && !source.is_text() && attributes.format && ascii_upper(attributes.format->c_str()[0]) != 'X') {
    source.format = std::exchange(type.format, {});
  }
  return convert(retype(value, source), type, expr.kind == Node::ansi_cast ? CastStyle::ansi : CastStyle::implicit,
                 settings_);
}

ExprPtr ExpressionBinder::bind_choice(const ast::Expr& expr) {
  const ExprPtr operand = expr.arguments.front() ? bind(expr.arguments.front()) : nullptr;
  Exprs parts;
  for (std::size_t i = 1; i + 1 < expr.arguments.size(); i += 2) {
    parts.push_back(operand ? compare("=", operand, bind(expr.arguments[i])) : bind_condition(expr.arguments[i]));
    parts.push_back(bind(expr.arguments[i + 1]));
  }
  parts.push_back(bind(expr.arguments.back()));
  return choice(std::move(parts), settings_);
}

ExprPtr ExpressionBinder::bind_difference(const ast::Expr& expr) {
  const ast::Exprs& sides = expr.arguments[0].arguments;
  if (sides.size() != 2) throw TypeError("only a difference of two dates or times can be given an interval's units");
  const ExprPtr later = bind(sides[0]);
  return difference(later, bind(sides[1]), bind_type(expr.attributes->type.value_or(ast::DataType{})), settings_);
}

}  // namespace mload
