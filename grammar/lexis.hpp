#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The characters of words, strings and comments, as the cutter and the parser both see them.
namespace mload::grammar {

inline constexpr std::size_t unclosed = std::string_view::npos;

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr bool is_ascii_name_character(char c) {
  return (upper(c) >= 'A' && upper(c) <= 'Z') || is_decimal_digit(c) || c == '_' || c == '$' || c == '#';
}

// Each takes the position where something may begin, and returns the position after it.
std::size_t skip_comment(std::string_view text, std::size_t at);  // or `unclosed`
std::size_t skip_space(std::string_view text, std::size_t at);    // and comments
std::size_t skip_quoted(std::string_view text, std::size_t at);   // or `unclosed`
std::size_t skip_word(std::string_view text, std::size_t at);
std::size_t skip_bare_file_name(std::string_view text, std::size_t at);

// Quoted text, a word or one character.
std::size_t skip_token(std::string_view text, std::size_t at);
// Past a word and the space after it.
inline std::size_t next_word(std::string_view text, std::size_t at) { return skip_space(text, skip_word(text, at)); }

// The word at this position, in upper case.
std::string word_at(std::string_view text, std::size_t at);

// Whether `word`, in upper case, is in a list such as "AND|OR".
bool is_among(std::string_view word, std::string_view list);

}  // namespace mload::grammar
