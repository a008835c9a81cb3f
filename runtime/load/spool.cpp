#include "runtime/load/spool.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "runtime/job_error.hpp"

namespace mload {
namespace {

constexpr std::size_t least_read_size = 16 << 10;
constexpr std::size_t most_read_size = 128 << 10;
constexpr std::size_t merge_write_size = 1 << 20;

// Reading takes a buffer for each run on disk, out of this much.
std::size_t buffer_memory(const SpoolSpace& space) { return space.budget() / 8; }

[[noreturn]] void fail(std::string_view action) {
  throw JobError(fmt::format("cannot {} the temporary file: {}", action, system_reason()),
                 "set TMPDIR to a directory with more room, or raise --memory");
}

FileDescriptor open_nameless_file() {
  std::error_code error;
  std::string path = (std::filesystem::temp_directory_path(error) / "mload-XXXXXX").string();
  errno = error.value();
  FileDescriptor file(error ? -1 : ::mkostemp(path.data(), O_CLOEXEC));
  if (!file.is_open()) fail("create");
  ::unlink(path.c_str());
  return file;
}

}  // namespace

void SpoolSpace::place(Run& run) {
  if (used_ + run.size <= budget_) {
    used_ += run.size;
    return;
  }
  run.file_offset = write({run.bytes.get(), run.size});
  run.bytes.reset();
}

std::uint64_t SpoolSpace::write(std::string_view bytes) {
  if (!file_.is_open()) file_ = open_nameless_file();
  const std::uint64_t offset = file_size_;
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
    if (count < 0) fail("write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
    file_size_ += static_cast<std::uint64_t>(count);
  }
  return offset;
}

void SpoolSpace::read(std::uint64_t offset, std::span<char> bytes) const {
  if (::pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes)) fail("read");
}

SpoolReader::SpoolReader(std::span<const Run> runs, const SpoolSpace& space)
    : space_(&space),
      read_size_(std::min(buffer_memory(space) / (runs.size() + 1), most_read_size)),
      cursors_(runs.size()) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Run& run = runs[i];
    if (run.bytes) {
      cursors_[i].unread = {run.bytes.get(), run.size};
    } else {
      cursors_[i].file_offset = run.file_offset;
      cursors_[i].file_end = run.file_offset + run.size;
    }
    if (Head head{0, &cursors_[i]}; advance(head)) heap_.push_back(head);
  }
  for (std::size_t i = heap_.size() / 2; i-- > 0;) sift_down(i);
}

const Entry* SpoolReader::next() {
  if (std::exchange(started_, true) && !heap_.empty()) {
    if (!advance(heap_.front())) {
      heap_.front() = heap_.back();
      heap_.pop_back();
    }
    if (!heap_.empty()) sift_down(0);
  }
  return heap_.empty() ? nullptr : &heap_.front().cursor->entry;
}

bool SpoolReader::precedes(const Head& left, const Head& right) {
  if (left.prefix != right.prefix) return left.prefix < right.prefix;
  const int order = left.cursor->entry.key.compare(right.cursor->entry.key);
  return order != 0 ? order < 0 : left.cursor < right.cursor;
}

// std::pop_heap and push_heap would walk the whole height even for input that is already in order.
void SpoolReader::sift_down(std::size_t at) {
  const Head moving = heap_[at];
  for (std::size_t child = 2 * at + 1; child < heap_.size(); child = 2 * at + 1) {
    child += static_cast<std::size_t>(child + 1 < heap_.size() && precedes(heap_[child + 1], heap_[child]));
    if (!precedes(heap_[child], moving)) break;
    heap_[std::exchange(at, child)] = heap_[child];
  }
  heap_[at] = moving;
}

bool SpoolReader::advance(Head& head) {
  Cursor& cursor = *head.cursor;
  if (cursor.unread.empty() && cursor.file_offset == cursor.file_end) return false;
  if (cursor.unread.size() < Entry::header_size) refill(cursor, Entry::header_size);
  const std::size_t size = Entry::at(cursor.unread.data()).bytes().size();
  if (cursor.unread.size() < size) refill(cursor, size);
  cursor.entry = Entry::at(cursor.unread.data());
  cursor.unread.remove_prefix(size);
  // Too many runs are read in turn for the processor to foresee.
  __builtin_prefetch(cursor.unread.data() + 64);
  __builtin_prefetch(cursor.unread.data() + 128);
  head.prefix = key_prefix(cursor.entry.key);
  return true;
}

void SpoolReader::refill(Cursor& cursor, std::size_t wanted) const {
  cursor.file_offset -= cursor.unread.size();
  cursor.buffer.resize(std::min<std::uint64_t>(std::max(wanted, read_size_), cursor.file_end - cursor.file_offset));
  space_->read(cursor.file_offset, cursor.buffer);
  cursor.file_offset += cursor.buffer.size();
  cursor.unread = {cursor.buffer.data(), cursor.buffer.size()};
}

void Spool::add(Run run) {
  if (run.size == 0) return;
  arrives_sorted_ = arrives_sorted_ && last_key_ <= Entry::at(run.bytes.get()).key;
  last_key_ = Entry::at(&run.bytes[run.last_entry]).key;
  size_ += run.size;
  space_->place(run);
  runs_.push_back(std::move(run));
}

SpoolReader Spool::pass_first_run(Spool& to) {
  const Run& run = to.runs_.emplace_back(std::move(runs_.front()));
  runs_.erase(runs_.begin());
  size_ -= run.size;
  to.size_ += run.size;
  return {{&run, 1}, *space_};
}

void Spool::clear() {
  for (const Run& run : runs_) space_->release(run);
  runs_.clear();
  size_ = 0;
}

SpoolReader Spool::read() {
  const std::size_t most_runs = std::max<std::size_t>(buffer_memory(*space_) / least_read_size, 16);
  while (runs_.size() > most_runs) {
    std::vector<Run> merged;
    for (std::size_t first = 0; first < runs_.size(); first += most_runs) {
      merged.push_back(merge(std::span(runs_).subspan(first, std::min(most_runs, runs_.size() - first))));
    }
    for (const Run& run : std::exchange(runs_, std::move(merged))) space_->release(run);
  }
  return {runs_, *space_};
}

Run Spool::merge(std::span<const Run> runs) {
  Run merged{.file_offset = space_->write({})};
  SpoolReader reader(runs, *space_);
  std::string pending;
  while (const Entry* entry = reader.next()) {
    pending += entry->bytes();
    merged.size += entry->bytes().size();
    if (pending.size() < merge_write_size) continue;
    space_->write(pending);
    pending.clear();
  }
  space_->write(pending);
  return merged;
}

void Sorter::add(std::string_view key, std::span<const Value> values) {
  builder_.add(key, values);
  if (builder_.size() > space_.budget() / 4) spool_.add(builder_.finish());
}

Spool& Sorter::finish() {
  spool_.add(builder_.finish());
  return spool_;
}

}  // namespace mload
