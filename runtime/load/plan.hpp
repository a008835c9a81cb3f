#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/db/table.hpp"
#include "runtime/record/layout.hpp"
#include "runtime/record/source.hpp"
#include "runtime/value/expression.hpp"

// A task with every name and type resolved. Nothing here refers back to a script.
namespace mload {

inline constexpr std::size_t no_column = std::numeric_limits<std::size_t>::max();
inline constexpr std::size_t no_field = no_column;

// What is wrong with a change, if anything, and the column to blame.
struct Problem {
  Fault fault = Fault::none;
  std::size_t column = no_column;
  std::size_t field = no_field;  // of the layout, that the record is too short for, or leaves unfilled
  const Check* check = nullptr;

  explicit operator bool() const { return fault != Fault::none; }
};

constexpr bool concerns_spelling_of_time(Fault fault) {
  return fault >= Fault::bad_date && fault <= Fault::bad_timestamp;
}

enum class Verb : std::uint8_t { insert, update, erase };

constexpr std::string_view name_of(Verb verb) {
  return verb == Verb::insert ? "INSERT" : verb == Verb::update ? "UPDATE" : "DELETE";
}

// A value that a statement takes from each record. It is computed during acquisition and travels with the change.
struct Parameter {
  ExprPtr value;
  std::size_t column = no_column;  // the one to blame
  bool early = false;     // a fault is an ET row; otherwise it waits for the application phase, and is a UV row
  bool required = false;  // NULL is a fault
  std::vector<std::size_t> fields;  // of the layout, that it reads
};

// The term `column = value` of a WHERE clause, by which rows are fetched.
struct Lookup {
  std::size_t column;
  std::size_t parameter;
  ExprPtr source;  // the value before its conversion
};

struct Assignment {
  std::size_t column;
  ExprPtr value;
};

// The sequence numbers of the error tables, from 1.
struct Origin {
  int import = 0;
  int label = 0;
  int statement = 0;
  int apply = 0;

  bool operator==(const Origin&) const = default;
};

// One DML statement, as one APPLY clause reaches it.
struct Statement {
  Verb verb = Verb::insert;
  std::size_t target = 0;
  Origin origin;
  std::string label;  // for messages

  // An insert has one parameter for each column, and a lookup for each that it gives a value.
  std::vector<Parameter> parameters;
  std::vector<Lookup> lookups;
  // These read the parameters as their inputs, and the table's row.
  ExprPtr condition;
  std::vector<Assignment> assignments;

  bool mark_duplicates = true;
  bool mark_missing = true;
  bool drops_identical_rows = false;  // as INSERT ... SELECT does: a repeated row is no repeated key
  bool else_insert = false;           // an upsert: the plan's next statement runs if this one finds no row

  std::vector<std::size_t> fields;        // of the layout, that the parameters read
  std::vector<std::size_t> typed_fields;  // those of them that become numbers or dates

  const Lookup* lookup_on(std::size_t column) const;
  Columns looked_up() const;
  Columns assigned() const;
  // Which parameter holds the value of a key column that the statement inserts or looks up.
  std::size_t parameter_for(std::size_t column) const {
    return verb == Verb::insert ? column : lookup_on(column)->parameter;
  }
};

struct Apply {
  ExprPtr condition;                    // null selects every record
  std::vector<std::size_t> statements;  // without the inserts of upserts
};

struct Import {
  std::string name;  // of the input, for messages
  std::function<std::unique_ptr<Source>()> open;
  std::string path;
  RecordFormat format;
  Layout layout;
  std::uint64_t first_record = 1;
  std::uint64_t last_record = std::numeric_limits<std::uint64_t>::max();
  std::vector<Apply> applies;
  bool skips_flawed_records = false;
  bool keeps_flawed_records = false;
};

struct Target {
  Table table;
  TableName acquisition_errors;
  TableName application_errors;  // has no name outside a task
};

struct ErrorLimit {
  std::uint64_t count = 0;  // of ET rows; with `percent`, of records to send before the test starts
  std::optional<std::uint64_t> percent;
  bool stops = true;  // a dry run reads on, to show all that is wrong
};

struct LoadPlan {
  std::vector<Target> targets;
  std::vector<Statement> statements;
  std::vector<Import> imports;
  ErrorLimit error_limit;

  std::size_t number_of(const Statement& statement) const {
    return static_cast<std::size_t>(&statement - statements.data());
  }
};

// How much of the machine a load takes. None of it changes the result.
struct Resources {
  std::size_t memory = std::size_t{256} << 20;
  std::size_t threads = 1;
  std::size_t batch_rows = 20000;

  // For an embedded database whose writes land all over an index. It gains more from memory than the spool does.
  bool lends_to_database = false;

  std::size_t database_memory() const { return lends_to_database ? memory / 8 * 5 : 0; }
  std::size_t spool_memory() const { return memory / 4 * 3 - database_memory(); }
  std::size_t block_size() const { return std::clamp<std::size_t>(memory / 32 / threads, 64, 4 << 20); }
  std::size_t batch_memory() const { return memory / 32; }
};

inline Columns Statement::looked_up() const {
  Columns columns;
  for (const Lookup& lookup : lookups) columns.push_back(lookup.column);
  return columns;
}

inline Columns Statement::assigned() const {
  Columns columns;
  for (const Assignment& assignment : assignments) columns.push_back(assignment.column);
  return columns;
}

inline const Lookup* Statement::lookup_on(std::size_t column) const {
  for (const Lookup& lookup : lookups) {
    if (lookup.column == column) return &lookup;
  }
  return nullptr;
}

}  // namespace mload
