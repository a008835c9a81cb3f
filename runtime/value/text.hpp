#pragma once

#include <compare>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "runtime/value/type.hpp"

// Operations on UTF-8 text.
namespace mload {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char ascii_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr bool is_letter(char c) { return ascii_upper(c) >= 'A' && ascii_upper(c) <= 'Z'; }

inline std::string_view trim_right(std::string_view text) {
  // Fixed-width fields end in long runs of blanks, so take eight at a time.
  constexpr std::uint64_t blanks = 0x2020202020202020;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_suffix(sizeof word)) {
    std::memcpy(&word, text.data() + text.size() - sizeof word, sizeof word);
    if (word != blanks) break;
  }
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

inline std::string_view trim_left(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  return text;
}

inline std::string_view trim(std::string_view text) { return trim_left(trim_right(text)); }

// Removes every leading or trailing repetition of `pad`.
std::string_view strip(std::string_view text, std::string_view pad, bool leading, bool trailing);

// ASCII without NUL or SUB: text that every column accepts and whose bytes are its characters.
bool is_plain(std::string_view text);
bool is_valid_utf8(std::string_view text);
bool fits_repertoire(std::string_view text, Repertoire repertoire);

std::size_t character_count(std::string_view text);
// The first `count` characters, or all of a shorter text.
std::string_view first_characters(std::string_view text, std::size_t count);

std::u32string to_code_points(std::string_view text);
void append_utf8(std::string& out, char32_t character);

char32_t to_upper(char32_t character);
char32_t to_lower(char32_t character);
void append_upper(std::string& out, std::string_view text);
std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);

// Names in scripts and catalogues ignore case.
bool same_name(std::string_view left, std::string_view right);

// Teradata's comparison: the shorter side is padded with blanks.
std::strong_ordering compare_text(std::string_view left, std::string_view right, bool case_specific);

// Replaces a secret with stars, wherever it is not just some letters of a longer word.
void mask_word(std::string& text, std::string_view secret);

}  // namespace mload
