#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/fingerprint.hpp"
#include "runtime/record/layout.hpp"
#include "runtime/record/source.hpp"

namespace mload {

// Consecutive records of an input, without their framing.
struct Block {
  std::vector<std::string_view> records;  // an empty line is an empty record
  std::uint64_t first_number = 1;
  bool last_is_unterminated = false;  // the input ends inside its last line

  std::vector<char> bytes;
  Arena joined{0};  // records that CONTINUEIF put together
};

// Divides an input into records. Input that does not follow its format throws JobError, naming the likely cause.
class RecordReader {
 public:
  RecordReader(std::string name, std::unique_ptr<Source> source, RecordFormat format, const Layout& layout,
               std::size_t block_size, std::uint64_t last_record);

  // False at the end of the input, or after the last record that is wanted, whatever follows it.
  bool next(Block& block);

  // Reads the rest without looking at it, so that the fingerprint is whole and a pipe's writer can finish.
  void drain();

  // The format with what the start of the input adds to it, such as UTF-16's byte order.
  const RecordFormat& format() const { return format_; }
  Envelope envelope() const;
  std::string fingerprint() const { return fingerprint_.text(); }
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  // Bytes of framing before the record, the record's, and those after it.
  struct Bounds {
    std::size_t before;
    std::size_t size;
    std::size_t after;
  };

  std::string_view read_more(std::vector<char>& bytes, std::size_t amount);
  void inspect_start();
  void skip_byte_order_mark();
  void choose_line_end();

  std::optional<Bounds> frame(std::string_view rest) const;
  std::optional<Bounds> frame_line(std::string_view rest) const;
  std::optional<Bounds> frame_counted(std::string_view rest) const;
  std::optional<Bounds> frame_unformatted(std::string_view rest) const;
  void add(Block& block, std::string_view record);
  void finish(Block& block, std::string_view rest);
  [[noreturn]] void fail(std::string_view problem) const;

  std::string name_;
  std::unique_ptr<Source> source_;
  RecordFormat format_;
  const Layout& layout_;
  std::size_t block_size_;
  std::uint64_t last_record_;
  Fingerprint fingerprint_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t records_ = 0;
  std::uint64_t unterminated_record_ = 0;
  bool source_ended_ = false;
  bool finished_ = false;
  bool looks_like_text_ = false;
  std::vector<char> unframed_;  // the start of a record that the last block cut off
  std::string line_end_;
  std::string carriage_return_;      // dropped before a line end
  std::string end_mark_;             // Ctrl-Z
  std::size_t last_binary_end_ = 0;  // a carriage return before this offset is data
  std::string marker_;               // of CONTINUEIF
  std::optional<std::string> continued_;
};

}  // namespace mload
