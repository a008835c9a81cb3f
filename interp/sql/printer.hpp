#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/db/dialect.hpp"
#include "runtime/value/expression.hpp"
#include "runtime/value/settings.hpp"

namespace mload {

// The database has no faithful way to say this.
class Untranslatable : public TypeError {
 public:
  using TypeError::TypeError;
};

// Prints typed expressions as one database's SQL, with Teradata's meaning. All may throw Untranslatable.
class Printer {
 public:
  // A portable printer uses nothing that other tools' connections lack.
  static std::unique_ptr<Printer> create(Database& database, const Settings& settings, bool portable = false);

  Printer(Database& database, const Settings& settings) : database_(database), settings_(settings) {}
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  virtual ~Printer() = default;

  Dialect& dialect() const { return database_.dialect(); }

  // SQL that is printed already, as an expression. CHAR may lack its padding.
  static ExprPtr leaf(std::string sql, const Type& type);
  ExprPtr column(std::shared_ptr<const Table> table, std::size_t index, const std::string& alias);

  std::string value(const Expr& expr);
  // The same, except that CHAR may lack its padding.
  std::string stored(const Expr& expr);
  // What to group and sort by.
  virtual std::string key(const Expr& expr);
  // Two operands that compare in SQL as they do in the evaluator, and through an index if there is one.
  std::pair<std::string, std::string> sides(const Expr& left, const Expr& right, bool equality);

  // `over` is empty, or an OVER clause.
  virtual std::string sum(const Expr& expr, bool distinct, const std::string& over);
  virtual std::string extreme(std::string_view function, const Expr& expr, const std::string& over);
  std::string sort_key(const Expr& expr, bool descending, bool nulls_first);
  // A subquery's one value, given the rest of its SELECT.
  virtual std::string single_value(const Expr& expr, const std::string& rest);

  // Conditions for guarding a write. The first fails its statement unless `condition` holds.
  virtual std::string fail_unless(const std::string& condition) const;
  std::string is_ascii(const std::string& sql) const;

 protected:
  virtual std::string constant(const Value& value, const Type& type);
  // A strict or tolerant node that is no comparison, NOT or IS NULL.
  virtual std::string operation(const Expr& expr) = 0;
  // Text as it compares and sorts: without trailing blanks, and in upper case unless it is case-specific.
  virtual std::string text_key(const std::string& sql, bool case_specific);
  virtual std::pair<std::string, std::string> other_sides(const Expr& left, const Expr& right, bool equality);

  [[noreturn]] void refuse(const Expr& expr) const;
  // The leaf within a padded column, or else the expression itself.
  static const Expr& unpadded(const Expr& expr);
  // Whether a STORE can neither meet a character that its column refuses, nor change any.
  static bool keeps_characters(const Expr& store);

  Database& database_;
  const Settings& settings_;

 private:
  struct ColumnOrigin {
    std::shared_ptr<const Table> table;
    std::size_t column;
    std::string alias;
  };

  std::string print(const Expr& expr);
  std::string list(std::span<const ExprPtr> arguments, std::string_view separator);
  std::string chain(std::span<const ExprPtr> terms, std::string_view separator);
  const ColumnOrigin* origin_of(const Expr& expr) const;
  std::pair<std::string, std::string> own_sides(const Expr& left, const Expr& right, bool equality);
  bool one_is_ascii(const Expr& left, const Expr& right);
  bool is_large(const Table& table);

  std::vector<ColumnOrigin> origins_;
  std::map<std::string, bool> probes_;
};

std::unique_ptr<Printer> make_template_printer(Database& database, const Settings& settings);
std::unique_ptr<Printer> make_sqlite_printer(Database& database, const Settings& settings);

}  // namespace mload
