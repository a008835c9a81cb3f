#include "runtime/value/expression.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "runtime/value/decimal.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Form = Expr::Form;

template <std::size_t Capacity>
Value call(const Expr& expr, Frame& frame) {
  std::array<Value, Capacity> values;
  bool any_null = false;
  for (std::size_t i = 0; i < expr.arguments.size(); ++i) {
    const Expr& argument = *expr.arguments[i];
    values[i] = argument.form == Form::input ? frame.inputs[argument.slot] : evaluate(argument, frame);
    if (values[i].is_fault()) return values[i];
    any_null |= !values[i].is_present();
  }
  return any_null && expr.form == Form::strict ? Value() : expr.kernel(values.data(), frame);
}

// AND stops at the first false term, OR at the first true one.
Value connect(const Expr& expr, Frame& frame, bool deciding) {
  bool unknown = false;
  for (const ExprPtr& term : expr.arguments) {
    const Value value = evaluate(*term, frame);
    if (value.is_fault() || (value.is_present() && value.is_true() == deciding)) return value;
    unknown |= !value.is_present();
  }
  return unknown ? Value() : Value::truth(!deciding);
}

Value choose(const Expr& expr, Frame& frame) {
  for (std::size_t i = 0; i + 1 < expr.arguments.size(); i += 2) {
    const Value condition = evaluate(*expr.arguments[i], frame);
    if (condition.is_fault()) return condition;
    if (condition.is_true()) return evaluate(*expr.arguments[i + 1], frame);
  }
  return evaluate(*expr.arguments.back(), frame);
}

Value coalesce(const Expr& expr, Frame& frame) {
  for (const ExprPtr& argument : expr.arguments) {
    if (const Value value = evaluate(*argument, frame); !value.is_null()) return value;
  }
  return {};
}

bool same_constant(const Value& left, const Value& right) {
  if (left.state() != right.state()) return false;
  return left.state() == Value::State::text || (left.digits() == right.digits() && left.scale() == right.scale());
}

}  // namespace

Value evaluate_tree(const Expr& expr, Frame& frame) {
  switch (expr.form) {
    case Form::constant: return expr.constant;
    case Form::input: return frame.inputs[expr.slot];
    case Form::column: return frame.row[expr.slot];
    case Form::strict:
    case Form::tolerant:
      if (expr.arguments.size() == 1) return call<1>(expr, frame);
      return expr.arguments.size() == 2 ? call<2>(expr, frame) : call<max_kernel_arguments>(expr, frame);
    case Form::all: return connect(expr, frame, false);
    case Form::any: return connect(expr, frame, true);
    case Form::choice: return choose(expr, frame);
    case Form::coalesce: return coalesce(expr, frame);
    case Form::foreign: break;
  }
  assert(false && "only a database can evaluate this");
  return {};
}

ExprPtr make_constant(const Value& value, Type type) {
  auto expr = std::make_shared<Expr>(Expr{.type = std::move(type), .constant = value});
  if (value.state() == Value::State::text) {
    expr->detail = value.text();
    expr->constant = Value::text(expr->detail, is_plain(expr->detail));
  }
  return expr;
}

ExprPtr make_text(std::string_view text) {
  return make_constant(Value::text(text), Type::varchar(static_cast<int>(character_count(text))));
}

ExprPtr make_integer(Int128 number) {
  for (const Kind kind : {Kind::byteint, Kind::smallint, Kind::integer, Kind::bigint}) {
    const Int128 limit = Int128{1} << (8 * Type::of(kind).integer_width() - 1);
    if (number >= -limit && number < limit) return make_constant(Value::exact(number), Type::of(kind));
  }
  return make_constant(Value::exact(number), Type::decimal(max_precision, 0));
}

ExprPtr make_slot(Form form, std::size_t slot, Type type, std::string name) {
  return std::make_shared<Expr>(Expr{.form = form, .type = std::move(type), .name = std::move(name), .slot = slot});
}

ExprPtr make_node(Expr node) {
  assert(!node.kernel || node.arguments.size() <= max_kernel_arguments);
  const auto is_constant = [](const ExprPtr& argument) { return argument->form == Form::constant; };
  if (node.form != Form::foreign && std::ranges::all_of(node.arguments, is_constant)) {
    Frame frame;
    const Value value = evaluate(node, frame);
    if (!frame.cut_text) return make_constant(value, node.type);  // a cut is counted for each record
  }
  return std::make_shared<Expr>(std::move(node));
}

ExprPtr make_strict(std::string name, Type type, Exprs arguments, Kernel kernel) {
  return make_node({.form = Form::strict,
                    .type = std::move(type),
                    .name = std::move(name),
                    .arguments = std::move(arguments),
                    .kernel = std::move(kernel)});
}

ExprPtr make_tolerant(std::string name, Type type, Exprs arguments, Kernel kernel) {
  return make_node({.form = Form::tolerant,
                    .type = std::move(type),
                    .name = std::move(name),
                    .arguments = std::move(arguments),
                    .kernel = std::move(kernel)});
}

ExprPtr retype(const ExprPtr& expr, Type type) {
  if (expr->type == type) return expr;
  if (expr->form == Form::constant) return make_constant(expr->constant, std::move(type));
  auto copy = std::make_shared<Expr>(*expr);
  copy->type = std::move(type);
  return copy;
}

void walk(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  std::unordered_set<const Expr*> seen;
  for (std::vector<const Expr*> pending{&expr}; !pending.empty();) {
    const Expr* node = pending.back();
    pending.pop_back();
    visit(*node);
    for (const ExprPtr& argument : node->arguments) {
      if (seen.insert(argument.get()).second) pending.push_back(argument.get());
    }
  }
}

ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement) {
  std::unordered_map<const Expr*, ExprPtr> done;  // shared nodes stay shared
  const std::function<ExprPtr(const ExprPtr&)> visit = [&](const ExprPtr& node) {
    if (const auto found = done.find(node.get()); found != done.end()) return found->second;
    ExprPtr result = replacement(node);
    if (!result && !node->arguments.empty()) {
      auto copy = std::make_shared<Expr>(*node);
      for (ExprPtr& argument : copy->arguments) argument = visit(argument);
      result = copy;
    }
    return done[node.get()] = result ? result : node;
  };
  return visit(expr);
}

std::vector<std::size_t> inputs_of(const Expr& expr) {
  std::vector<std::size_t> inputs;
  walk(expr, [&inputs](const Expr& node) {
    if (node.form == Expr::Form::input) inputs.push_back(node.slot);
  });
  return inputs;
}

bool contains(const Expr& expr, Form form) {
  bool found = false;
  walk(expr, [&](const Expr& node) { found |= node.form == form; });
  return found;
}

bool same_expression(const Expr& left, const Expr& right) {
  const auto same = [](const ExprPtr& a, const ExprPtr& b) { return a == b || same_expression(*a, *b); };
  return left.form == right.form && left.name == right.name && left.detail == right.detail && left.slot == right.slot &&
         left.type == right.type && same_constant(left.constant, right.constant) &&
         std::ranges::equal(left.arguments, right.arguments, same);
}

}  // namespace mload
