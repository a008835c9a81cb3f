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

}  // namespace mload::grammar
