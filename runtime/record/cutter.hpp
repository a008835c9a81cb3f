#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/job_error.hpp"
#include "runtime/record/charset.hpp"
#include "runtime/record/layout.hpp"
#include "runtime/record/splitter.hpp"
#include "runtime/value/expression.hpp"
#include "runtime/value/text.hpp"

namespace mload {

// Cuts records into the values of a layout's used fields, with NULLIF, DROP and concatenations applied.
// A field that cannot be read is a fault, which matters only to what uses it. Each thread has its own Cutter.
class Cutter {
 public:
  Cutter(const Layout& layout, const RecordFormat& format);

  // Sets frame.inputs to the fields' values. `unterminated` says that the input ends inside this line.
  Flaw cut(std::string_view record, bool unterminated, Frame& frame);

  // A line that holds no record: it is empty, or has only blanks where delimiters are needed.
  bool is_empty_line(std::string_view record) const {
    if (record.empty()) return format_.has_lines();
    return record.front() == ' ' && format_.framing == Framing::vartext && stored_.size() > 1 && trim(record).empty() &&
           !trim(format_.delimiting.delimiter).empty();
  }

  // About the last record cut.
  std::span<const Value> values() const { return values_; }
  bool has_faults() const { return has_faults_; }
  bool was_padded() const { return was_padded_; }
  bool had_surplus() const { return had_surplus_; }
  // Whether some of the field lies beyond the end of a padded line.
  bool is_padded(std::size_t field) const { return was_padded_ && places_[field].end > record_size_; }
  // The field's bytes, counted from 0. Not for delimited records.
  std::pair<std::size_t, std::size_t> range(std::size_t field) const {
    return {places_[field].begin, places_[field].end};
  }

  struct Explanation {
    std::string problem;  // completes "record 7 ..."
    std::string help;
  };
  Explanation explain(Flaw flaw, std::string_view record) const;
  JobError error(Flaw flaw, std::string_view record, std::uint64_t number, const std::string& input) const;

 private:
  struct Place {
    Extent extent;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t indicator_bit = 0;
  };

  Flaw cut_delimited(std::string_view record, Arena& arena);
  bool fits_as_utf8(std::string_view record, std::size_t length) const;
  bool has_unexpected_quotes(std::string_view line) const;
  Flaw cut_by_position(std::string_view record, bool unterminated, Arena& arena);
  void cut_by_characters(std::string_view record, bool unterminated, Arena& arena);
  std::size_t locate(std::string_view record);
  Value decode(std::size_t field, std::string_view bytes, Arena& arena);
  Value decode_short(std::size_t field, std::string_view record, bool may_pad, Arena& arena);
  void derive(Frame& frame);
  void set(std::size_t field, const Value& value);

  const Layout& layout_;
  const RecordFormat& format_;
  Decoder decoder_;
  Charset graphic_charset_;
  std::optional<Decoder> graphic_decoder_;
  std::optional<std::size_t> fixed_length_;
  std::vector<std::size_t> stored_;   // fields that take room in the record
  std::vector<std::size_t> wanted_;   // those of them that are used
  std::vector<std::size_t> derived_;  // used fields with NULLIF, DROP or a concatenation
  std::vector<Place> places_;
  std::vector<std::string_view> items_;
  std::vector<Value> values_;
  std::vector<Value> nulled_;
  std::string blank_;
  std::size_t record_size_ = 0;
  std::size_t flawed_item_ = 0;
  bool has_faults_ = false;
  bool was_padded_ = false;
  bool had_surplus_ = false;
};

}  // namespace mload
