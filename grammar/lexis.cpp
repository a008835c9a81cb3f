#include "grammar/lexis.hpp"

#include <algorithm>

namespace mload::grammar {
namespace {

// Editors and mail put these where a blank was meant: the no-break space, and the byte order mark of a pasted file.
std::size_t blank_size(std::string_view rest) {
  if (is_space(rest.front())) return 1;
  return rest.starts_with("\xC2\xA0") ? 2 : rest.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

}  // namespace

std::size_t skip_comment(std::string_view text, std::size_t at) {
  if (text.substr(at).starts_with("--")) return std::min(text.find('\n', at), text.size());
  if (!text.substr(at).starts_with("/*")) return at;
  for (int depth = 0; at + 1 < text.size();) {
    const std::string_view pair = text.substr(at, 2);
    const int step = pair == "/*" ? 1 : pair == "*/" ? -1 : 0;
    at += step == 0 ? 1 : 2;
    depth += step;
    if (depth == 0) return at;
  }
  return unclosed;
}

std::size_t skip_space(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    const bool may_comment = text[at] == '-' || text[at] == '/';
    const std::size_t next = may_comment ? skip_comment(text, at) : at + blank_size(text.substr(at));
    if (next == at || next == unclosed) break;
    at = next;
  }
  return at;
}

std::size_t skip_quoted(std::string_view text, std::size_t at) {
  const char mark = text[at];
  do {
    at = text.find(mark, at + 1);
    if (at == std::string_view::npos) return unclosed;
    ++at;
  } while (at < text.size() && text[at] == mark);
  return at;
}

std::size_t skip_word(std::string_view text, std::size_t at) {
  const auto continues = [text](std::size_t i) {
    if (static_cast<unsigned char>(text[i]) < 0x80) return is_ascii_name_character(text[i]);
    // Letters of any script, but not typographic quotes and dashes.
    return blank_size(text.substr(i)) == 0 && !text.substr(i).starts_with("\xE2\x80");
  };
  while (at < text.size() && continues(at)) ++at;
  return at;
}

std::size_t skip_bare_file_name(std::string_view text, std::size_t at) {
  while (at < text.size() && blank_size(text.substr(at)) == 0 && text[at] != ';') ++at;
  return at;
}

std::size_t skip_token(std::string_view text, std::size_t at) {
  const bool is_quoted = text[at] == '\'' || text[at] == '"';
  return std::min(is_quoted ? skip_quoted(text, at) : std::max(skip_word(text, at), at + 1), text.size());
}

std::string word_at(std::string_view text, std::size_t at) {
  std::string word(text.substr(at, skip_word(text, at) - at));
  std::ranges::transform(word, word.begin(), upper);
  return word;
}

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == '|') && (end == list.size() || list[end] == '|')) return true;
  }
  return false;
}

}  // namespace mload::grammar
