#pragma once

#include "grammar/expression_tree.hpp"
#include "interp/script_text.hpp"
#include "runtime/record/charset.hpp"
#include "runtime/value/expression.hpp"
#include "runtime/value/functions.hpp"
#include "runtime/value/settings.hpp"

namespace mload {

// Turns an expression's tree into one for the evaluator. Subclasses say what its names mean. Throws BindError.
class ExpressionBinder {
 public:
  explicit ExpressionBinder(const Settings& settings) : settings_(settings) {}
  ExpressionBinder(const ExpressionBinder&) = delete;
  ExpressionBinder& operator=(const ExpressionBinder&) = delete;
  virtual ~ExpressionBinder() = default;

  ExprPtr bind(const ast::Expr& expr);
  ExprPtr bind_condition(const ast::Expr& expr);
  const Settings& settings() const { return settings_; }

 protected:
  // Null if nothing has the name; it may then be a function without arguments, such as DATE.
  virtual ExprPtr find_name(const ast::Expr& /*name*/) { return nullptr; }
  virtual BindError unknown_name(const ast::Expr& name) const;
  virtual ExprPtr bind_field(const ast::Expr& field);
  // What only a database can evaluate: an aggregate, a window function, or a node with a subquery.
  virtual ExprPtr bind_for_database(const ast::Expr& expr);

  // The utility's own expressions compare text with its case, and write numbers without padding.
  bool for_utility_ = false;
  // In which hexadecimal constants spell text.
  Charset charset_;

 private:
  ExprPtr bind_node(const ast::Expr& expr);
  ExprPtr bind_text(std::string_view text) const;
  ExprPtr bind_bytes(const ast::Expr& expr) const;
  ExprPtr bind_name(const ast::Expr& expr);
  ExprPtr bind_operation(const ast::Expr& expr);
  ExprPtr bind_predicate(const ast::Expr& expr);
  ExprPtr compare(std::string_view op, const ExprPtr& left, const ExprPtr& right) const;
  ExprPtr bind_call(const ast::Expr& expr);
  ExprPtr bind_cast(const ast::Expr& expr);
  ExprPtr bind_choice(const ast::Expr& expr);
  ExprPtr bind_difference(const ast::Expr& expr);

  const Settings& settings_;
};

// Throws BindError for a function that mload lacks.
const Function& require_function(const ast::Expr& call);

bool is_aggregate(const ast::Expr& expr);
// CSUM or RANK as they were written before OVER.
bool is_ordered_function(const ast::Expr& expr);
// ANY (...), SOME (...) or ALL (...)
bool is_quantified(const ast::Expr& expr);

// Runs `work`, and blames any TypeError on the span.
template <typename Work>
auto typed_at(Span span, const Work& work) {
  try {
    return work();
  } catch (const TypeError& error) {
    throw BindError(Mistake::bad_expression, span, error.what());
  }
}

}  // namespace mload
