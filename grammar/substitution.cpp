#include "grammar/substitution.hpp"

#include <algorithm>

#include "grammar/lexis.hpp"

namespace mload::grammar {
namespace {

std::optional<Reference> reference_at(std::string_view text, std::size_t at) {
  if (text.substr(at).starts_with("&&")) return Reference{"", Span::of(at, at + 2)};
  std::size_t end = at + 1;
  while (end < text.size() && is_ascii_name_character(text[end])) ++end;
  if (end == at + 1 || is_decimal_digit(text[at + 1])) return std::nullopt;
  return Reference{std::string(text.substr(at + 1, end - at - 1)),
                   Span::of(at, text.substr(end).starts_with('.') ? end + 1 : end)};
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  while (at < text.size() && is_space(text[at])) ++at;
  return at;
}

// From `at` to the end of the statement or line, with any quoted part whole.
Span rest_of_statement(std::string_view text, std::size_t at) {
  std::size_t end = skip_blanks(text, at);
  while (end < text.size() && text[end] != ';' && text[end] != '\n') {
    const std::size_t closed = text[end] == '"' || text[end] == '\'' ? skip_quoted(text, end) : unclosed;
    end = closed <= std::min(text.find('\n', end), text.size()) ? closed : end + 1;
  }
  return Span::of(at, end);
}

bool begins_statement(std::string_view text, std::size_t at) {
  const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
  return before == std::string_view::npos || std::string_view(".;\n/").find(text[before]) != std::string_view::npos;
}

}  // namespace

std::vector<Reference> find_references(std::string_view text) {
  std::vector<Reference> references;
  if (text.find('&') == std::string_view::npos) return references;
  std::size_t string_end = 0;
  std::size_t comment_end = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at >= string_end && at >= comment_end) {
      if (text[at] == '\'' || text[at] == '"') string_end = skip_quoted(text, at);
      // Within a word, -- and /* are part of a file's name.
      if (at == 0 || !is_ascii_name_character(text[at - 1])) comment_end = skip_comment(text, at);
    }
    if (std::optional<Reference> reference = text[at] == '&' ? reference_at(text, at) : std::nullopt) {
      reference->in_comment = at < comment_end;
      at = reference->span.end - 1;
      references.push_back(std::move(*reference));
    }
  }
  return references;
}

Substituted::Substituted(std::string_view text,
                         const std::function<std::optional<std::string>(const Reference&)>& value_of) {
  std::size_t copied = 0;
  for (const Reference& reference : find_references(text)) {
    const std::optional<std::string> value = reference.name.empty() ? "&" : value_of(reference);
    if (!value) continue;
    text_ += text.substr(copied, reference.span.begin - copied);
    edits_.push_back({reference.span, Span::of(text_.size(), text_.size() + value->size())});
    text_ += *value;
    copied = reference.span.end;
  }
  text_ += text.substr(copied);
}

Span Substituted::original(Span span) const {
  Span result = span;
  for (const auto& [from, to] : edits_) {
    if (span.begin >= to.begin) result.begin = span.begin < to.end ? from.begin : from.end + (span.begin - to.end);
    if (span.end > to.begin) result.end = span.end <= to.end ? from.end : from.end + (span.end - to.end);
  }
  return {result.begin, std::max(result.begin, result.end)};
}

bool Substituted::touches_variable(Span span) const {
  return std::ranges::any_of(
      edits_, [span](const Edit& edit) { return edit.to.begin <= span.end && span.begin <= edit.to.end; });
}

std::vector<Span> find_secrets(std::string_view text) {
  std::vector<Span> secrets;
  for (std::size_t at = text.find_first_of("Ll"); at != std::string_view::npos; at = text.find_first_of("Ll", at + 1)) {
    if (at > 0 && is_ascii_name_character(text[at - 1])) continue;
    const std::string word = word_at(text, at);
    if (!is_among(word, "LOGON|LOGDATA") || !begins_statement(text, at)) continue;
    const std::size_t end = at + word.size();
    const std::size_t comma = text.find_first_of(",;", end);
    // A comma further down belongs to another statement.
    const bool has_password = comma != std::string_view::npos && text[comma] == ',' &&
                              std::ranges::count(text.substr(end, comma - end), '\n') <= 2;
    if (word == "LOGON" && !has_password) continue;
    secrets.push_back(rest_of_statement(text, word == "LOGON" ? comma + 1 : std::min(end + 1, skip_blanks(text, end))));
    at = std::max<std::size_t>(secrets.back().end, at + 1) - 1;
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
