#include "interp/script/variables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interp/bind/expressions.hpp"
#include "interp/site.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/number_reader.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::size_t max_variable_size = 65536;

constexpr std::pair<std::string_view, std::string_view> clock_variables[]{
    {"SYSDATE", "%y/%m/%d"}, {"SYSDATE4", "%Y/%m/%d"}, {"SYSDAY", "%a"}, {"SYSTIME", "%H:%M:%S"}};

constexpr std::pair<std::string_view, std::uint64_t TargetCounts::*> target_variables[]{
    {"SYSINSCNT", &TargetCounts::inserts},
    {"SYSUPDCNT", &TargetCounts::updates},
    {"SYSDELCNT", &TargetCounts::deletes},
    {"SYSETCNT", &TargetCounts::acquisition_errors},
    {"SYSUVCNT", &TargetCounts::application_errors}};

constexpr std::pair<std::string_view, std::uint64_t ImportCounts::*> import_variables[]{
    {"SYSRCDCNT", &ImportCounts::considered},
    {"SYSAPLYCNT", &ImportCounts::satisfied},
    {"SYSNOAPLYCNT", &ImportCounts::not_applied},
    {"SYSRJCTCNT", &ImportCounts::rejected}};

// Counts are BIGINT, so that arithmetic on them does not overflow.
Variables::Variable number_variable(std::uint64_t number) {
  return {make_constant(Value::exact(number), Type::of(Kind::bigint)), std::to_string(number)};
}

// The n of SYSINSCNTn; 0 if there is none.
std::optional<std::size_t> index_after(std::string_view stem, std::string_view name) {
  if (!name.starts_with(stem)) return std::nullopt;
  const std::string digits(name.substr(stem.size()));
  if (digits.size() > 3 || digits.starts_with('0') || !std::ranges::all_of(digits, is_digit)) return std::nullopt;
  return digits.empty() ? 0 : std::stoul(digits);
}

class Binder final : public ExpressionBinder {
 public:
  Binder(const Variables& variables, const Settings& settings) : ExpressionBinder(settings), variables_(variables) {
    for_utility_ = true;
  }

 private:
  ExprPtr find_name(const ast::Expr& name) override { return variables_.operand(name.path.back().text); }

  BindError unknown_name(const ast::Expr& name) const override {
    const std::string& text = name.path.back().text;
    BindError error = BindError::unknown(Mistake::unknown_variable, name.span,
                                         fmt::format("there is no variable named {}", text), text, variables_.names());
    return error.replacement.empty() ? BindError(error.mistake, name.span, error.what(),
                                                 "a string needs quotes, even one that comes from a variable: '&name'")
                                     : error;
  }

  const Variables& variables_;
};

Value constant_of(const ExprPtr& expr, Span span) {
  if (expr->constant.is_fault())
    throw BindError(Mistake::bad_expression, span, std::string(describe(expr->constant.fault()).cause));
  return expr->constant;
}

}  // namespace

bool Variables::is_system(const std::string& name) { return Variables().find_system(to_upper(name)).has_value(); }

std::vector<std::string> Variables::system_names() {
  std::vector<std::string> names{"SYSOS", "SYSUSER", "SYSRC"};
  for (const auto& entry : clock_variables) names.emplace_back(entry.first);
  for (const auto& entry : target_variables) names.emplace_back(entry.first);
  for (const auto& entry : import_variables) names.emplace_back(entry.first);
  return names;
}

Variables::Variable Variables::from_text(const std::string& text, bool quoted) {
  const std::size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const bool is_number = !quoted && text.size() < 20 &&
                         text.find_first_not_of("0123456789.", first) == std::string::npos &&
                         std::ranges::count(text, '.') <= 1 && std::ranges::any_of(text, is_digit);
  if (!is_number)
    return {retype(make_text(text),
                   {.kind = Kind::varchar, .length = static_cast<int>(text.size()), .case_specific = true}),
            text};
  const Value number = read_exact(text, {}, floating_scale, Rounding::truncate);
  return {text.find('.') == std::string::npos ? make_integer(number.digits()) : make_constant(number, Type::number()),
          text};
}

std::optional<Variables::Variable> Variables::find_system(const std::string& name) const {
  if (!name.starts_with("SYS")) return std::nullopt;
  if (name == "SYSRC") return number_variable(static_cast<std::uint64_t>(last_code));
  if (name == "SYSOS" || name == "SYSUSER") return from_text(name == "SYSOS" ? "UNIX" : system_user(), true);
  for (const auto& [known, format] : clock_variables) {
    if (name == known) return from_text(local_time(start_time, format), true);
  }
  // With no number, a table's counter means the first table, but an import's means all imports.
  for (const auto& [stem, count] : target_variables) {
    if (const auto n = index_after(stem, name))
      return number_variable(
          std::max<std::size_t>(*n, 1) <= targets.size() ? targets[std::max<std::size_t>(*n, 1) - 1].*count : 0);
  }
  for (const auto& [stem, count] : import_variables) {
    const auto n = index_after(stem, name);
    std::uint64_t total = 0;
    for (std::size_t i = 0; n && i < imports.size(); ++i) total += *n == 0 || *n == i + 1 ? imports[i].*count : 0;
    if (n) return number_variable(total);
  }
  return std::nullopt;
}

std::optional<Variables::Variable> Variables::find(const std::string& name) const {
  const std::string key = to_upper(name);
  const auto own = own_.find(key);
  return own == own_.end() ? find_system(key) : own->second;
}

ExprPtr Variables::operand(const std::string& name) const {
  const std::optional<Variable> variable = find(name);
  return !variable ? nullptr : variable->value ? variable->value : make_constant({}, {});
}

std::vector<std::string> Variables::names() const {
  std::vector<std::string> names = system_names();
  for (const auto& [name, variable] : own_) names.push_back(name);
  return names;
}

void Variables::set(const ast::Name& name, Variable variable) {
  if (is_system(name.text))
    throw BindError(Mistake::unknown_variable, name.span,
                    fmt::format("{} is a system variable, and cannot be set", name.text));
  if (variable.text.size() > max_variable_size)
    throw BindError(Mistake::unsupported, name.span,
                    fmt::format("a variable holds at most {} bytes", max_variable_size));
  own_[to_upper(name.text)] = std::move(variable);
}

Variables::Variable Variables::evaluate(const ast::Expr& expr, const Settings& settings) const {
  const ExprPtr bound = Binder(*this, settings).bind(expr);
  const Value value = constant_of(bound, expr.span);
  if (!value.is_present()) return {};
  return {bound->type.kind == Kind::boolean ? make_integer(value.digits()) : bound, to_canonical(value, bound->type)};
}

bool Variables::holds(const ast::Expr& condition, const Settings& settings) const {
  return constant_of(Binder(*this, settings).bind_condition(condition), condition.span).is_true();
}

}  // namespace mload
