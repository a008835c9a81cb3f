#pragma once

#include <string>
#include <string_view>

#include "interp/listing/output.hpp"
#include "interp/script/past_load.hpp"

namespace mload {

// A file of rejected records, framed as their inputs were, so that the same job reads it.
class RecordFile {
 public:
  // A file that is still to be read, as in a second round of mending, is replaced only by finish().
  RecordFile(const std::string& path, bool is_being_read);

  void add(const PastImport& source, std::uint64_t number, std::string_view record);
  void finish() const;

 private:
  void start(const PastImport& source) const;

  std::string path_;
  std::string written_path_;
  Channel file_;
  bool is_empty_ = true;
  std::string withheld_line_end_;
};

}  // namespace mload
