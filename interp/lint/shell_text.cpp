#include "interp/lint/shell_text.hpp"

#include <algorithm>

#include "grammar/lexis.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

std::size_t end_of_name(std::string_view text, std::size_t at) {
  while (at < text.size() && (is_letter(text[at]) || is_digit(text[at]) || text[at] == '_')) ++at;
  return at;
}

std::size_t end_of_line(std::string_view text, std::size_t at) { return std::min(text.find('\n', at), text.size()); }

// $NAME becomes &NAME, and ${NAME} or $(command) becomes &_NAME. with its closing dot.
Embedded with_variables(std::string text, bool is_shell) {
  Embedded script;
  for (std::size_t at = text.find('$'); at < text.size() - 1; at = text.find('$', at + 1)) {
    if (is_shell && at > 0 && text[at - 1] == '\\') continue;
    const char close = text[at + 1] == '{' ? '}' : is_shell && text[at + 1] == '(' ? ')' : '\0';
    const std::size_t end = close == '\0' ? end_of_name(text, at + 1) : text.find(close, at);
    if (end > end_of_line(text, at) || end == at + 1 || (close == '\0' && !is_shell)) continue;
    for (std::size_t i = at + 1; i < end; ++i)
      text[i] = is_letter(text[i]) || (is_digit(text[i]) && i > at + 1) ? text[i] : '_';
    text[at] = '&';
    if (!is_shell && !script.first_unexpanded) script.first_unexpanded = Span::of(at, end + 1);
    if (close != '\0') text[end] = '.';
    script.variables.insert(to_upper(text.substr(at + 1, end - at - 1)));
  }
  script.text = std::move(text);
  return script;
}

// The start of the first line from `at` on that holds only the word.
std::size_t find_terminator(std::string_view text, std::string_view word, std::size_t at) {
  while (at < text.size() && strip(text.substr(at, end_of_line(text, at) - at), "\t", true, false) != word)
    at = end_of_line(text, at) + 1;
  return std::min(at, text.size());
}

}  // namespace

bool looks_like_multiload(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at = end_of_line(text, at) + 1) {
    at = std::min(text.find_first_not_of(" \t", at), text.size());
    if (text.substr(at).starts_with('.') && grammar::is_among(grammar::word_at(text, at + 1), "LOGTABLE|LAYOUT|DML"))
      return true;
  }
  return false;
}

std::vector<Embedded> find_scripts(const std::string& name, const std::string& text) {
  if (!text.starts_with("#!") && !name.ends_with(".sh") && !name.ends_with(".ksh"))
    return {with_variables(text, false)};
  std::vector<Embedded> scripts;
  for (std::size_t at = text.find("<<"); at != std::string::npos; at = text.find("<<", at + 2)) {
    const std::size_t word = std::min(text.find_first_not_of("- \t", at + 2), text.size());
    const std::size_t start = std::min(text.find_first_not_of("'\"\\", word), text.size());
    const std::string terminator =
        text.substr(start, std::min(text.find_first_of(" \t\n'\"<>|;&)", start), text.size()) - start);
    const std::size_t begin = std::min(end_of_line(text, at) + 1, text.size());
    const std::size_t end = find_terminator(text, terminator, begin);
    if (terminator.empty() || end == text.size() || !looks_like_multiload(text.substr(begin, end - begin))) continue;
    std::string body = text.substr(0, end);
    std::replace_if(
        body.begin(), body.begin() + static_cast<std::ptrdiff_t>(begin), [](char c) { return c != '\n'; }, ' ');
    scripts.push_back(start == word ? with_variables(body, true) : Embedded{body});
    at = end;
  }
  return scripts;
}

}  // namespace mload::lint
