#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "interp/sql/printer.hpp"
#include "runtime/load/acquisition.hpp"

// Queries on their way to being SQL. The select list is printed last, when it is known who evaluates what.
namespace mload {

struct Output {
  std::string name;
  ExprPtr value;
};

struct Selection {
  std::vector<Output> outputs;
  std::string rest;  // " FROM ... WHERE ...", and so on
  ExprPtr filter;    // a part of WHERE that only the evaluator can test
  bool is_aggregate = false;
};

// How much of a select list the database computes. The evaluator computes the remainder from the columns it returns.
enum class Pushdown : std::uint8_t { least, most, all };

// SQL, and how to get a selection's outputs from its columns, which are their inputs.
struct Relation {
  std::string sql;
  std::vector<Type> types;
  std::vector<Output> outputs;
  ExprPtr filter;

  // Gives the columns of each row that passes the filter.
  RowProducer rows(Database& database) const;
};

// The first `pinned` outputs are the first columns, as they are. `for_client` prints them fit to be read.
Relation make_relation(const Selection& selection, Pushdown pushdown, Printer& printer, bool for_client,
                       std::size_t pinned = 0);

// Operations on selections. Each new derived table gets the next alias.
class Algebra {
 public:
  explicit Algebra(Printer& printer) : printer_(printer) {}

  std::string next_alias();

  // The same rows, as a derived table. `source` receives the table's SQL, with its alias.
  Selection wrap(const Selection& selection, Pushdown pushdown, std::string* source = nullptr);
  Selection distinct(const Selection& selection);
  // `op` is UNION, INTERSECT or EXCEPT. Both sides must have the same types.
  Selection combine(const Selection& left, std::string_view op, bool all, const Selection& right);

  // One value for a group whose members are equal by Teradata's rules, the same on every database.
  ExprPtr representative(const Expr& value);
  std::string key_list(const Exprs& values);

 private:
  Selection numbered(const Selection& selection);
  Selection grouped(const Selection& rows, std::size_t width);

  Printer& printer_;
  int aliases_ = 0;
};

}  // namespace mload
