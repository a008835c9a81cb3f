#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/value/arena.hpp"
#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

// The one evaluator, behind SET, IF, NULLIF, APPLY conditions, DML and CHECK. An expression is typed and resolved
// when it is built, is immutable afterwards, and may be evaluated by many threads at once.
namespace mload {

// What one thread needs to evaluate expressions.
struct Frame {
  Row inputs = nullptr;   // the record's fields, or a change's parameters
  Row row = nullptr;      // the target's row
  Arena arena;            // text that expressions compute
  std::string scratch;    // for building such text
  bool cut_text = false;  // set when an assignment cuts off more than blanks

  // Moves what was built in `scratch` to the arena.
  Value take_scratch() {
    const Value text = Value::text(arena.copy(scratch));
    scratch.clear();
    return text;
  }
};

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

inline constexpr std::size_t max_kernel_arguments = 6;
using Kernel = std::function<Value(const Value* arguments, Frame& frame)>;

struct Expr {
  enum class Form : std::uint8_t {
    constant,
    input,
    column,
    strict,    // NULL in gives NULL out; the kernel sees only present values
    tolerant,  // the kernel sees NULLs too
    all,       // AND
    any,       // OR
    choice,    // CASE: conditions and results in pairs, then the result for none
    coalesce,
    foreign,  // SQL for a database to evaluate, in `detail`: a column, an aggregate or a subquery
  };

  Form form = Form::constant;
  Type type;
  std::string name;    // the operator or function, for comparing expressions and printing them as SQL
  std::string detail;  // a conversion's FORMAT, or the text of a constant
  Exprs arguments;
  std::size_t slot = 0;  // of an input or column
  Value constant;
  Kernel kernel;
};

Value evaluate_tree(const Expr& expr, Frame& frame);

// Faults pass through every operation, and come out as the result.
inline Value evaluate(const Expr& expr, Frame& frame) {
  // Nearly every value of a load is one conversion of a field that is there.
  if (expr.form == Expr::Form::strict && expr.arguments.size() == 1 && expr.arguments[0]->form == Expr::Form::input) {
    const Value& input = frame.inputs[expr.arguments[0]->slot];
    if (input.is_present()) return expr.kernel(&input, frame);
  }
  return evaluate_tree(expr, frame);
}

ExprPtr make_constant(const Value& value, Type type);
ExprPtr make_text(std::string_view text);
// An integer literal has the smallest type that holds it.
ExprPtr make_integer(Int128 number);
ExprPtr make_slot(Expr::Form form, std::size_t slot, Type type, std::string name = {});
// These fold to a constant when all their arguments are constants.
ExprPtr make_node(Expr node);
ExprPtr make_strict(std::string name, Type type, Exprs arguments, Kernel kernel);
ExprPtr make_tolerant(std::string name, Type type, Exprs arguments, Kernel kernel);
// The same value under a type that holds it unchanged.
ExprPtr retype(const ExprPtr& expr, Type type);

// Calls `visit` on the expression and everything below it, once for each shared node.
void walk(const Expr& expr, const std::function<void(const Expr&)>& visit);
// Rebuilds the expression from the top down. Where `replacement` gives null, the node is kept and its arguments
// rewritten.
ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement);
bool contains(const Expr& expr, Expr::Form form);
// The slots of the inputs that it reads.
std::vector<std::size_t> inputs_of(const Expr& expr);
bool same_expression(const Expr& left, const Expr& right);

}  // namespace mload
