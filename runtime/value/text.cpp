#include "runtime/value/text.hpp"

#include <boost/locale/utf.hpp>

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <iterator>

namespace mload {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

constexpr char32_t substitute = 0x1A;
constexpr char32_t replacement = 0xFFFD;

locale_t unicode_locale() {
  static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return locale;
}

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool continues_character(char c) { return Utf8::is_trail(c); }

// Removes and returns the first character. Malformed bytes give U+FFFD.
char32_t take_character(std::string_view& text) {
  const char* next = text.data();
  const char32_t character = Utf8::decode(next, text.data() + text.size());
  text.remove_prefix(static_cast<std::size_t>(next - text.data()));
  return boost::locale::utf::is_valid_codepoint(character) ? character : replacement;
}

bool in_repertoire(char32_t character, Repertoire repertoire) {
  // PostgreSQL cannot store NUL, and a job gives the same result on every database.
  if (character == 0) return false;
  if (repertoire == Repertoire::any) return true;
  if (repertoire == Repertoire::latin) {
    return character <= 0xFF ||
           std::u32string_view(U"€ŠšŽžŒœŸ‚ƒ„…†‡ˆ‰‹‘’“”•–—˜™›").find(character) != std::string::npos;
  }
  return character != substitute && character != replacement && character <= 0xFFFF;
}

}  // namespace

std::string_view strip(std::string_view text, std::string_view pad, bool leading, bool trailing) {
  if (pad.empty()) return text;
  while (leading && text.starts_with(pad)) text.remove_prefix(pad.size());
  while (trailing && text.ends_with(pad)) text.remove_suffix(pad.size());
  return text;
}

bool is_plain(std::string_view text) {
  // No early exit, so that the compiler can use vector instructions.
  unsigned char odd = 0;
  for (const char c : text) {
    odd |= static_cast<unsigned char>(static_cast<signed char>(c) <= 0);
    odd |= static_cast<unsigned char>(c == static_cast<char>(substitute));
  }
  return odd == 0;
}

bool is_valid_utf8(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    if (is_ascii(*next)) {
      ++next;
    } else if (!boost::locale::utf::is_valid_codepoint(Utf8::decode(next, end))) {
      return false;
    }
  }
  return true;
}

bool fits_repertoire(std::string_view text, Repertoire repertoire) {
  while (!text.empty()) {
    if (static_cast<signed char>(text.front()) >= ' ') {
      text.remove_prefix(1);
    } else if (!in_repertoire(take_character(text), repertoire)) {
      return false;
    }
  }
  return true;
}

std::size_t character_count(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  if (text.size() <= count) return text;
  for (std::size_t end = 0; end < text.size(); ++end) {
    if (!continues_character(text[end]) && count-- == 0) return text.substr(0, end);
  }
  return text;
}

std::u32string to_code_points(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) characters += take_character(text);
  return characters;
}

void append_utf8(std::string& out, char32_t character) { Utf8::encode(character, std::back_inserter(out)); }

char32_t to_upper(char32_t character) {
  if (character < 0x80) return static_cast<char32_t>(ascii_upper(static_cast<char>(character)));
  // Only one-to-one pairs count, so that a letter has exactly two spellings: dotless i is not I.
  const auto upper = towupper_l(character, unicode_locale());
  return towlower_l(upper, unicode_locale()) == character ? upper : character;
}

char32_t to_lower(char32_t character) { return towlower_l(character, unicode_locale()); }

void append_upper(std::string& out, std::string_view text) {
  if (is_plain(text)) {
    const auto start = static_cast<std::ptrdiff_t>(out.size());
    out.append(text);
    std::transform(out.begin() + start, out.end(), out.begin() + start, ascii_upper);
    return;
  }
  while (!text.empty()) append_utf8(out, to_upper(take_character(text)));
}

std::string to_upper(std::string_view text) {
  std::string upper;
  append_upper(upper, text);
  return upper;
}

std::string to_lower(std::string_view text) {
  std::string lower;
  while (!text.empty()) append_utf8(lower, to_lower(take_character(text)));
  return lower;
}

bool same_name(std::string_view left, std::string_view right) { return compare_text(left, right, false) == 0; }

std::strong_ordering compare_text(std::string_view left, std::string_view right, bool case_specific) {
  left = trim_right(left);
  right = trim_right(right);
  const auto take = [case_specific](std::string_view& text) {
    if (!text.empty() && static_cast<unsigned char>(text.front()) < 0x80) {
      const char plain = text.front();
      text.remove_prefix(1);
      return static_cast<char32_t>(case_specific ? plain : ascii_upper(plain));
    }
    const char32_t character = text.empty() ? U' ' : take_character(text);
    return case_specific ? character : to_upper(character);
  };
  while (!left.empty() || !right.empty()) {
    if (const auto order = take(left) <=> take(right); order != 0) return order;
  }
  return std::strong_ordering::equal;
}

void mask_word(std::string& text, std::string_view secret) {
  constexpr std::string_view stars = "***";
  if (secret.empty()) return;
  const auto is_in_word = [&text](std::size_t at) { return at < text.size() && is_letter(text[at]); };
  for (std::size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 1)) {
    if (is_in_word(at - 1) || is_in_word(at + secret.size())) continue;
    text.replace(at, secret.size(), stars);
    at += stars.size() - 1;
  }
}

}  // namespace mload
