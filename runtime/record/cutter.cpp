#include "runtime/record/cutter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/record/binary_field.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

std::string_view drop(std::string_view text, const Field& field) {
  text.remove_prefix(std::min(text.find_first_not_of(field.drop_leading), text.size()));
  return text.substr(0, text.find_last_not_of(field.drop_trailing) + 1);
}

std::string other_delimiter_help(std::string_view record, const Delimiting& rules) {
  for (const std::string_view candidate : {"|", ",", ";", "\t"}) {
    if (std::ranges::count(record, candidate.front()) <= std::ranges::count(record, rules.delimiter.front())) continue;
    return fmt::format(
        "the record has more of '{0}' than of '{1}'; if that is its delimiter, write FORMAT VARTEXT '{0}'",
        candidate == "\t" ? "TAB" : candidate, rules.delimiter);
  }
  return {};
}

}  // namespace

Cutter::Cutter(const Layout& layout, const RecordFormat& format)
    : layout_(layout),
      format_(format),
      decoder_(format.charset),
      fixed_length_(format.delimited ? std::nullopt : fixed_length(layout, format)),
      places_(layout.fields.size()),
      values_(layout.fields.size()),
      blank_(format.charset.encode(" ")) {
  for (std::size_t i = 0; i < layout.fields.size(); ++i) {
    const Field& field = layout.fields[i];
    places_[i] = {.extent = extent_of(field, format), .indicator_bit = stored_.size()};
    if (!field.concatenation) stored_.push_back(i);
    if (!field.used) continue;
    if (!field.concatenation) wanted_.push_back(i);
    if (field.concatenation || field.null_if || !field.drop_leading.empty() || !field.drop_trailing.empty()) {
      derived_.push_back(i);
    }
    // GRAPHIC data is in the double-byte part of an Asian set, and otherwise in UTF-16.
    if (field.graphic && !graphic_decoder_ && format.charset.family != Charset::Family::multibyte) {
      const bool is_utf16 = format.charset.family == Charset::Family::utf16;
      graphic_charset_ = is_utf16 ? format.charset : Charset::named(format.mainframe ? "UTF16BE" : "UTF16LE");
      graphic_decoder_.emplace(graphic_charset_);
    }
  }
  items_.resize(stored_.size());
  nulled_.resize(derived_.size());
  if (fixed_length_) locate({});
}

Flaw Cutter::cut(std::string_view record, bool unterminated, Frame& frame) {
  has_faults_ = false;
  was_padded_ = false;
  had_surplus_ = false;
  frame.inputs = values_.data();
  const Flaw flaw =
      format_.delimited ? cut_delimited(record, frame.arena) : cut_by_position(record, unterminated, frame.arena);
  if (flaw == Flaw::none && !derived_.empty()) derive(frame);
  return flaw;
}

void Cutter::set(std::size_t field, const Value& value) {
  values_[field] = value;
  has_faults_ |= value.is_fault();
}

// Other sets are decoded before splitting, because a delimiter's byte may be half of one of their characters.
Flaw Cutter::cut_delimited(std::string_view record, Arena& arena) {
  const Charset::Family family = format_.charset.family;
  const bool is_utf8 = family == Charset::Family::utf8;
  const Value line = is_utf8 ? Value::text(record, is_plain(record)) : decoder_.decode(record, arena);
  if (line.is_fault()) {
    for (const std::size_t field : wanted_) set(field, line);
    return Flaw::none;
  }
  const Split split = split_line(line.text(), format_.delimiting, items_, arena);
  flawed_item_ = split.count;
  had_surplus_ = split.has_surplus;
  if (has_unexpected_quotes(line.text())) return Flaw::unexpected_quotes;
  if (split.flaw != Flaw::none) return split.flaw;

  const std::size_t most_bytes_per_byte = family == Charset::Family::utf16       ? 2
                                          : family == Charset::Family::multibyte ? 3
                                                                                 : 1;
  for (flawed_item_ = 0; flawed_item_ < stored_.size(); ++flawed_item_) {
    const std::size_t index = stored_[flawed_item_];
    const Field& field = layout_.fields[index];
    const std::string_view item = items_[flawed_item_];
    if (const std::size_t limit = places_[index].extent.size; item.size() * most_bytes_per_byte > limit) {
      const bool by_characters = format_.positions == Positions::characters;
      const std::size_t size = by_characters        ? character_count(item)
                               : line.known_plain() ? item.size() * blank_.size()
                                                    : decoder_.encode(item, arena).size();
      if (size > limit) return Flaw::item_too_long;
    }
    if (!field.used) continue;
    if (item.empty()) {
      values_[index] = {};
    } else if (field.type.is_bytes()) {
      values_[index] = Value::text(decoder_.encode(item, arena));
    } else {
      set(index, is_utf8 && !line.known_plain() ? decoder_.decode(item, arena) : Value::text(item, line.known_plain()));
    }
  }
  return Flaw::none;
}

// Under the default QUOTE NO, an item such as "Smith, J" would be cut in two and shift the items after it, and a
// file with every item quoted would load with its quotes. Neither is what anyone meant.
bool Cutter::has_unexpected_quotes(std::string_view line) const {
  const Delimiting& rules = format_.delimiting;
  if (rules.quoting_stated || line.find('"') == std::string_view::npos) return false;
  const std::span items(items_.data(), flawed_item_);
  const auto opens = [](std::string_view item) {
    return item.starts_with('"') && std::ranges::count(item, '"') % 2 == 1;
  };
  const auto closes = [](std::string_view item) {
    return item.ends_with('"') && std::ranges::count(item, '"') % 2 == 1;
  };
  const auto quoted = [](std::string_view item) {
    return item.size() > 1 && item.starts_with('"') && item.ends_with('"');
  };
  if (items.size() > 1 && std::ranges::all_of(items, quoted)) return true;
  const auto opened = std::ranges::find_if(items, opens);
  if (opened == items.end()) return false;
  const std::string_view after = line.substr(static_cast<std::size_t>(opened->data() + opened->size() - line.data()));
  const std::size_t quote = after.find('"');
  return quote != std::string_view::npos && closes(after.substr(0, after.find(rules.delimiter, quote))) &&
         !after.substr(0, quote).ends_with(rules.delimiter);
}

// Returns the length that the layout gives this record.
std::size_t Cutter::locate(std::string_view record) {
  const std::size_t first = indicator_size(layout_);
  std::size_t next = first;
  std::size_t length = first;
  for (const std::size_t index : stored_) {
    Place& place = places_[index];
    if (const auto& start = layout_.fields[index].start) next = first + *start;
    place.begin = next + place.extent.prefix;
    const bool counted = place.extent.prefix > 0 && place.begin <= record.size();
    next = place.end =
        place.begin +
        (counted ? read_unsigned(record.substr(next, place.extent.prefix), format_.mainframe) : place.extent.size);
    length = std::max(length, next);
  }
  return length;
}

// Under a single-byte set too, where an editor may have saved the file as UTF-8. C3 begins its accented Latin letters.
bool Cutter::fits_as_utf8(std::string_view record, std::size_t length) const {
  const Charset& charset = format_.charset;
  if (record.size() <= length || !charset.extends_ascii() || charset.family == Charset::Family::multibyte) return false;
  return (charset.family == Charset::Family::utf8 || record.find('\xC3') != std::string_view::npos) &&
         character_count(record) <= length && is_valid_utf8(record);
}

Flaw Cutter::cut_by_position(std::string_view record, bool unterminated, Arena& arena) {
  const std::size_t length = fixed_length_ ? *fixed_length_ : locate(record);
  const bool plain = format_.charset.extends_ascii() && is_plain(record);
  const bool is_line = format_.framing == Framing::text;
  record_size_ = record.size();
  if (!plain && is_line && fixed_length_) {
    if (format_.positions == Positions::characters) {
      cut_by_characters(record, unterminated, arena);
      return format_.match_length && record_size_ != length ? Flaw::wrong_length : Flaw::none;
    }
    if (format_.positions == Positions::unstated && fits_as_utf8(record, length)) return Flaw::counts_characters;
  }
  if (format_.match_length && record.size() != length) return Flaw::wrong_length;
  was_padded_ = is_line && record.size() < length && !unterminated;
  had_surplus_ = is_line && record.find_first_not_of(blank_, length) != std::string_view::npos;

  for (const std::size_t index : wanted_) {
    const Place& place = places_[index];
    const Field& field = layout_.fields[index];
    if (layout_.indicators && place.indicator_bit / 8 < record.size() &&
        (static_cast<unsigned char>(record[place.indicator_bit / 8]) & 0x80U >> place.indicator_bit % 8) != 0) {
      values_[index] = {};
    } else if (place.end > record.size() || place.end - place.begin > place.extent.size) {
      set(index, decode_short(index, record, was_padded_, arena));
    } else if (const std::string_view bytes(record.data() + place.begin, place.end - place.begin);
               plain && field.type.is_text() && !field.graphic) {
      values_[index] = Value::text(bytes, true);
    } else {
      set(index, decode(index, bytes, arena));
    }
  }
  return Flaw::none;
}

void Cutter::cut_by_characters(std::string_view record, bool unterminated, Arena& arena) {
  const Value line = decoder_.decode(record, arena);
  record_size_ = line.is_fault() ? 0 : character_count(line.text());
  was_padded_ = !line.is_fault() && record_size_ < fixed_length_ && !unterminated;
  had_surplus_ = record_size_ > fixed_length_ && character_count(trim_right(line.text())) > fixed_length_;
  std::string_view rest = line.text();
  std::size_t position = 0;
  for (const std::size_t index : wanted_) {
    const Place& place = places_[index];
    if (line.is_fault() || (place.end > record_size_ && !was_padded_)) {
      set(index, line.is_fault() ? line : Fault::short_record);
      continue;
    }
    if (place.begin < position) std::tie(rest, position) = std::pair(line.text(), 0);
    rest.remove_prefix(first_characters(rest, place.begin - position).size());
    position = place.begin;
    std::string_view text = first_characters(rest, place.extent.size);
    if (place.end > record_size_)
      text = arena.copy(std::string(text).append(place.extent.size - character_count(text), ' '));
    const Type& type = layout_.fields[index].type;
    set(index, type.is_text() ? Value::text(text) : decode(index, decoder_.encode(text, arena), arena));
  }
}

Value Cutter::decode(std::size_t field, std::string_view bytes, Arena& arena) {
  const Type& type = layout_.fields[field].type;
  if (type.is_bytes()) return Value::text(bytes);
  if (layout_.fields[field].graphic) {
    if (graphic_decoder_) return graphic_decoder_->decode(bytes, arena);
    if (format_.charset.ebcdic) bytes = arena.copy(fmt::format("\x0E{}\x0F", bytes));  // shift out, shift in
  }
  if (type.is_text()) return decoder_.decode(bytes, arena);
  if (type.kind != Kind::date || !format_.ansi_dates) return decode_binary(bytes, type, format_.mainframe, arena);
  const Value text = decoder_.decode(bytes, arena);
  const Value date = text.is_fault() ? text : read_canonical(text.text(), type, arena);
  return date.is_fault() ? Fault::bad_date : date;
}

Value Cutter::decode_short(std::size_t field, std::string_view record, bool may_pad, Arena& arena) {
  const Place& place = places_[field];
  if (!may_pad || layout_.fields[field].type.kind != Kind::character) return Fault::short_record;
  const std::string_view present = record.substr(std::min(place.begin, record.size()));
  char* const bytes = arena.allocate(place.extent.size);
  std::ranges::copy(present, bytes);
  for (std::size_t i = present.size(); i < place.extent.size; ++i) bytes[i] = blank_[i % blank_.size()];
  return decode(field, {bytes, place.extent.size}, arena);
}

// Every NULLIF sees the fields as they were read. Concatenations come last, and see the result.
void Cutter::derive(Frame& frame) {
  const auto after_null_if = [&](std::size_t index) {
    const Field& field = layout_.fields[index];
    const Value holds = field.null_if ? evaluate(*field.null_if, frame) : Value();
    const Value& value = values_[index];
    if (holds.is_true()) return Value();
    // Text that is no number simply differs from one; only a field that cannot be read leaves the question open.
    if (holds.is_fault() && concerns_bytes(holds.fault())) return holds;
    if (!value.is_present()) return value;
    const bool drops = !field.drop_leading.empty() || !field.drop_trailing.empty();
    return drops ? Value::text(drop(value.text(), field), value.known_plain()) : value;
  };
  for (std::size_t i = 0; i < derived_.size(); ++i) {
    if (!layout_.fields[derived_[i]].concatenation) nulled_[i] = after_null_if(derived_[i]);
  }
  for (std::size_t i = 0; i < derived_.size(); ++i) {
    if (!layout_.fields[derived_[i]].concatenation) set(derived_[i], nulled_[i]);
  }
  for (const std::size_t index : derived_) {
    const ExprPtr& concatenation = layout_.fields[index].concatenation;
    if (!concatenation) continue;
    values_[index] = evaluate(*concatenation, frame);
    set(index, after_null_if(index));
  }
}

JobError Cutter::error(Flaw flaw, std::string_view record, std::uint64_t number, const std::string& input) const {
  const auto [problem, help] = explain(flaw, record);
  return JobError(fmt::format("record {} of '{}' {}", number, input, problem), help);
}

Cutter::Explanation Cutter::explain(Flaw flaw, std::string_view record) const {
  const Field* field = flawed_item_ < stored_.size() ? &layout_.fields[stored_[flawed_item_]] : nullptr;
  const std::string name =
      field == nullptr || field->name.empty() ? fmt::format("item {}", flawed_item_ + 1) : "field " + field->name;
  std::string help = format_.delimited ? other_delimiter_help(record, format_.delimiting) : "";
  const Delimiting& rules = format_.delimiting;
  if (help.empty() && format_.delimited && !rules.trim_leading &&
      record.find(rules.delimiter + " ") != std::string_view::npos)
    help = "if the blank after a delimiter is not data, add TRIM LEADING; otherwise check the items against the layout";
  const auto help_or = [&help](std::string_view fallback) { return help.empty() ? std::string(fallback) : help; };
  switch (flaw) {
    case Flaw::too_few_items:
      return {fmt::format("has {} of the {} items that layout {} needs", flawed_item_, stored_.size(), layout_.name),
              help_or("NOSTOP skips such records, and FROM 2 a title")};
    case Flaw::item_too_long:
      return {fmt::format("is too long for {}, a {}", name, field == nullptr ? "" : to_string(field->type)),
              help_or("a field's length counts bytes; lengthen it, or skip a header with FROM 2")};
    case Flaw::lacks_open_quote:
      return {fmt::format("has no quotes round {}", name), help_or("QUOTE OPTIONAL allows that")};
    case Flaw::lacks_close_quote:
      return {fmt::format("does not close the quotes of {}", name), "a line end ends the record, even inside quotes"};
    case Flaw::text_after_quote:
      return {fmt::format("has text after the close quote of {}", name),
              help_or("double a quote that is part of an item")};
    case Flaw::unexpected_quotes:
      return {"has quoted items, but the IMPORT has no QUOTE",
              "add QUOTE OPTIONAL, or QUOTE NO if the quotes are data"};
    case Flaw::wrong_length:
      return {fmt::format("has {} bytes, which is not the length of layout {}", record.size(), layout_.name),
              "MATCHLEN is ON"};
    case Flaw::counts_characters:
      if (format_.charset.family != Charset::Family::utf8) {
        return {fmt::format("looks like UTF-8, and is longer than layout {} in {}", layout_.name, format_.charset.name),
                "save the file in that character set, or run with -c UTF8 --positions characters; --positions bytes "
                "reads it as it is"};
      }
      return {fmt::format("fits layout {} in characters, but not in bytes", layout_.name),
              "run with --positions characters if the file's columns count characters, or else --positions bytes"};
    case Flaw::none: break;
  }
  return {};
}

}  // namespace mload
