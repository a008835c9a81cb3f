#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "runtime/load/outcome.hpp"
#include "runtime/load/plan.hpp"
#include "runtime/load/remarks.hpp"
#include "runtime/load/run.hpp"
#include "runtime/load/strategy.hpp"
#include "runtime/record/cutter.hpp"
#include "runtime/record/record_reader.hpp"

namespace mload {

struct FlawedRecord {
  std::uint64_t number;
  std::string problem;  // given for the first few only
  std::string bytes;    // only if the import keeps them
};

// What one block of records comes to.
struct Converted {
  struct Error {
    Tally::Kind kind;
    std::uint64_t record;
    std::uint64_t sent;  // records of the block that an APPLY had selected by then
  };

  std::vector<Run> changes;  // for each stream
  Run error_rows;            // the statement's number, the record's, the column, the fault and the record
  std::vector<Error> errors;
  std::vector<FlawedRecord> flawed;
  Tally remarks;  // that make no error row
  ImportCounts counts;
  std::uint64_t sent = 0;
  bool has_header = false;     // the first record spells the names of its fields
  std::exception_ptr failure;  // what stopped the work, after all of the above
};

// A field that could not be read is an acquisition error, whatever the statement would have done with it.
Problem check_fields(const Statement& statement, const Cutter& cutter);

// Whether most values of the record that was cut last are the names of fields or columns, as in a header.
bool spells_field_names(const Cutter& cutter, const Import& import, const LoadPlan& plan);

// Turns records into changes and ET rows. Each worker thread has one.
class Converter {
 public:
  Converter(const LoadPlan& plan, const std::vector<Stream>& streams, const Import& import, const RecordFormat& format);

  Converted convert(const Block& block);

 private:
  void convert_record(bool unterminated);
  Problem find_shortfall();
  void reject_flawed(Flaw flaw);
  void convert_statement(std::size_t number);
  Problem convert_parameters(std::size_t number);
  void count_blank_numbers(std::size_t number, Row parameters);
  void count_cut(std::size_t statement, std::size_t column);

  void reject(std::size_t statement, Problem problem);

  const LoadPlan& plan_;
  const std::vector<Stream>& streams_;
  const Import& import_;
  const RecordFormat& format_;
  std::vector<std::size_t> stream_of_;  // for each statement
  std::vector<std::vector<NumberFromText>> numbers_of_;
  Cutter cutter_;
  Frame frame_;
  std::vector<RunBuilder> builders_;
  RunBuilder error_builder_;
  std::vector<Value> values_;
  std::string key_;
  std::vector<std::pair<std::size_t, std::size_t>> cut_columns_;  // of this record: targets and columns
  std::vector<std::size_t> blank_fields_;

  Converted result_;
  std::string_view record_;
  Problem shortfall_;  // of that record
  std::uint64_t record_number_ = 0;
};

}  // namespace mload
