#include "grammar/passwords.hpp"

#include <algorithm>
#include <optional>

#include "grammar/cutter.hpp"
#include "grammar/lexis.hpp"

namespace mload::grammar {
namespace {

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  while (at < text.size() && is_space(text[at])) ++at;
  return at;
}

// From `at` to the end of the statement or of its first line after any comments, with any quoted part whole.
Span rest_of_statement(std::string_view text, std::size_t at) {
  std::size_t end = skip_space(text, at);
  while (end < text.size() && text[end] != ';' && text[end] != '\n') {
    const std::size_t closed = text[end] == '"' || text[end] == '\'' ? skip_quoted(text, end) : unclosed;
    end = closed <= std::min(text.find('\n', end), text.size()) ? closed : end + 1;
  }
  return Span::of(at, end);
}

bool begins_statement(std::string_view text, std::size_t at) {
  const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
  return before == std::string_view::npos || std::string_view(".;\n/'").find(text[before]) != std::string_view::npos;
}

// One that is more than two lines down belongs to another statement.
std::optional<std::size_t> comma_outside_comments(std::string_view text, std::size_t at) {
  for (int lines = 0; at < text.size() && text[at] != ';' && lines <= 2;) {
    if (text[at] == ',') return at;
    const std::size_t next = is_space(text[at]) || text[at] == '/' ? skip_space(text, at)
                             : text[at] == '"'                     ? skip_quoted(text, at)
                                                                   : at;
    lines += text.substr(at, next - at).find('\n') != std::string_view::npos ? 1 : 0;
    at = std::max(next, at + 1);
  }
  return std::nullopt;
}

// What follows the comma, even one in a comment; or, if that was forgotten, what follows the user.
std::optional<Span> logon_password(std::string_view text, std::size_t at) {
  if (const std::optional<std::size_t> comma = comma_outside_comments(text, at))
    return Span::of(text.find(',', at) + 1, rest_of_statement(text, *comma + 1).end);
  const Span rest = rest_of_statement(text, at);
  const std::size_t slash = rest.in(text).find('/');
  const std::size_t gap =
      text.find_first_of(" \t", skip_blanks(text, slash == std::string_view::npos ? at : at + slash + 1));
  return gap < rest.end && skip_blanks(text, gap) < rest.end ? std::optional(Span::of(gap, rest.end)) : std::nullopt;
}

std::optional<Span> user_password(std::string_view text, std::size_t at) {
  if (!is_among(word_at(text, skip_space(text, at)), "USER|PROFILE")) return std::nullopt;
  for (; at < text.size() && text[at] != ';'; at = std::max(skip_word(text, at), at + 1)) {
    const std::size_t equals = skip_blanks(text, skip_word(text, at));
    if (word_at(text, at) == "PASSWORD" && text.substr(equals).starts_with('='))
      return rest_of_statement(text, equals + 1);
  }
  return std::nullopt;
}

// As in VALUES ('LOGON', 1), with nothing joined to it.
bool is_whole_string(std::string_view text, std::size_t begin, std::size_t end) {
  if (begin == 0 || text[begin - 1] != '\'' || !text.substr(end).starts_with('\'')) return false;
  const std::string_view after = text.substr(skip_blanks(text, end + 1));
  return !after.starts_with('\'') && !after.starts_with('|');
}

std::optional<Span> secret_of_statement(std::string_view text, std::size_t at) {
  const std::string word = word_at(text, at);
  const std::size_t end = at + word.size();
  if (word == "LOGDATA") return rest_of_statement(text, std::min(end + 1, skip_blanks(text, end)));
  if (word == "CREATE" || word == "MODIFY") return user_password(text, end);
  const bool is_slip = at > 0 && text[at - 1] == '.' && begins_statement(text, at - 1) && word.starts_with("LO") &&
                       word.size() <= 6 && !is_among(word, command_words);
  return (word == "LOGON" && !is_whole_string(text, at, end)) || is_slip ? logon_password(text, end) : std::nullopt;
}

// Without its dot, only the form tdpid/user,password tells it from a comment that begins with the word.
bool is_commented_logon(std::string_view text, std::size_t at) {
  const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
  if (before == std::string_view::npos || (text[before] != '*' && text[before] != '-') || word_at(text, at) != "LOGON")
    return false;
  const std::size_t start = skip_blanks(text, skip_word(text, at));
  const std::string_view argument = text.substr(start, skip_bare_file_name(text, start) - start);
  return argument.find(',', argument.find('/')) != std::string_view::npos;
}

}  // namespace

std::vector<Span> find_secrets(std::string_view text) {
  constexpr std::string_view initials = "LlCcMm";
  std::vector<Span> secrets;
  for (std::size_t at = text.find_first_of(initials); at != std::string_view::npos;
       at = text.find_first_of(initials, at + 1)) {
    if ((at > 0 && is_ascii_name_character(text[at - 1])) ||
        (!begins_statement(text, at) && !is_commented_logon(text, at)))
      continue;
    const std::optional<Span> secret = secret_of_statement(text, at);
    if (!secret) continue;
    secrets.push_back(*secret);
    at = std::max<std::size_t>(secret->end, at + 1) - 1;
  }
  return secrets;
}

std::string without_secrets(std::string_view text) {
  std::string shown;
  std::size_t copied = 0;
  for (const Span secret : find_secrets(text)) {
    shown += text.substr(copied, secret.begin - copied);
    copied = secret.end;
  }
  return shown.append(text.substr(copied));
}

}  // namespace mload::grammar
