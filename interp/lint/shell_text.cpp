#include "interp/lint/shell_text.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "grammar/lexis.hpp"
#include "interp/site.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

constexpr std::size_t longest_constant = 4096;

std::size_t end_of_name(std::string_view text, std::size_t at) {
  while (at < text.size() && (is_letter(text[at]) || is_digit(text[at]) || text[at] == '_')) ++at;
  return at;
}

std::size_t end_of_line(std::string_view text, std::size_t at) { return std::min(text.find('\n', at), text.size()); }

// Where the expansion that begins at `at` ends: at its closing mark if it has one, and otherwise after its name.
std::size_t end_of_expansion(std::string_view text, std::size_t at) {
  if (text[at] == '`') return text.find('`', at + 1);
  const char open = at + 1 < text.size() ? text[at + 1] : ' ';
  if (open != '{' && open != '(') return end_of_name(text, at + 1);
  int depth = 0;
  do {
    ++at;
    depth += at == text.size() ? -depth : text[at] == open ? 1 : text[at] == (open == '{' ? '}' : ')') ? -1 : 0;
  } while (depth > 0);
  return at;
}

struct Constants {
  std::map<std::string_view, int> assignments;  // how often the script gives each variable a value
  std::map<std::string_view, std::string> values;

  // One that the script never sets comes from the environment. With ; or & a value would change how its statement is
  // cut and expanded.
  std::optional<std::string> find(std::string_view name) const {
    const auto found = values.find(name);
    const std::optional<std::string> value = found != values.end()        ? found->second
                                             : assignments.contains(name) ? std::nullopt
                                                                          : environment(std::string(name));
    return value && !value->empty() && value->find_first_of(";&") == std::string::npos ? value : std::nullopt;
  }
};

// The word's value, if all that it needs is known.
std::optional<std::string> expanded(std::string_view word, const Constants& constants) {
  const bool is_quoted =
      word.size() > 1 && (word.front() == '"' || word.front() == '\'') && word.back() == word.front();
  if (word.find_first_of(is_quoted ? "`\\" : "`\\ \t;&|()<>~") != std::string_view::npos) return std::nullopt;
  const std::string_view inside = is_quoted ? word.substr(1, word.size() - 2) : word;
  if (inside.find_first_of("'\"") != std::string_view::npos) return std::nullopt;
  if (word.starts_with('\'')) return std::string(inside);
  std::string value;
  std::size_t copied = 0;
  for (std::size_t at = inside.find('$'); at != std::string_view::npos; at = inside.find('$', copied)) {
    const bool has_braces = inside.substr(at).starts_with("${");
    const std::size_t begin = at + (has_braces ? 2 : 1);
    const std::size_t end = end_of_name(inside, begin);
    const auto found = constants.find(inside.substr(begin, end - begin));
    if (!found || (has_braces && !inside.substr(end).starts_with('}'))) return std::nullopt;
    value.append(inside.substr(copied, at - copied)).append(*found);
    if (value.size() > longest_constant) return std::nullopt;
    copied = has_braces ? end + 1 : end;
  }
  return value.append(inside.substr(copied));
}

// How often each variable is given a value: by =, +=, `for` or `read`.
std::map<std::string_view, int> count_assignments(std::string_view text) {
  std::map<std::string_view, int> counts;
  std::size_t names_end = 0;  // of the words that follow `for` or `read`
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t begin = std::exchange(at, end_of_name(text, at));
    const std::string_view word = text.substr(begin, at - begin);
    if (begin < names_end || text.substr(at).starts_with('=') || text.substr(at).starts_with("+=")) ++counts[word];
    if (begin >= names_end && (word == "for" || word == "read"))
      names_end = word == "for" ? at + 2 : std::min(text.find_first_of("\n;<", at), text.size());
  }
  return counts;
}

// The variables that a shell script sets just once, on an unindented line before its first here-document, and after
// any file that it sources.
Constants constants_of(std::string_view text) {
  Constants constants{count_assignments(text)};
  const std::size_t end = std::min(text.find("<<"), text.size());
  for (std::size_t at = 0; at < end; at = end_of_line(text, at) + 1) {
    std::string_view line = text.substr(at, end_of_line(text, at) - at);
    if (trim(line).starts_with(". ") || trim(line).starts_with("source ")) constants.values.clear();
    for (const std::string_view word : {"export ", "readonly ", "typeset "})
      line.remove_prefix(line.starts_with(word) ? word.size() : 0);
    const std::string_view name = line.substr(0, end_of_name(line, 0));
    if (name.empty() || !line.substr(name.size()).starts_with('=') || constants.assignments[name] != 1) continue;
    const auto value = expanded(trim_right(line.substr(0, line.find(" #")).substr(name.size() + 1)), constants);
    if (value) constants.values.emplace(name, *value);
  }
  return constants;
}

// $NAME becomes &NAME, and ${NAME}, $(command) or `command` becomes &_NAME. with its closing dot.
Embedded with_variables(std::string text, bool is_shell, const Constants& constants = {}) {
  Surroundings surroundings;
  const char* const marks = is_shell ? "$`\\" : "$";
  for (std::size_t at = text.find_first_of(marks); at < text.size() - 1 && !text.empty();
       at = text.find_first_of(marks, at + 1)) {
    if (text[at] == '\\') {
      if (text[++at] == '\n') text[at - 1] = ' ';
      continue;
    }
    if (!is_shell && text[at + 1] != '{') continue;
    const bool is_closed = text[at] == '`' || text[at + 1] == '{' || text[at + 1] == '(';
    const std::size_t end = end_of_expansion(std::string_view(text).substr(0, end_of_line(text, at)), at);
    if (end == at + 1 || (is_closed && end >= end_of_line(text, at))) continue;
    // A shell keeps the dot that follows $NAME.
    if (const auto value = expanded(text.substr(at, end - at + (is_closed ? 1 : 0)), constants); value && is_shell)
      surroundings.values[at] = *value + (!is_closed && text[end] == '.' ? "." : "");
    for (std::size_t i = at + 1; i < end; ++i)
      text[i] = is_letter(text[i]) || (is_digit(text[i]) && i > at + 1) ? text[i] : '_';
    text[at] = '&';
    if (!is_shell && !surroundings.template_variable) surroundings.template_variable = Span::of(at, end + 1);
    if (is_closed) text[end] = '.';
    surroundings.variables.insert(to_upper(text.substr(at + 1, end - at - 1)));
  }
  return {std::move(text), std::move(surroundings)};
}

bool has_command(std::string_view text, std::string_view words, std::string_view next_words = {}) {
  for (std::size_t at = 0; at < text.size(); at = end_of_line(text, at) + 1) {
    at = std::min(text.find_first_not_of(" \t", at), text.size());
    if (!text.substr(at).starts_with('.') || !grammar::is_among(grammar::word_at(text, at + 1), words)) continue;
    const std::string next = grammar::word_at(text, grammar::next_word(text, at + 1));
    if (next_words.empty() || grammar::is_among(next, next_words)) return true;
  }
  return false;
}

// A wrapper may build its script from pieces, or give its first commands with -r.
void note_missing_ends(Embedded& script, std::string_view command) {
  const bool is_piece = command.find("cat") != std::string_view::npos;
  script.surroundings.has_start =
      (!is_piece && command.find(" -r") == std::string_view::npos) ||
      (has_command(script.text, "LOGTABLE") && command.find(">>") == std::string_view::npos);
  script.surroundings.has_end = !is_piece || (has_command(script.text, "END") && has_command(script.text, "LOGOFF"));
}

// The start of the first line from `at` on that holds only the word.
std::size_t find_terminator(std::string_view text, std::string_view word, std::size_t at) {
  while (at < text.size() && strip(text.substr(at, end_of_line(text, at) - at), "\t", true, false) != word)
    at = end_of_line(text, at) + 1;
  return std::min(at, text.size());
}

}  // namespace

bool looks_like_multiload(std::string_view text) {
  return has_command(text, "LOGTABLE|LAYOUT|DML") && !has_command(text, "BEGIN", "EXPORT|LOAD");
}

std::vector<Embedded> find_scripts(const std::string& name, const std::string& text) {
  if (!text.starts_with("#!") && !name.ends_with(".sh") && !name.ends_with(".ksh"))
    return {with_variables(text, false)};
  std::vector<Embedded> scripts;
  const Constants constants = constants_of(text);
  for (std::size_t at = text.find("<<"); at != std::string::npos; at = text.find("<<", at + 2)) {
    const std::size_t word = std::min(text.find_first_not_of("- \t", at + 2), text.size());
    const std::size_t start = std::min(text.find_first_not_of("'\"\\", word), text.size());
    const std::string terminator =
        text.substr(start, std::min(text.find_first_of(" \t\n'\"<>|;&)", start), text.size()) - start);
    const std::size_t begin = std::min(end_of_line(text, at) + 1, text.size());
    const std::size_t end = find_terminator(text, terminator, begin);
    const std::size_t command = text.find_first_not_of(" \t", text.rfind('\n', at) + 1);
    if (text[command] == '#' || terminator.empty() || end == text.size() ||
        !looks_like_multiload(text.substr(begin, end - begin)))
      continue;
    std::string body = text.substr(0, end);
    std::replace_if(
        body.begin(), body.begin() + static_cast<std::ptrdiff_t>(begin), [](char c) { return c != '\n'; }, ' ');
    note_missing_ends(scripts.emplace_back(start == word ? with_variables(body, true, constants) : Embedded{body}),
                      std::string_view(text).substr(command, begin - command));
    at = end;
  }
  return scripts;
}

}  // namespace mload::lint
