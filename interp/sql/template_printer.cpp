#include "interp/sql/template_printer.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <utility>

#include "grammar/lexis.hpp"
#include "interp/sql/templates.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using grammar::is_among;

// The C library's case mapping is the evaluator's. ICU's differs for a few letters, such as the sharp s.
constexpr const char* collation_query =
    "SELECT quote_ident(collname) FROM pg_collation WHERE collencoding IN (-1, "
    "pg_char_to_encoding(getdatabaseencoding())) "
    "AND collname IN ('C.utf8', 'C.UTF-8', 'en_US.utf8', 'und-x-icu') ORDER BY collname COLLATE \"C\"";

bool is_constant(const Expr& expr) { return expr.form == Expr::Form::constant && expr.constant.is_present(); }

}  // namespace

std::unique_ptr<Printer> make_template_printer(Database& database, const Settings& settings) {
  return std::make_unique<TemplatePrinter>(database, settings);
}

std::string TemplatePrinter::spell(std::string_view primitive, const std::vector<std::string>& operands) {
  const std::string_view pattern = find_template(primitive, dialect().product());
  if (pattern.empty() && printing_ != nullptr) refuse(*printing_);
  if (pattern.empty()) throw Untranslatable("this cannot be translated faithfully for this database");
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const std::string& operand : operands) arguments.push_back(operand);
  return fmt::vformat(pattern, arguments);
}

std::string TemplatePrinter::change_case(std::string_view primitive, const std::string& sql) {
  if (dialect().product() == Product::postgresql && !unicode_collation_) {
    const auto rows = database_.ask(collation_query, 1);
    unicode_collation_ = rows.empty() ? "\"default\"" : rows[0][0];
  }
  return spell(primitive, {"(" + sql + ")", unicode_collation_.value_or("")});
}

std::string TemplatePrinter::text_key(const std::string& sql, bool case_specific) {
  if (case_specific || dialect().product() != Product::postgresql) return Printer::text_key(sql, case_specific);
  return change_case("upper", spell("RTRIM", {sql}));
}

std::string TemplatePrinter::constant(const Value& value, const Type& type) {
  if (value.is_fault())
    throw Untranslatable(std::string(describe(value.fault()).cause));  // it may be in a branch that is never taken
  std::string literal = Printer::constant(value, type);
  const Product product = dialect().product();
  if (type.kind == Kind::boolean || product == Product::sqlite) return literal;
  if (product == Product::postgresql) {
    const bool keeps_type = value.is_present() && (type.is_integer() || type.is_bytes());
    return keeps_type
               ? literal
               : fmt::format("{}::{}", literal,
                             type.is_text()
                                 ? "text"
                                 : dialect().column_type(type.kind == Kind::null ? Type::of(Kind::integer) : type));
  }
  if (!value.is_present()) return literal;
  if (type.kind == Kind::floating) return fmt::format("({:.17e})", value.real());
  return !type.is_datetime() ? literal
                             : (type.kind == Kind::date   ? "DATE "
                                : type.kind == Kind::time ? "TIME "
                                                          : "TIMESTAMP ") +
                                   literal;
}

std::string TemplatePrinter::sum(const Expr& expr, bool distinct, const std::string& over) {
  const std::string sql = Printer::sum(expr, distinct, over);
  // Other tools add up SQLite's decimals as doubles.
  return dialect().product() == Product::sqlite && expr.type.scale > 0
             ? spell("half away", {sql, std::to_string(expr.type.scale)})
             : sql;
}

std::string TemplatePrinter::extreme(std::string_view function, const Expr& expr, const std::string& over) {
  if (!expr.type.is_text() || expr.type.kind == Kind::opaque || expr.type.pad_specific ||
      dialect().product() == Product::standard)
    return Printer::extreme(function, expr, over);
  return spell(function == "min" ? "least by key" : "greatest by key", {stored(expr), key(expr), over});
}

std::string TemplatePrinter::operation(const Expr& expr) {
  const Expr* const outer = std::exchange(printing_, &expr);
  const Type& first = expr.arguments[0]->type;
  if (first.is_bytes() && expr.name != store_node) refuse(expr);
  std::string sql;
  if (expr.name == convert_node) {
    sql = conversion(expr);
  } else if (expr.name == fit_node || expr.name == store_node) {
    sql = fit(expr);
  } else if (is_among(expr.name, "+|-|*|/|MOD|**")) {
    sql = first.is_numeric() ? arithmetic(expr) : time_arithmetic(expr);
  } else {
    sql = first.is_text() ? text_function(expr) : function(expr);
  }
  printing_ = outer;
  return sql;
}

std::string TemplatePrinter::arithmetic(const Expr& expr) {
  const Type& type = expr.type;
  const std::string left = value(*expr.arguments[0]);
  const std::string right = value(*expr.arguments[1]);
  if (type.kind == Kind::floating && is_among(expr.name, "MOD|**")) refuse(expr);
  if (type.kind == Kind::floating) return fmt::format("({} {} {})", left, expr.name, right);
  if (type.is_integer() && dialect().product() == Product::postgresql) {
    return fmt::format("({} {} {})", ranged(left, type), expr.name == "MOD" ? "%" : expr.name, right);
  }
  const std::string exact = spell("exact", {left});
  if (expr.name == "MOD") return ranged(spell("remainder", {exact, right}), type);
  if (expr.name != "/") {
    const std::string sql = fmt::format("({} {} {})", exact, expr.name, right);
    const bool rounds = expr.name == "*" && type.kind == Kind::decimal &&
                        expr.arguments[0]->type.scale + expr.arguments[1]->type.scale > type.scale;
    return ranged(rounds ? rounded(sql, type) : sql, type);
  }
  if (type.kind == Kind::number) refuse(expr);
  return ranged(
      type.is_integer() ? spell("whole quotient", {left, right}) : rounded(spell("quotient", {exact, right}), type),
      type);
}

std::string TemplatePrinter::time_arithmetic(const Expr& expr) {
  const Expr& moment = *expr.arguments[0];
  const Expr& amount = *expr.arguments[1];
  const bool is_date = moment.type.kind == Kind::date;
  if (amount.type.kind == Kind::date) return spell("days between", {value(moment), value(amount)});
  if (is_date && amount.type.is_integer())
    return spell("add days", {value(moment), expr.name == "-" ? spell("NEGATE", {value(amount)}) : value(amount)});
  if (!is_constant(amount) || moment.type.kind == Kind::time || (amount.type.counts_months() && moment.type.zoned))
    refuse(expr);
  if (amount.type.counts_months()) {
    const std::string start = value(moment);
    const std::string sum =
        spell("add months", {start, std::to_string((expr.name == "-" ? -1 : 1) * amount.constant.integer())});
    // Teradata fails on the 31st plus one month, where the databases settle for the month's end. So the lost days are
    // made to overflow.
    const std::string lost = fmt::format("({} - {})", spell("extract", {start, "DAY"}), spell("extract", {sum, "DAY"}));
    const std::string checked = spell("add months", {sum, lost + " * 120000"});
    return is_date ? spell("date", {checked}) : checked;
  }
  const std::int64_t microseconds = (expr.name == "-" ? -1 : 1) * amount.constant.integer();
  return is_date ? spell("add days", {value(moment), std::to_string(microseconds / day_length)})
                 : spell("add microseconds", {value(moment), std::to_string(microseconds)});
}

// A type that only the database knows has to be made text for its functions.
std::string TemplatePrinter::as_text(const Expr& expr) {
  return expr.type.kind == Kind::opaque ? dialect().readable(value(expr), expr.type) : value(expr);
}

std::string TemplatePrinter::text_function(const Expr& expr) {
  const Exprs& arguments = expr.arguments;
  std::vector<std::string> operands;
  for (const ExprPtr& argument : arguments) operands.push_back(as_text(*argument));
  if (expr.name == "UPPER" || expr.name == "LOWER") return change_case(to_lower(expr.name), operands[0]);
  if (expr.name == "LIKE" || expr.name == "INDEX") {
    const bool case_specific = arguments[0]->type.case_specific || arguments[1]->type.case_specific;
    for (std::string& operand : operands)
      operand = spell("binary text", {case_specific ? operand : change_case("upper", operand)});
    if (expr.name == "INDEX") return spell("position", operands);
    if (operands.size() == 2) operands.push_back(spell("no escape", {}));
    return spell("like", operands);
  }
  const bool has_length = arguments.size() == 3 && is_constant(*arguments[1]) && arguments[1]->type.is_integer() &&
                          arguments[1]->constant.integer() >= 0;
  if (is_among(expr.name, "LPAD|RPAD") && has_length && is_constant(*arguments[2]) &&
      !arguments[2]->constant.text().empty()) {
    return spell(expr.name == "LPAD" ? "left pad" : "right pad", operands);
  }
  if (is_among(expr.name, "TRIM|LTRIM|RTRIM") && arguments.size() == 2 && is_constant(*arguments[1]) &&
      character_count(arguments[1]->constant.text()) == 1 && dialect().product() == Product::mariadb) {
    return spell("trim character", {operands[0], operands[1],
                                    expr.name == "TRIM"    ? "BOTH"
                                    : expr.name == "LTRIM" ? "LEADING"
                                                           : "TRAILING"});
  }
  if (expr.name == "STRTOK" && is_constant(*arguments[1]) && character_count(arguments[1]->constant.text()) == 1 &&
      is_constant(*arguments[2]) && arguments[2]->constant.integer() > 0)
    return spell("token", operands);
  if (is_among(expr.name, "LEAST|GREATEST")) refuse(expr);
  return spell(
      arguments.size() == 1 || expr.name == "||" ? expr.name : fmt::format("{} {}", expr.name, arguments.size()),
      operands);
}

std::string TemplatePrinter::function(const Expr& expr) {
  const Expr& first = *expr.arguments[0];
  if (is_among(expr.name, "YEAR|MONTH|DAY|HOUR|MINUTE") && first.type.is_datetime())
    return spell("extract", {local_time(first), expr.name});
  if (expr.name == "TO_CHAR" && first.type.is_datetime()) return write_time(expr);
  if (expr.name == "ADD_MONTHS" && !first.type.zoned) {
    const std::string sql = spell("add months", {value(first), value(*expr.arguments[1])});
    return first.type.kind == Kind::date ? spell("date", {sql}) : sql;
  }
  if (expr.name == "LAST_DAY") return spell(expr.name, {value(first)});
  if (!first.type.is_numeric()) refuse(expr);
  std::vector<std::string> operands{first.type.is_exact() ? spell("exact", {value(first)}) : value(first)};
  if (expr.arguments.size() > 1) operands.push_back(value(*expr.arguments[1]));
  const bool rounds = is_among(expr.name, "ROUND|TRUNC") && first.type.is_exact();
  const std::string primitive = rounds                 ? (expr.name == "ROUND" ? "half away" : "truncate")
                                : operands.size() == 1 ? expr.name
                                                       : expr.name + " 2";
  return ranged(spell(primitive, operands), expr.type);
}

}  // namespace mload
