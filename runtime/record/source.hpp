#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace mload {

// The path that stands for standard input.
inline constexpr std::string_view standard_input = "*";

// A stream of bytes that is read once and never sought in, so that pipes work. Failures throw JobError.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  // Reads some bytes; none only at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;

  // Fills the buffer, unless the end comes first.
  std::size_t fill(std::span<char> buffer);
};

bool is_compressed(const std::string& path);

// A file, a pipe or standard input. Names that end in .gz or .zst are decompressed.
std::unique_ptr<Source> open_source(const std::string& path);

// The whole of a small file, refused if it has more than `limit` bytes.
std::string read_whole(const std::string& path, std::size_t limit);

// Of all that is left to read.
std::string fingerprint_of(Source& source);

}  // namespace mload
