// SQLite has few types and fewer functions, so anything beyond a comparison is handed back to the evaluator.
#include <fmt/format.h>

#include "interp/sql/printer.hpp"
#include "runtime/db/sqlite/sql_functions.hpp"
#include "runtime/db/sqlite/sqlite_values.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/conversion.hpp"

namespace mload {
namespace {

// Such a number may be stored as text.
bool is_wide(const Type& type) {
  return type.is_exact() && !type.is_integer() && type.precision > (type.scale == 0 ? 18 : 15);
}
bool has_clock(const Type& type) { return type.kind == Kind::time || type.kind == Kind::timestamp; }

class SqlitePrinter final : public Printer {
 public:
  using Printer::Printer;

  std::string key(const Expr& expr) override {
    if (is_wide(expr.type)) return as_number(expr);
    const bool irregular =
        expr.type.kind == Kind::interval || (has_clock(expr.type) && (expr.type.zoned || expr.type.short_fraction));
    return irregular ? as_count(expr) : Printer::key(expr);
  }

  std::string sum(const Expr& expr, bool distinct, const std::string& over) override {
    const bool native = !expr.type.is_exact() || expr.type.is_integer();
    if (native) return Printer::sum(expr, distinct, over);
    // SQLite allows DISTINCT only with one argument.
    return distinct ? fmt::format("mload_sum(DISTINCT {})", value(expr))
                    : fmt::format("mload_sum({}, {}){}", value(expr), expr.type.scale, over);
  }

  std::string extreme(std::string_view function, const Expr& expr, const std::string& over) override {
    if (!is_wide(expr.type) && !expr.type.is_text()) return Printer::extreme(function, expr, over);
    const std::string sql = fmt::format("{}({}){}", function, key(expr), over);
    // A number has to be stored as a number again.
    return is_wide(expr.type)
               ? lend(*make_strict("", expr.type, {leaf(sql, expr.type)}, [](const Value* in, Frame&) { return *in; }))
               : sql;
  }

  // SQLite would take the first of several.
  std::string single_value(const Expr& expr, const std::string& rest) override {
    return fmt::format("(SELECT mload_single(v) FROM (SELECT {} AS v{}))", stored(expr), rest);
  }

  std::string fail_unless(const std::string& condition) const override {
    return fmt::format("abs(CASE WHEN {} THEN 1 ELSE -9223372036854775807 - 1 END)", condition);
  }

 private:
  // The division gives the very double that is stored, which SQLite's reading of a literal does not promise.
  std::string constant(const Value& value, const Type& type) override {
    const bool is_double = type.is_exact() && value.is_present() && value.fits_64_bits() && value.scale() <= 18 &&
                           std::holds_alternative<double>(sqlite_number(value)) &&
                           magnitude(value.digits()) < power_of_ten(15);
    if (is_double) return fmt::format("({} / 1e{})", value.integer(), value.scale());
    const bool must_wait = value.is_fault() || type.kind == Kind::floating;
    return must_wait ? lend(*make_constant(value, type)) : Printer::constant(value, type);
  }

  std::string operation(const Expr& expr) override {
    const Type& from = expr.arguments[0]->type;
    const bool unchanged = expr.name == store_node && expr.type.is_text() && from.kind == expr.type.kind &&
                           from.length <= expr.type.length &&
                           unpadded(*expr.arguments[0]).form == Expr::Form::foreign && keeps_characters(expr);
    if (!unchanged) return lend(expr);
    // A subquery may have padded its CHAR.
    const std::string sql = stored(*expr.arguments[0]);
    return from.kind == Kind::character ? "rtrim(" + sql + ")" : sql;
  }

  std::string text_key(const std::string& sql, bool case_specific) override {
    return fmt::format("{} COLLATE mload_{}", sql, case_specific ? "cs" : "ci");
  }

  std::pair<std::string, std::string> other_sides(const Expr& left, const Expr& right, bool equality) override {
    const Type& first = left.type;
    const Type& second = right.type;
    if (first.is_exact()) {
      // Equal numbers are stored alike, unless both are text of different scales.
      const bool native = equality ? !is_wide(first) || !is_wide(second) || first.scale == second.scale
                                   : !is_wide(first) && !is_wide(second);
      return native ? std::pair(beside(left, right), beside(right, left))
                    : std::pair(as_number(left), as_number(right));
    }
    const bool spelt_alike =
        first.scale == second.scale && !first.zoned && !first.short_fraction && !second.short_fraction;
    if (first.kind == Kind::interval || (has_clock(first) && !spelt_alike)) return {as_count(left), as_count(right)};
    return {value(left), value(right)};
  }

  // A narrow column would turn the other side's text into a double. No such text equals a number that it holds.
  std::string beside(const Expr& expr, const Expr& other) {
    if (!is_wide(expr.type) || is_wide(other.type) || other.form != Expr::Form::foreign) return value(expr);
    return fmt::format("iif(typeof({0}) = 'text', x'00', {0})", value(expr));
  }

  std::string as_number(const Expr& expr) { return fmt::format("CAST({} AS TEXT) COLLATE mload_number", value(expr)); }

  // Microseconds or months.
  std::string as_count(const Expr& expr) {
    return lend(*make_strict("", Type::of(Kind::bigint), {std::make_shared<Expr>(expr)},
                             [](const Value* in, Frame&) { return Value::exact(in->integer()); }));
  }

  // One call evaluates the whole expression, with the columns within it as arguments.
  std::string lend(const Expr& expr) {
    std::vector<Type> types;
    std::string arguments;
    const ExprPtr over_inputs = rewrite(std::make_shared<Expr>(expr), [&](const ExprPtr& node) -> ExprPtr {
      if (node->form != Expr::Form::foreign) return nullptr;
      arguments += ", " + node->detail;
      types.push_back(node->type);
      return make_slot(Expr::Form::input, types.size() - 1, node->type);
    });
    const std::string what = expr.name == convert_node || expr.name == fit_node || expr.name == store_node
                                 ? "to " + to_string(expr.type)
                                 : expr.name;
    return fmt::format("mload_eval({}{}{})", lend_to_sqlite(over_inputs, std::move(types)),
                       what.empty() ? "" : " /* " + what + " */", arguments);
  }
};

}  // namespace

std::unique_ptr<Printer> make_sqlite_printer(Database& database, const Settings& settings) {
  return std::make_unique<SqlitePrinter>(database, settings);
}

}  // namespace mload
