#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interp/script/past_load.hpp"
#include "runtime/record/cutter.hpp"
#include "runtime/record/record_reader.hpp"

namespace mload {

// An input of an earlier load. A UV row has only its record's number, so the record has to come from here.
class PastInput {
 public:
  // `other_places` are files that it may have been moved to.
  PastInput(PastImport past, std::vector<std::string> other_places);
  PastInput(const PastInput&) = delete;
  PastInput& operator=(const PastInput&) = delete;
  ~PastInput() = default;

  const PastImport& past() const { return past_; }

  // Of a file that has the very bytes that were loaded. Empty if there is none.
  const std::string& path();
  // Why there is none, and what to do about it.
  JobError loss() const;
  bool is_at(const std::string& path) const;
  // Needs that file. It is quickest with rising numbers, and lasts until the next call.
  std::string_view record(std::uint64_t number);

  // As text if it is, or else in hexadecimal.
  std::string record_text(std::string_view record);
  // Such as "amount='  8O.00'".
  std::string fields_text(std::string_view record, const std::vector<std::string>& names);

 private:
  std::string field_text(std::string_view record, std::size_t field) const;

  PastImport past_;
  std::vector<std::string> places_;
  std::optional<std::string> path_;
  std::optional<RecordReader> reader_;
  Block block_;
  Decoder decoder_;
  Cutter cutter_;
  Frame frame_;
};

}  // namespace mload
