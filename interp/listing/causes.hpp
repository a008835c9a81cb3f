#pragma once

#include <string>
#include <vector>

#include "runtime/load/outcome.hpp"
#include "runtime/load/plan.hpp"

// Why rows were rejected, in words. None of it shows a record's contents.
namespace mload {

// With the column, if one is to blame.
std::string cause_of(const LoadPlan& plan, const Tally::Kind& kind, const Tally::Entry& entry);

// Error tables have only a code, which several faults may share. These are kept in the history to say more.
struct Cause {
  bool is_early = false;  // of ET rows
  Origin origin;
  int code = 0;
  std::string column;  // as the error table has it
  std::vector<std::uint64_t> first_records;
  std::string text;
  std::string label;                // of the statement, if its IMPORT has others, which may have applied the record
  std::string columns;              // all that are to blame, such as those of a key
  std::vector<std::string> fields;  // of the layout, that they are made of
  bool may_be_partial = false;      // the statement may have changed other rows for the record
  std::uint64_t rows = 0;           // unknown in the histories of earlier releases
  bool is_further = false;          // no row has it: its records went to ET for another
};

std::vector<Cause> causes_for(const LoadPlan& plan, const Outcome& outcome, std::size_t target,
                              std::size_t most_records);

// What both kinds of error table say of a row.
struct ErrorRow {
  bool is_early;
  Origin origin;
  std::uint64_t record;
  int code;
  std::string_view column;
};

// Null if none of them can be the row's, and `is_sure` false if several can.
struct FoundCause {
  const Cause* cause = nullptr;
  bool is_sure = false;
};
FoundCause find_cause(const ErrorRow& row, const std::vector<Cause>& causes);

// What else is wrong with the record of an ET row.
std::vector<const Cause*> further_causes(const ErrorRow& row, const std::vector<Cause>& causes);

}  // namespace mload
