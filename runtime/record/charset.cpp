#include "runtime/record/charset.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "runtime/job_error.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::pair<std::string_view, std::string_view> teradata_names[]{
    {"ASCII", "WINDOWS-1252"},
    {"UTF8", "UTF-8"},
    {"UTF16", "UTF-16LE"},
    {"UTF-16", "UTF-16LE"},
    {"UTF16LE", "UTF-16LE"},
    {"UTF16BE", "UTF-16BE"},
    {"EBCDIC", "IBM037"},
    {"EBCDIC037_0E", "IBM037"},
    {"EBCDIC273_0E", "IBM273"},
    {"EBCDIC277_0E", "IBM277"},
    {"LATIN1_0A", "ISO-8859-1"},
    {"LATIN9_0A", "ISO-8859-15"},
    {"LATIN1252_0A", "WINDOWS-1252"},
    {"LATIN1252_3A0", "WINDOWS-1252"},
    {"LATIN1250_1A0", "WINDOWS-1250"},
    {"LATIN1254_7A0", "WINDOWS-1254"},
    {"LATIN1258_8A0", "WINDOWS-1258"},
    {"CYRILLIC1251_2A0", "WINDOWS-1251"},
    {"HEBREW1255_5A0", "WINDOWS-1255"},
    {"ARABIC1256_6A0", "WINDOWS-1256"},
    {"THAI874_4A0", "CP874"},
    {"KANJISJIS_0S", "CP932"},
    {"KANJI932_1S0", "CP932"},
    {"KANJIEUC_0U", "EUC-JP"},
    {"KANJIEBCDIC5026_0I", "IBM930"},
    {"KANJIEBCDIC5035_0I", "IBM939"},
    {"KATAKANAEBCDIC", "IBM930"},
    {"SCHGB2312_1T0", "GB2312"},
    {"SCHINESE936_6R0", "GBK"},
    {"SCHEBCDIC935_2IJ", "IBM935"},
    {"TCHBIG5_1R0", "BIG5"},
    {"TCHINESE950_8R0", "CP950"},
    {"TCHEBCDIC937_3IB", "IBM937"},
    {"HANGULKSC5601_2R4", "EUC-KR"},
    {"HANGUL949_7R0", "CP949"},
    {"HANGULEBCDIC933_1II", "IBM933"},
};

iconv_t open_iconv(const std::string& from, const std::string& to) {
  iconv_t handle = iconv_open(to.c_str(), from.c_str());
  return reinterpret_cast<std::intptr_t>(handle) == -1 ? nullptr : handle;
}

// Whether no byte begins a longer character or shifts state.
bool is_single_byte(const std::string& iconv_name) {
  Transcoder transcoder(iconv_name, "UTF-8");
  for (int byte = 0; byte < 256; ++byte) {
    std::string out;
    if (transcoder.append(out, std::string(1, static_cast<char>(byte))) ? out.empty() : errno == EINVAL) return false;
  }
  return true;
}

}  // namespace

Transcoder::Transcoder(const std::string& from, const std::string& to) : handle_(open_iconv(from, to), iconv_close) {}

bool Transcoder::append(std::string& out, std::string_view text) {
  const std::size_t start = out.size();
  std::size_t room = text.size() * 4 + 8;
  out.resize(start + room);
  char* in = const_cast<char*>(text.data());  // iconv only reads it
  std::size_t unread = text.size();
  char* next = out.data() + start;
  const bool converted = iconv(handle_.get(), &in, &unread, &next, &room) != static_cast<std::size_t>(-1);
  const int reason = errno;
  iconv(handle_.get(), nullptr, nullptr, &next, &room);  // ends a shift, and resets for the next text
  out.resize(out.size() - room);
  errno = reason;
  return converted;
}

Charset Charset::named(std::string_view name) {
  Charset charset{.name = std::string(name), .iconv_name = to_upper(name), .is_default = false};
  for (const auto& [teradata, usual] : teradata_names) {
    if (charset.iconv_name == teradata) charset.iconv_name = usual;
  }
  if (charset.iconv_name == "UTF-8") return charset;
  std::string blank;
  Transcoder encoder("UTF-8", charset.iconv_name);
  const bool is_utf16 = charset.iconv_name.starts_with("UTF-16");
  if (name.find('/') != std::string_view::npos || !encoder.is_known() || !encoder.append(blank, " ") ||
      (blank.size() != 1 && !is_utf16)) {
    throw JobError(fmt::format("'{}' is not a character set that mload can read", name),
                   "use a Teradata name such as UTF8, UTF16, ASCII or EBCDIC, or one that `iconv -l` lists",
                   return_code::user_error);
  }
  charset.ebcdic = blank == "\x40";
  charset.family = is_utf16                             ? Family::utf16
                   : is_single_byte(charset.iconv_name) ? Family::single_byte
                                                        : Family::multibyte;
  return charset;
}

std::string Charset::encode(std::string_view utf8) const {
  if (family == Family::utf8) return std::string(utf8);
  std::string bytes;
  if (!Transcoder("UTF-8", iconv_name).append(bytes, utf8)) {
    throw JobError(fmt::format("'{}' cannot be written in character set {}", utf8, name), {}, return_code::user_error);
  }
  return bytes;
}

Decoder::Decoder(const Charset& charset) : charset_(charset) {
  if (charset.family == Charset::Family::utf8) return;
  to_utf8_.emplace(charset.iconv_name, "UTF-8");
  from_utf8_.emplace("UTF-8", charset.iconv_name);
  if (charset.family != Charset::Family::single_byte) return;
  // iconv costs too much per call for short fields, so ask it once about each byte.
  for (std::size_t byte = 0; byte < characters_.size(); ++byte) {
    std::string utf8;
    if (!to_utf8_->append(utf8, std::string(1, static_cast<char>(byte)))) continue;
    characters_[byte].size = static_cast<std::uint8_t>(utf8.copy(characters_[byte].bytes.data(), 3));
  }
}

Value Decoder::decode(std::string_view bytes, Arena& arena) {
  if (charset_.extends_ascii() && is_plain(bytes)) return Value::text(bytes, true);
  switch (charset_.family) {
    case Charset::Family::utf8: return is_valid_utf8(bytes) ? Value::text(bytes) : Fault::malformed_text;
    case Charset::Family::single_byte: return decode_single_bytes(bytes, arena);
    case Charset::Family::utf16: return decode_utf16(bytes, arena);
    default: return transcode(bytes, arena);
  }
}

Value Decoder::decode_single_bytes(std::string_view bytes, Arena& arena) const {
  char* const start = arena.allocate(bytes.size() * 3 + 1);
  char* next = start;
  bool unused = false;
  for (const char byte : bytes) {
    const Character character = characters_[static_cast<unsigned char>(byte)];
    std::memcpy(next, &character, sizeof character);
    next += character.size;
    unused |= character.size == 0;
  }
  const std::string_view text(start, next);
  return unused ? Fault::malformed_text : Value::text(text, is_plain(text));
}

// Most UTF-16 data is ASCII with a zero byte beside each character.
Value Decoder::decode_utf16(std::string_view bytes, Arena& arena) {
  const std::size_t low = charset_.iconv_name.ends_with("BE") ? 1 : 0;
  const std::span narrow(arena.allocate(bytes.size() / 2), bytes.size() / 2);
  char high = static_cast<char>(bytes.size() % 2);
  for (std::size_t i = 0; i < narrow.size(); ++i) {
    narrow[i] = bytes[2 * i + low];
    high = static_cast<char>(high | bytes[2 * i + 1 - low]);
  }
  const std::string_view text(narrow.data(), narrow.size());
  return high == 0 && is_plain(text) ? Value::text(text, true) : transcode(bytes, arena);
}

Value Decoder::transcode(std::string_view bytes, Arena& arena) {
  scratch_.clear();
  return to_utf8_ && to_utf8_->append(scratch_, bytes) ? Value::text(arena.copy(scratch_)) : Fault::malformed_text;
}

std::string_view Decoder::encode(std::string_view text, Arena& arena) {
  if (!from_utf8_) return text;
  scratch_.clear();
  from_utf8_->append(scratch_, text);
  return arena.copy(scratch_);
}

}  // namespace mload
