#include "grammar/scanner.hpp"

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "grammar/lexis.hpp"

namespace mload::grammar {
namespace {

constexpr std::size_t no_match = std::string_view::npos;

// Removes and returns the first of a list of alternatives. The operator || may lead the list.
std::string_view take_alternative(std::string_view& list) {
  const std::string_view first = list.substr(0, list.find('|', list.starts_with("||") ? 2 : 0));
  list.remove_prefix(std::min(first.size() + 1, list.size()));
  return first;
}

std::string described(std::string_view expected) {
  return is_ascii_name_character(expected.front()) ? std::string(expected) : fmt::format("'{}'", expected);
}

std::size_t skip_digits(std::string_view text, std::size_t at) {
  while (at < text.size() && is_decimal_digit(text[at])) ++at;
  return at;
}

}  // namespace

std::size_t Scanner::token_start(Iterator at) {
  if (at != skipped_from_) skipped_to_ = skip_space(text_, offset(skipped_from_ = at));
  return skipped_to_;
}

bool Scanner::miss(std::size_t position, std::string_view expected) {
  if (position > furthest_) expected_.clear();
  furthest_ = std::max(furthest_, position);
  if (position == furthest_) expected_.push_back(expected);
  return false;
}

void Scanner::end_label(Iterator at, std::size_t mark, std::string_view label) {
  if (token_start(at) != furthest_ || expected_.size() <= mark) return;
  expected_.resize(mark);
  if (!label.empty()) expected_.push_back(label);
}

std::size_t Scanner::match_words(std::size_t position, std::string_view words) const {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == ' ') {
      position = skip_space(text_, position);
      continue;
    }
    if (position == text_.size() || upper(text_[position]) != words[i]) return no_match;
    ++position;
    const bool ends_word = is_ascii_name_character(words[i]) && (i + 1 == words.size() || words[i + 1] == ' ');
    if (ends_word && skip_word(text_, position) != position) return no_match;
  }
  return position;
}

bool Scanner::keyword(Iterator& at, std::string_view spelling, std::string_view& found) {
  const std::size_t start = token_start(at);
  for (std::string_view rest = spelling; !rest.empty();) {
    const std::string_view words = take_alternative(rest);
    if (const std::size_t end = match_words(start, words); end != no_match) {
      at = text_.data() + end;
      found = words;
      return true;
    }
  }
  return miss(start, spelling);
}

bool Scanner::quoted(Iterator& at, std::size_t start, ast::Name& found) const {
  const std::size_t end = skip_quoted(text_, start);
  if (end == unclosed) throw SpanError(Span::of(start, start + 1), "this quote is never closed");
  found = {"", Span::of(start, end)};
  for (std::size_t i = start + 1; i + 1 < end; i += text_[i] == text_[start] ? 2U : 1U) found.text += text_[i];
  at = text_.data() + end;
  return true;
}

bool Scanner::name(Iterator& at, std::string_view excluded, ast::Name& found) {
  const std::size_t start = token_start(at);
  if (text_.substr(start).starts_with('"') && skip_quoted(text_, start) > start + 2) return quoted(at, start, found);
  const std::size_t end = skip_word(text_, start);
  if (end == start || is_decimal_digit(text_[start]) ||
      (!excluded.empty() && is_among(word_at(text_, start), excluded))) {
    return miss(start, "a name");
  }
  found = {std::string(text_.substr(start, end - start)), Span::of(start, end)};
  at = text_.data() + end;
  return true;
}

bool Scanner::string(Iterator& at, std::string_view /*unused*/, ast::Name& found) {
  const std::size_t start = token_start(at);
  if (!text_.substr(start).starts_with('\'')) return miss(start, "a string in single quotes");
  quoted(at, start, found);
  const std::string suffix = word_at(text_, offset(at));
  if (!is_among(suffix, "X|XB|XBV|XBF|XC|XCV|XCF|XG")) return true;
  at += suffix.size();
  found.span.end = static_cast<std::uint32_t>(offset(at));
  try {
    found.text = boost::algorithm::unhex(found.text);
  } catch (const boost::algorithm::hex_decode_error&) {
    throw SpanError(found.span, "a hexadecimal constant needs pairs of hexadecimal digits");
  }
  return true;
}

bool Scanner::file_name(Iterator& at, std::string_view /*unused*/, ast::Name& found) {
  const std::size_t start = token_start(at);
  if (start < text_.size() && (text_[start] == '\'' || text_[start] == '"')) return quoted(at, start, found);
  const std::size_t end = skip_bare_file_name(text_, start);
  // FILE must stand alone: in ".RUN file.txt" it is part of the name.
  if (end == start || (start == offset(at) && text_[start] != '*')) return miss(start, "a file name");
  found = {std::string(text_.substr(start, end - start)), Span::of(start, end)};
  at = text_.data() + end;
  return true;
}

bool Scanner::logon_part(Iterator& at, std::string_view stops, ast::Name& found) {
  const std::size_t start = token_start(at);
  const std::size_t closed =
      start < text_.size() && (text_[start] == '"' || text_[start] == '\'') ? skip_quoted(text_, start) : unclosed;
  if (closed != unclosed) return quoted(at, start, found);
  const std::size_t end = std::min(skip_bare_file_name(text_, start), text_.find_first_of(stops, start));
  found = {std::string(text_.substr(start, end - start)), Span::of(start, end)};
  at = text_.data() + end;
  return true;
}

bool Scanner::integer(Iterator& at, std::string_view /*unused*/, std::int64_t& found) {
  const std::size_t start = token_start(at);
  const std::size_t end = skip_digits(text_, start);
  if (end == start) return miss(start, "a number");
  if (std::from_chars(&text_[start], text_.data() + end, found).ec != std::errc{})
    throw SpanError(Span::of(start, end), "this number is too large");
  at = text_.data() + end;
  return true;
}

bool Scanner::number(Iterator& at, std::size_t start, ast::Expr& found) const {
  std::size_t end = skip_digits(text_, start);
  if (end < text_.size() && text_[end] == '.') end = skip_digits(text_, end + 1);
  if (end == start || text_.substr(start, end - start) == ".") return false;
  if (end + 1 < text_.size() && upper(text_[end]) == 'E') {
    const std::size_t digits = end + (text_[end + 1] == '-' || text_[end + 1] == '+' ? 2 : 1);
    if (skip_digits(text_, digits) > digits) end = skip_digits(text_, digits);
  }
  found = {.kind = ast::Expr::Kind::number,
           .text = std::string(text_.substr(start, end - start)),
           .span = Span::of(start, end)};
  at = text_.data() + end;
  return true;
}

bool Scanner::constant(Iterator& at, std::string_view /*unused*/, ast::Expr& found) {
  if (number(at, token_start(at), found)) return true;
  ast::Name text;
  if (!string(at, {}, text)) return false;
  const std::string suffix = word_at(text_, text_.rfind('\'', text.span.end - 1) + 1);
  const bool hexadecimal = text_[text.span.end - 1] != '\'';
  found = {.kind = hexadecimal ? ast::Expr::Kind::bytes : ast::Expr::Kind::string,
           .text = std::move(text.text),
           .span = text.span};
  if (hexadecimal) found.path = {{suffix.substr(0, 2)}};
  return true;
}

bool Scanner::anything(Iterator& at, std::string_view /*unused*/, ast::Name& found) {
  found = {"", span(at, text_.data() + text_.size())};
  at = text_.data() + text_.size();
  return true;
}

bool Scanner::at_end(Iterator at) { return token_start(at) == text_.size() || miss(token_start(at), ";"); }

void Scanner::enter(Iterator at) {
  if (++nesting_ <= max_nesting) return;
  throw SpanError(Span::of(token_start(at), token_start(at) + 1),
                  fmt::format("this is nested deeper than the limit of {} levels", max_nesting));
}

SpanError Scanner::failure() const {
  std::vector<std::string> wanted;
  for (std::string_view list : expected_) {
    while (!list.empty()) {
      const std::string one = described(take_alternative(list));
      if (std::ranges::find(wanted, one) == wanted.end()) wanted.push_back(one);
    }
  }
  const std::string last = wanted.empty() ? "something else" : wanted.back();
  if (!wanted.empty()) wanted.pop_back();
  const std::string message =
      fmt::format("expected {}{}{}", fmt::join(wanted, ", "), wanted.empty() ? "" : " or ", last);
  if (furthest_ >= text_.size()) return {Span::of(text_.size(), text_.size()), message + ", but the statement ends"};

  const std::string_view rest = text_.substr(furthest_);
  if (rest.starts_with("\xE2\x80"))
    return {Span::of(furthest_, furthest_ + 3), message, "this is a typographic quote or dash; type a plain one"};
  const std::size_t end = std::max(skip_word(text_, furthest_), furthest_ + 1);
  const bool slipped = rest.starts_with(':') && last == "';'";
  return {Span::of(furthest_, end), message, slipped ? "a statement ends with a semicolon, not a colon" : ""};
}

}  // namespace mload::grammar
