#include "interp/cli/record_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "interp/listing/task_messages.hpp"

namespace mload {

RecordFile::RecordFile(const std::string& path, bool is_being_read)
    : path_(is_being_read ? std::filesystem::canonical(path).string() : path),
      written_path_(is_being_read ? fmt::format("{}.{}.part", path_, ::getpid()) : path),
      file_(written_path_, "", return_code::fatal) {
  if (is_being_read) std::filesystem::permissions(written_path_, std::filesystem::status(path_).permissions());
}

// Loaded by the same job, the file must not lose its first records to FROM.
void RecordFile::start(const PastImport& source) const {
  const RecordFormat& format = source.import.format;
  file_.write(format.envelope.byte_order_mark);
  if (source.skipped == 0) return;
  const bool can_stand_in = format.has_lines() && format.envelope.last_part_marker.empty();
  for (std::uint64_t i = 0; can_stand_in && i < source.skipped; ++i) file_.write(framed("", format));
  Channel::standard_error().line(fmt::format(
      "mload: the job skips {} with FROM, {}", counted(source.skipped, "record"),
      can_stand_in ? "so the file starts with as many empty lines" : "which the file lacks: load it without FROM"));
}

void RecordFile::add(const PastImport& source, std::uint64_t number, std::string_view record) {
  if (std::exchange(is_empty_, false)) start(source);
  const RecordFormat& format = source.import.format;
  // A line that was cut off stays so, unless another import's records follow it.
  file_.write(std::exchange(withheld_line_end_, {}));
  std::string written = framed(std::string(record), format);
  if (number == format.envelope.unterminated_record) {
    const std::size_t size = record.size() + format.envelope.last_part_marker.size();
    withheld_line_end_ = written.substr(size);
    written.resize(size);
  }
  file_.write(written);
}

void RecordFile::finish() const {
  if (written_path_ != path_) std::filesystem::rename(written_path_, path_);
}

}  // namespace mload
