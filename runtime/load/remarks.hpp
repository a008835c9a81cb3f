#pragma once

#include <vector>

#include "runtime/load/plan.hpp"

// What is worth telling of a record's values, though it makes no error row.
namespace mload {

// A field whose text a parameter reads as a number, so that blanks become 0.
struct NumberFromText {
  std::size_t parameter;
  std::size_t field;
};

std::vector<NumberFromText> numbers_from_text(const Statement& statement);

// What else is wrong with the frame's record, once a column is blamed, so that one round of mending is enough.
std::vector<Problem> further_faults(const Statement& statement, std::size_t blamed, Frame& frame);

}  // namespace mload
