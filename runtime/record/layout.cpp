#include "runtime/record/layout.hpp"

#include <algorithm>

namespace mload {
namespace {

std::size_t decimal_size(int precision, bool packed) {
  if (packed) return static_cast<std::size_t>(precision) / 2 + 1;
  return precision <= 2 ? 1 : precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
}

Extent period_extent(const Type& type) {
  const std::size_t zone = type.zoned ? 2 : 0;
  if (type.element == Kind::date) return {0, 8};
  return type.element == Kind::time ? Extent{0, 2 * (6 + zone)} : Extent{2, 2 * (10 + zone)};
}

}  // namespace

Type Field::value_type() const {
  Type seen = type;
  if (!drop_leading.empty() || !drop_trailing.empty()) seen.kind = Kind::varchar;
  return seen;
}

std::string framed(std::string record, const RecordFormat& format) {
  const Envelope& envelope = format.envelope;
  record.insert(std::min(envelope.continuation_position, record.size()), envelope.last_part_marker);
  const bool described = format.framing == Framing::variable;
  const std::size_t size = record.size() + (described ? 4 : 0);
  std::string bytes{static_cast<char>(size), static_cast<char>(size >> 8U)};
  if (described || format.mainframe) std::swap(bytes[0], bytes[1]);
  switch (format.framing) {
    case Framing::fastload: return bytes.append(record).append("\n");
    case Framing::binary: return bytes.append(record);
    case Framing::variable: return bytes.append(2, '\0').append(record);
    default:
      if (!format.has_lines()) return record;
      return record + (envelope.line_end.empty() ? format.charset.encode("\n") : envelope.line_end);
  }
}

Extent extent_of(const Field& field, const RecordFormat& format) {
  const Type& type = field.type;
  if (field.concatenation) return {};
  if (type.is_integer()) return {0, static_cast<std::size_t>(type.integer_width())};
  const std::size_t length = static_cast<std::size_t>(type.length) * (field.graphic ? 2 : 1);
  switch (type.kind) {
    case Kind::decimal: return {0, decimal_size(type.precision, format.mainframe)};
    case Kind::number: return {1, 19};
    case Kind::floating: return {0, 8};
    case Kind::date: return {0, !format.ansi_dates ? 4U : format.charset.family == Charset::Family::utf16 ? 20U : 10U};
    case Kind::period: return period_extent(type);
    case Kind::varchar:
    case Kind::varbyte: return {2, length};
    default: return {0, length};
  }
}

std::size_t indicator_size(const Layout& layout) {
  if (!layout.indicators) return 0;
  const auto stored = std::ranges::count_if(layout.fields, [](const Field& field) { return !field.concatenation; });
  return (static_cast<std::size_t>(stored) + 7) / 8;
}

std::vector<std::optional<std::size_t>> fixed_offsets(const Layout& layout, const RecordFormat& format) {
  std::vector<std::optional<std::size_t>> offsets;
  std::optional<std::size_t> next = 0;
  for (const Field& field : layout.fields) {
    if (field.start) next = field.start;
    offsets.push_back(next);
    const Extent extent = extent_of(field, format);
    next = next && extent.prefix == 0 ? std::optional(*next + extent.size) : std::nullopt;
  }
  return offsets;
}

std::optional<std::size_t> fixed_length(const Layout& layout, const RecordFormat& format) {
  const auto offsets = fixed_offsets(layout, format);
  std::size_t length = 0;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const Extent extent = extent_of(layout.fields[i], format);
    const std::optional<std::size_t>& offset = offsets[i];
    if (!offset || extent.prefix > 0) return std::nullopt;
    length = std::max(length, *offset + extent.size);
  }
  return length + indicator_size(layout);
}

}  // namespace mload
