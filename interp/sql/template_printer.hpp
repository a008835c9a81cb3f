#pragma once

#include <optional>

#include "interp/sql/printer.hpp"

namespace mload {

// Builds Teradata's operations from the primitives in templates.cpp. Conversions are in conversion_printer.cpp.
class TemplatePrinter final : public Printer {
 public:
  using Printer::Printer;

  std::string sum(const Expr& expr, bool distinct, const std::string& over) override;
  std::string extreme(std::string_view function, const Expr& expr, const std::string& over) override;

 private:
  std::string constant(const Value& value, const Type& type) override;
  std::string operation(const Expr& expr) override;
  std::string text_key(const std::string& sql, bool case_specific) override;

  // Throws Untranslatable, naming the operation being printed.
  std::string spell(std::string_view primitive, const std::vector<std::string>& operands);
  std::string change_case(std::string_view primitive, const std::string& sql);

  std::string arithmetic(const Expr& expr);
  std::string time_arithmetic(const Expr& expr);
  std::string text_function(const Expr& expr);
  std::string function(const Expr& expr);

  std::string conversion(const Expr& expr);
  std::string fit(const Expr& expr);
  std::string rounded(const std::string& sql, const Type& type);
  std::string ranged(const std::string& sql, const Type& type);
  std::string as_text(const Expr& expr);
  std::string local_time(const Expr& expr);
  std::string read_number(const Expr& expr);
  std::string read_date(const Expr& expr);
  std::string write_number(const Expr& expr);
  std::string write_time(const Expr& expr);

  const Expr* printing_ = nullptr;
  std::optional<std::string> unicode_collation_;
};

}  // namespace mload
