#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/file_descriptor.hpp"
#include "runtime/load/run.hpp"

namespace mload {

// The memory that spools share, and the file that takes the rest. The file is private, and has no name.
class SpoolSpace {
 public:
  explicit SpoolSpace(std::size_t budget) : budget_(budget) {}

  std::size_t budget() const { return budget_; }
  // Leaves the run in memory if there is room, and otherwise moves it to the file.
  void place(Run& run);
  void release(const Run& run) { used_ -= run.bytes ? run.size : 0; }

  // Returns the offset of what it wrote.
  std::uint64_t write(std::string_view bytes);
  void read(std::uint64_t offset, std::span<char> bytes) const;

 private:
  std::size_t budget_;
  std::size_t used_ = 0;
  FileDescriptor file_;
  std::uint64_t file_size_ = 0;
};

// Merges sorted runs. Among equal keys, earlier runs come first.
class SpoolReader {
 public:
  SpoolReader(std::span<const Run> runs, const SpoolSpace& space);

  // Null at the end. An entry lasts until the next call.
  const Entry* next();

 private:
  struct Cursor {
    Entry entry;
    std::string_view unread;
    std::uint64_t file_offset = 0;
    std::uint64_t file_end = 0;
    std::vector<char> buffer;
  };

  struct Head {
    UInt128 prefix;
    Cursor* cursor;
  };

  static bool precedes(const Head& left, const Head& right);
  bool advance(Head& head);
  void refill(Cursor& cursor, std::size_t wanted) const;
  void sift_down(std::size_t at);

  const SpoolSpace* space_;
  std::size_t read_size_;
  std::vector<Cursor> cursors_;
  std::vector<Head> heap_;
  bool started_ = false;
};

// A stable external sort.
class Spool {
 public:
  explicit Spool(SpoolSpace& space) : space_(&space) {}

  void add(Run run);
  // The spool must outlive the reader, and not change meanwhile.
  SpoolReader read();
  std::uint64_t size() const { return size_; }

  // Whether there are several runs, and so far each has begun where the one before it ended.
  bool arrives_sorted() const { return arrives_sorted_ && runs_.size() > 1; }
  // Moves the first run to the end of another spool in the same space, and reads just that run.
  SpoolReader pass_first_run(Spool& to);
  void clear();

 private:
  Run merge(std::span<const Run> runs);

  SpoolSpace* space_;
  std::vector<Run> runs_;
  std::uint64_t size_ = 0;
  bool arrives_sorted_ = true;
  std::string last_key_;
};

// A spool with its own space, filled one entry at a time.
class Sorter {
 public:
  explicit Sorter(std::size_t memory) : space_(memory) {}
  Sorter(const Sorter&) = delete;
  Sorter& operator=(const Sorter&) = delete;
  ~Sorter() = default;

  void add(std::string_view key, std::span<const Value> values);
  Spool& finish();
  SpoolReader read() { return finish().read(); }

 private:
  SpoolSpace space_;
  Spool spool_{space_};
  RunBuilder builder_;
};

}  // namespace mload
