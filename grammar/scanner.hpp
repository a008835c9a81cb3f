#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/expression_tree.hpp"

namespace mload::grammar {

using Iterator = const char*;

inline constexpr int max_nesting = 200;
inline constexpr int max_expression_depth = 1000;

// Reads the tokens of one statement for the parsers, and remembers the furthest point at which one was missed.
// Each reader skips blanks and comments first, and moves `at` only if it succeeds.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  // `spelling` lists alternatives, such as "INSERT|INS" or "DOUBLE PRECISION|REAL"; `found` is the one that matched.
  bool keyword(Iterator& at, std::string_view spelling, std::string_view& found);
  // A word that is none of `excluded`, or anything in double quotes.
  bool name(Iterator& at, std::string_view excluded, ast::Name& found);
  bool string(Iterator& at, std::string_view unused, ast::Name& found);
  bool file_name(Iterator& at, std::string_view unused, ast::Name& found);
  // A part of a LOGON: quoted, or anything up to a blank or one of `stops`.
  bool logon_part(Iterator& at, std::string_view stops, ast::Name& found);
  bool integer(Iterator& at, std::string_view unused, std::int64_t& found);
  // A number, a string, or hexadecimal text or bytes.
  bool constant(Iterator& at, std::string_view unused, ast::Expr& found);
  // All the rest of the statement.
  bool anything(Iterator& at, std::string_view unused, ast::Name& found);
  bool at_end(Iterator at);

  std::size_t offset(Iterator at) const { return static_cast<std::size_t>(at - text_.data()); }
  std::size_t token_start(Iterator at);
  Span span(Iterator begin, Iterator end) { return Span::of(std::min(token_start(begin), offset(end)), offset(end)); }
  std::string_view text() const { return text_; }

  // Whatever is missed at `at` between these two is called `label`; an empty label hides it.
  std::size_t begin_label(Iterator at) { return token_start(at) == furthest_ ? expected_.size() : 0; }
  void end_label(Iterator at, std::size_t mark, std::string_view label);

  void enter(Iterator at);
  void leave() { --nesting_; }

  // What was expected where the parse got furthest.
  SpanError failure() const;

 private:
  bool miss(std::size_t position, std::string_view expected);
  std::size_t match_words(std::size_t position, std::string_view words) const;
  bool quoted(Iterator& at, std::size_t start, ast::Name& found) const;
  bool number(Iterator& at, std::size_t start, ast::Expr& found) const;

  std::string_view text_;
  Iterator skipped_from_ = nullptr;  // alternatives try the same place many times
  std::size_t skipped_to_ = 0;
  std::size_t furthest_ = 0;
  std::vector<std::string_view> expected_;
  int nesting_ = 0;
};

}  // namespace mload::grammar
