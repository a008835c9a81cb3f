#include "interp/cli/past_input.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "runtime/value/canonical.hpp"

namespace mload {
namespace {

// A longer value is shown without its trailing blanks.
constexpr std::size_t widest_padded_value = 24;

std::string in_hexadecimal(std::string_view bytes) {
  return "hex " + to_canonical(Value::text(bytes), Type::of(Kind::varbyte));
}

bool has_fingerprint(const std::string& path, const std::string& fingerprint) try {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) && fingerprint_of(*open_source(path)) == fingerprint;
} catch (const JobError&) {
  return false;
}

}  // namespace

PastInput::PastInput(PastImport past, std::vector<std::string> other_places)
    : past_(std::move(past)),
      places_(std::move(other_places)),
      decoder_(past_.import.format.charset),
      cutter_(past_.import.layout, past_.import.format) {
  places_.push_back(past_.import.path);
}

const std::string& PastInput::path() {
  if (path_) return *path_;
  const auto found = std::ranges::find_if(places_, [this](const std::string& place) {
    return !past_.import.layout.fields.empty() && has_fingerprint(place, past_.fingerprint);
  });
  return path_.emplace(found == places_.end() ? "" : *found);
}

JobError PastInput::loss() const {
  const Import& import = past_.import;
  if (import.layout.fields.empty()) return JobError("the history does not say which input the UV rows came from");
  if (places_.size() > 1)
    return JobError(fmt::format("no file of --input has the bytes that were loaded from '{}'", import.name));
  return JobError(import.path.empty()
                      ? "the UV rows' records came from a pipe"
                      : fmt::format("the UV rows' records were in '{}', which is gone or has changed", import.name),
                  "--input FILE names a copy, which may be compressed");
}

bool PastInput::is_at(const std::string& path) const {
  const auto is_same = [&path](const std::string& other) {
    std::error_code missing;
    return std::filesystem::is_regular_file(other, missing) && std::filesystem::equivalent(path, other, missing);
  };
  return std::ranges::any_of(places_, is_same) || (past_.import.layout.fields.empty() && is_same(past_.import.name));
}

std::string_view PastInput::record(std::uint64_t number) {
  const Import& import = past_.import;
  if (!reader_ || number < block_.first_number) {
    reader_.emplace(path(), open_source(path()), import.format, import.layout, Resources{}.block_size(),
                    import.last_record);
    block_.records.clear();
  }
  while (number - block_.first_number >= block_.records.size()) {
    if (!reader_->next(block_)) throw JobError(fmt::format("'{}' has no record {}", path(), number));
  }
  return block_.records[number - block_.first_number];
}

std::string PastInput::record_text(std::string_view record) {
  frame_.arena.reset();
  const Value text = decoder_.decode(record, frame_.arena);
  const bool is_readable =
      text.is_present() && (past_.import.format.has_lines() || printable(text.text()) == text.text());
  return is_readable ? std::string(text.text()) : in_hexadecimal(record);
}

std::string PastInput::fields_text(std::string_view record, const std::vector<std::string>& names) {
  frame_.arena.reset();
  if (names.empty() || cutter_.cut(record, false, frame_) != Flaw::none) return {};
  const std::vector<Field>& fields = past_.import.layout.fields;
  std::vector<std::string> parts;
  for (const std::string& name : names) {
    const auto field = static_cast<std::size_t>(std::ranges::find(fields, name, &Field::name) - fields.begin());
    const std::string text = field < fields.size() ? field_text(record, field) : "";
    if (!text.empty()) parts.push_back(fmt::format("{}={}", name, text));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string PastInput::field_text(std::string_view record, std::size_t field) const {
  const Value& value = cutter_.values()[field];
  if (value.is_null()) return "NULL";
  if (value.is_fault()) {
    const auto [begin, end] = cutter_.range(field);
    const bool has_place = !past_.import.format.delimited && begin < record.size();
    return has_place ? in_hexadecimal(record.substr(begin, end - begin)) : "";
  }
  const Type& type = past_.import.layout.fields[field].type;
  if (!type.is_text()) return to_canonical(value, type);
  return fmt::format("'{}'", value.text().size() > widest_padded_value ? trim_right(value.text()) : value.text());
}

}  // namespace mload
