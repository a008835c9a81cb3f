#include "grammar/cutter.hpp"

#include <algorithm>

#include "grammar/lexis.hpp"

namespace mload::grammar {
namespace {

// BEGIN, END and SET begin SQL statements too, and TABLE or FIELD may be anything.
bool is_undotted_command(std::string_view text, std::size_t at, const std::string& word) {
  const std::size_t second = next_word(text, at);
  if (word == "BEGIN" || word == "END") return is_among(word_at(text, second), "MLOAD|IMPORT|DELETE");
  if (word == "SET") return word_at(text, next_word(text, second)) == "TO";
  return is_among(word, command_words);
}

class Cutter {
 public:
  Cutter(std::string_view text, std::size_t whole_begin, std::size_t begin) : text_(text), at_(begin) {
    piece_.whole.begin = static_cast<std::uint32_t>(whole_begin);
    piece_.body = Span::of(begin, begin);
    piece_.has_dot = text[begin] == '.';
    const std::size_t head = piece_.has_dot ? skip_space(text, begin + 1) : begin;
    piece_.head = word_at(text, head);
    piece_.is_command = piece_.has_dot || is_undotted_command(text, begin, piece_.head);
    if (piece_.has_dot) end_ = at_ = head;
  }

  Piece cut() {
    while (at_ < text_.size() && text_[at_] != ';' && !piece_.error && !begins_another()) {
      take_token();
      end_ = at_;
      at_ = skip_space(text_, at_);
    }
    piece_.has_semicolon = at_ < text_.size() && text_[at_] == ';';
    piece_.body.end = static_cast<std::uint32_t>(end_);
    piece_.whole.end = static_cast<std::uint32_t>(piece_.has_semicolon ? at_ + 1 : end_);
    return piece_;
  }

 private:
  void take_token() {
    const char first = text_[at_];
    const bool names_file =
        piece_.is_command && (is_among(previous_, "INFILE|EFILE") ||
                              (is_among(previous_, "FILE|RUN") && !is_among(word_at(text_, at_), "FILE")));
    const bool is_secret = tokens_ > 0 && piece_.is_command && is_among(piece_.head, "LOGON|LOGDATA");
    const std::size_t start = at_;
    if (first == '"' || (first == '\'' && (!is_secret || closes_on_this_line()))) {
      at_ = skip_quoted(text_, at_);
      if (at_ == unclosed)
        fail(start, first == '"' ? "this quoted name is never closed" : "this string is never closed");
    } else if (text_.substr(at_).starts_with("/*")) {
      fail(start, "this comment is never closed", "comments nest: each /* needs its own */");
    } else if (names_file) {
      at_ = skip_bare_file_name(text_, at_);
    } else if (is_secret) {  // a password may hold quotes, dashes and anything else
      at_ = std::max(std::min(text_.find(',', at_), skip_bare_file_name(text_, at_)), at_ + 1);
    } else {
      depth_ += first == '(' ? 1 : first == ')' ? -1 : 0;
      at_ = std::max(skip_word(text_, at_), at_ + 1);
    }
    previous_ = at_ == start + 1                 ? std::string(1, upper(first))
                : at_ == skip_word(text_, start) ? word_at(text_, start)
                                                 : "";
    ++tokens_;
  }

  bool closes_on_this_line() const { return skip_quoted(text_, at_) <= std::min(text_.find('\n', at_), text_.size()); }

  void fail(std::size_t start, const char* message, const char* help = "") {
    piece_.error.emplace(Span::of(start, start + 1), message, help);
    at_ = text_.size();
  }

  bool begins_another() const {
    if (tokens_ == 0 || depth_ > 0 || at_ == end_) return false;
    const bool after_then = piece_.is_command && (previous_ == "THEN" || (piece_.head == "ELSE" && tokens_ == 1));
    if (!after_then && text_.substr(end_, at_ - end_).find('\n') == std::string_view::npos) return false;
    if (text_[at_] == '.') return is_among(word_at(text_, skip_space(text_, at_ + 1)), command_words);
    return begins_sql(word_at(text_, at_));
  }

  // Only words that cannot continue this statement count.
  bool begins_sql(const std::string& word) const {
    if (is_among(previous_, ",|.|:|=|LABEL|APPLY|LAYOUT|TABLES|FIELD|FILLER|INFILE|FILE|DUPLICATE|MISSING|DO|BEGIN"))
      return false;
    if (word == "LOGOFF") return true;
    if (!piece_.is_command &&
        (is_among(previous_, "THEN|ELSE|FOR|ON|AS") ||
         is_among(piece_.head, "LOCK|LOCKING|WITH|GRANT|REVOKE|SET|EXPLAIN|CREATE|REPLACE|MERGE"))) {
      return false;
    }
    const std::string second = word_at(text_, next_word(text_, at_));
    if (is_among(word, "DROP|CREATE|RENAME")) return is_among(second, "TABLE|VIEW|SET|MULTISET|VOLATILE");
    if (word == "RELEASE" || word == "COLLECT") return second == "MLOAD" || second.starts_with("STAT");
    return is_among(word, "INSERT|UPDATE|DELETE|INS|UPD|DEL|DATABASE") && !second.empty();
  }

  std::string_view text_;
  std::size_t at_;
  std::size_t end_ = at_;  // of the last token
  Piece piece_;
  std::string previous_;
  int tokens_ = 0;
  int depth_ = 0;
};

}  // namespace

std::optional<Piece> cut_statement(std::string_view text, std::size_t at) {
  for (;;) {
    while (at < text.size() && is_space(text[at])) ++at;
    const std::size_t begin = skip_space(text, at);
    if (begin == text.size()) return std::nullopt;
    if (text[begin] != ';') return Cutter(text, at, begin).cut();
    at = begin + 1;  // an empty statement, or a comment with its own semicolon
  }
}

}  // namespace mload::grammar
