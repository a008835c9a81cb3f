#include "runtime/record/record_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/job_error.hpp"
#include "runtime/record/binary_field.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t first_read_size = 64 << 10;
constexpr std::uint64_t cached_block_size = 1 << 20;
constexpr std::size_t records_in_block = 32 << 10;

std::size_t find_aligned(std::string_view bytes, std::string_view sought) {
  if (sought.size() == 1) return bytes.find(sought.front());
  std::size_t at = bytes.find(sought);
  while (at != std::string_view::npos && at % sought.size() != 0) at = bytes.find(sought, at + 1);
  return at;
}

bool is_text_byte(char byte) {
  return static_cast<unsigned char>(byte) >= ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

std::size_t last_binary_end(const Layout& layout, const RecordFormat& format) {
  if (format.delimited) return 0;
  std::size_t end = indicator_size(layout);
  const auto offsets = fixed_offsets(layout, format);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const Field& field = layout.fields[i];
    const std::optional<std::size_t>& offset = offsets[i];
    if (!offset || field.type.is_text()) continue;
    end = std::max(end, indicator_size(layout) + *offset + extent_of(field, format).size);
  }
  return end;
}

}  // namespace

RecordReader::RecordReader(std::string name, std::unique_ptr<Source> source, RecordFormat format, const Layout& layout,
                           std::size_t block_size, std::uint64_t last_record)
    : name_(std::move(name)),
      source_(std::move(source)),
      format_(std::move(format)),
      layout_(layout),
      block_size_(block_size),
      last_record_(last_record) {
  read_more(unframed_, std::clamp<std::size_t>(block_size, 64, first_read_size));
  inspect_start();
  if (const auto& rule = layout.continue_if) {
    marker_ = rule->is_bytes ? rule->marker : format_.charset.encode(rule->marker);
    const std::string filler =
        format_.charset.encode(std::string(marker_.size(), rule->marker.starts_with(' ') ? '-' : ' '));
    format_.envelope.continuation_position = rule->position;
    format_.envelope.last_part_marker = filler.substr(0, marker_.size());
  }
  if (format_.framing == Framing::unformat || (format_.framing == Framing::fixed && format_.record_length == 0)) {
    const std::optional<std::size_t> length = fixed_length(layout, format_);
    format_.framing = length ? Framing::fixed : Framing::unformat;
    format_.record_length = length ? std::max<std::size_t>(*length + marker_.size(), 1) : 0;
  }
}

std::string_view RecordReader::read_more(std::vector<char>& bytes, std::size_t amount) {
  if (!source_ended_) {
    const std::size_t before = bytes.size();
    bytes.resize(before + amount);
    const std::size_t count = source_->fill(std::span(bytes).subspan(before));
    bytes.resize(before + count);
    fingerprint_.add({bytes.data() + before, count});
    bytes_read_ += count;
    source_ended_ = count < amount;
  }
  return {bytes.data(), bytes.size()};
}

void RecordReader::inspect_start() {
  const std::string_view start(unframed_.data(), unframed_.size());
  looks_like_text_ = std::ranges::all_of(start, is_text_byte);
  const bool all_text =
      std::ranges::all_of(layout_.fields, [](const Field& field) { return field.type.kind == Kind::character; });
  if (format_.has_lines() || (format_.framing == Framing::unformat && all_text && !layout_.indicators)) {
    skip_byte_order_mark();
    end_mark_ = format_.charset.extends_ascii() ? "\x1A" : "";
  }
  if (!format_.has_lines()) return;
  choose_line_end();
  const std::string_view lines(unframed_.data(), unframed_.size());
  if (const std::optional<Bounds> first = frame_line(lines))
    format_.envelope.line_end = lines.substr(first->size, first->after);
}

void RecordReader::skip_byte_order_mark() {
  const std::string_view start(unframed_.data(), unframed_.size());
  Charset& charset = format_.charset;
  const bool is_utf16 = charset.family == Charset::Family::utf16;
  std::ptrdiff_t mark = 0;
  if (start.starts_with("\x1F\x8B\x08") || start.starts_with("\x28\xB5\x2F\xFD")) {
    throw JobError(fmt::format("'{}' is compressed", name_),
                   "end its name with .gz or .zst, and it will be decompressed");
  }
  if (start.starts_with("\xEF\xBB\xBF") && !charset.ebcdic) {
    if (charset.family != Charset::Family::utf8) {
      throw JobError(fmt::format("'{}' begins with UTF-8's byte order mark, but is read as {}", name_, charset.name),
                     "run with -c UTF8");
    }
    mark = 3;
  } else if ((start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) && !charset.ebcdic) {
    if (!is_utf16)
      throw JobError(fmt::format("'{}' is in UTF-16, but is read as {}", name_, charset.name), "run with -c UTF16");
    charset.iconv_name = start.starts_with('\xFF') ? "UTF-16LE" : "UTF-16BE";
    mark = 2;
  } else if (charset.is_default && start.size() >= 8 && last_binary_end(layout_, format_) == 0) {
    const auto zeros_from = [start](std::size_t at) {
      return start[at] == 0 && start[at + 2] == 0 && start[at + 4] == 0 && start[at + 6] == 0;
    };
    if (zeros_from(0) != zeros_from(1)) {
      throw JobError(fmt::format("'{}' seems to be in UTF-16", name_),
                     zeros_from(0) ? "run with -c UTF16BE" : "run with -c UTF16");
    }
  }
  format_.envelope.byte_order_mark.assign(unframed_.begin(), unframed_.begin() + mark);
  unframed_.erase(unframed_.begin(), unframed_.begin() + mark);
}

// LF, unless the input has none but does have the other line end of its kind: CR, or NL in EBCDIC.
void RecordReader::choose_line_end() {
  const Charset& charset = format_.charset;
  line_end_ = charset.encode("\n");
  carriage_return_ = charset.encode("\r");
  last_binary_end_ = last_binary_end(layout_, format_);
  const std::string other = charset.ebcdic ? "\x15" : carriage_return_;
  for (std::string_view start(unframed_.data(), unframed_.size());
       find_aligned(start, line_end_) == std::string_view::npos;) {
    if (source_ended_ || start.size() > max_record_size) {
      if (find_aligned(start, other) != std::string_view::npos && last_binary_end_ == 0) line_end_ = other;
      return;
    }
    start = read_more(unframed_, start.size() + 1);
  }
}

bool RecordReader::next(Block& block) {
  block.records.clear();
  block.joined.reset();
  block.first_number = records_ + 1;
  block.last_is_unterminated = false;
  while (block.records.empty() && !finished_) {
    block.bytes.assign(unframed_.begin(), unframed_.end());
    // Short records make for short blocks, since each costs more memory later than its bytes.
    const std::uint64_t for_enough_records =
        records_ == 0 ? unframed_.size() + 1 : (bytes_read_ / records_ + 1) * records_in_block;
    // Small blocks stay in the processor's cache, but too many of them are slow to merge.
    const std::uint64_t for_few_blocks = std::max(cached_block_size, bytes_read_ / 256);
    std::string_view rest =
        read_more(block.bytes, std::min<std::size_t>({block_size_, for_enough_records, for_few_blocks}));
    while (const std::optional<Bounds> found = records_ < last_record_ ? frame(rest) : std::nullopt) {
      add(block, rest.substr(found->before, found->size));
      rest.remove_prefix(found->before + found->size + found->after);
    }
    finished_ = records_ == last_record_;
    if (finished_ && !rest.empty()) break;
    if (rest.size() > max_record_size) fail(fmt::format("is longer than the limit of {} MiB", max_record_size >> 20));
    unframed_.assign(rest.begin(), rest.end());
    if (source_ended_) finish(block, rest);
  }
  return !block.records.empty();
}

Envelope RecordReader::envelope() const {
  Envelope envelope = format_.envelope;
  envelope.unterminated_record = unterminated_record_;
  return envelope;
}

void RecordReader::drain() {
  while (!source_ended_) {
    unframed_.clear();
    read_more(unframed_, block_size_);
  }
  finished_ = true;
}

std::optional<RecordReader::Bounds> RecordReader::frame(std::string_view rest) const {
  switch (format_.framing) {
    case Framing::text:
    case Framing::vartext: return frame_line(rest);
    case Framing::unformat: return frame_unformatted(rest);
    case Framing::fixed:
      return rest.size() < format_.record_length ? std::nullopt : std::optional(Bounds{0, format_.record_length, 0});
    default: return frame_counted(rest);
  }
}

std::optional<RecordReader::Bounds> RecordReader::frame_line(std::string_view rest) const {
  const std::size_t end = find_aligned(rest, line_end_);
  if (end == std::string_view::npos) return std::nullopt;
  std::size_t size = end;
  while (size > last_binary_end_ && rest.substr(0, size).ends_with(carriage_return_)) size -= carriage_return_.size();
  return Bounds{0, size, end - size + line_end_.size()};
}

std::optional<RecordReader::Bounds> RecordReader::frame_counted(std::string_view rest) const {
  const bool described = format_.framing == Framing::variable;
  Bounds found{described ? 4U : 2U, 0, format_.framing == Framing::fastload ? 1U : 0U};
  if (rest.size() < found.before) return std::nullopt;
  found.size = read_unsigned(rest.substr(0, 2), described || format_.mainframe);
  if (described) {
    if (found.size < 4 || rest.substr(2, 2) != "\0\0"sv) fail("does not begin with a record descriptor word");
    found.size -= 4;
  }
  const std::size_t whole = found.before + found.size + found.after;
  if (rest.size() < whole) return std::nullopt;
  if (found.after > 0 && rest[whole - 1] != '\n' && rest[whole - 1] != '\r') fail("does not end where its length says");
  return found;
}

std::optional<RecordReader::Bounds> RecordReader::frame_unformatted(std::string_view rest) const {
  const std::size_t first = indicator_size(layout_);
  std::size_t next = first;
  std::size_t size = first;
  for (const Field& field : layout_.fields) {
    if (field.start) next = first + *field.start;
    const Extent extent = extent_of(field, format_);
    if (rest.size() < next + extent.prefix) return std::nullopt;
    const std::size_t taken =
        extent.prefix == 0 ? extent.size : read_unsigned(rest.substr(next, extent.prefix), format_.mainframe);
    // With no framing, one bad length would shift every later record.
    if (taken > extent.size)
      fail(fmt::format("gives field {} a length of {}, above its {}", field.name, taken, extent.size));
    next += extent.prefix + taken;
    size = std::max(size, next);
  }
  return rest.size() < size ? std::nullopt : std::optional(Bounds{0, size, 0});
}

void RecordReader::add(Block& block, std::string_view record) {
  if (layout_.continue_if && !record.empty()) {
    const std::size_t at = std::min(layout_.continue_if->position, record.size());
    if (!continued_) continued_.emplace();
    continued_->append(record.substr(0, at)).append(record.substr(std::min(at + marker_.size(), record.size())));
    if (continued_->size() > max_record_size)
      fail(fmt::format("is longer than the limit of {} MiB", max_record_size >> 20));
    if (record.substr(at).starts_with(marker_)) return;
    record = block.joined.copy(*continued_);
    continued_.reset();
  } else if (continued_) {
    return;
  }
  block.records.push_back(record);
  ++records_;
}

void RecordReader::finish(Block& block, std::string_view rest) {
  finished_ = true;
  if (!end_mark_.empty()) rest = strip(rest, end_mark_, false, true);
  if (format_.has_lines()) {
    if (rest.size() > last_binary_end_) rest = strip(rest, carriage_return_, false, true);
    // Some editors put a line end after the Ctrl-Z.
    if (rest.empty() && !end_mark_.empty() && !block.records.empty() && block.records.back() == end_mark_)
      block.records.back() = {};
    if (!rest.empty()) add(block, rest);
    block.last_is_unterminated = !rest.empty();
    if (!rest.empty()) unterminated_record_ = records_;
  } else if (!rest.empty()) {
    // A text file read as UNFORMAT may lack the line end that its last filler stands for.
    const Field& last = layout_.fields.back();
    const bool lacks_line_end = format_.framing == Framing::fixed && looks_like_text_ && !last.used &&
                                last.type.length <= 2 &&
                                rest.size() + extent_of(last, format_).size == format_.record_length;
    if (!lacks_line_end) fail("is cut off by the end of the file");
    add(block, rest);
  }
  if (continued_) fail("is marked as continued, but the file ends");
}

void RecordReader::fail(std::string_view problem) const {
  const bool counted = format_.framing == Framing::fastload || format_.framing == Framing::binary;
  std::string help;
  if (looks_like_text_ && counted) {
    help = "the file looks like text, but is read as binary records; give the IMPORT FORMAT TEXT or FORMAT VARTEXT";
  } else if (looks_like_text_ && !format_.has_lines()) {
    help = "the file looks like text: FORMAT TEXT reads lines, while FORMAT UNFORMAT needs a FILLER for each line end";
  } else if (format_.framing == Framing::fixed) {
    help = fmt::format("records are read as {} bytes each; check the layout", format_.record_length);
  } else {
    help = "check the IMPORT's FORMAT, and that the file is whole";
  }
  throw JobError(fmt::format("record {} of '{}' {}", records_ + 1, name_, problem), help);
}

}  // namespace mload
