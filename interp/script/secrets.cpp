#include "interp/script/secrets.hpp"

#include <algorithm>

#include "grammar/lexis.hpp"
#include "grammar/passwords.hpp"
#include "grammar/substitution.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

struct SetText {
  explicit SetText(const Cut& set) {
    const std::string_view text = std::string_view(set.file->text()).substr(0, set.piece.body.end);
    std::size_t at =
        grammar::next_word(text, grammar::skip_space(text, set.piece.body.begin + (set.piece.has_dot ? 1 : 0)));
    variable = grammar::word_at(text, at);
    at = grammar::next_word(text, at);
    if (grammar::word_at(text, at) == "TO") at = grammar::next_word(text, at);
    value = Span::of(at, text.size());
    for (const grammar::Reference& reference : grammar::find_references(value.in(text)))
      operands.push_back(to_upper(reference.name));
    while (at < text.size()) {
      operands.push_back(grammar::word_at(text, at));
      at = grammar::skip_token(text, at);
    }
    std::erase(operands, "");
  }

  std::string variable;
  Span value;
  std::vector<std::string> operands;
};

}  // namespace

std::string variable_set_by(const Cut& set) { return SetText(set).variable; }

std::vector<std::string> variables_read_by(const Cut& set) { return SetText(set).operands; }

void Secrets::foresee(const Cut& cut) {
  has_seen_logon_ |= cut.is("LOGON");
  if (cut.is("SET")) return sets_.push_back(cut);
  const std::string_view text = cut.piece.body.in(cut.file->text());
  const std::vector<Span> spans = grammar::find_secrets(text);
  // In a LOGON with no comma of its own, any variable may bring the password.
  const bool is_all_secret = cut.is("LOGON") && text.find(',') == std::string_view::npos;
  for (const grammar::Reference& reference : grammar::find_references(text)) {
    const auto holds_it = [&reference](Span span) {
      return span.begin <= reference.span.begin && reference.span.begin < span.end;
    };
    (is_all_secret || std::ranges::any_of(spans, holds_it) ? secret_ : shown_).insert(to_upper(reference.name));
  }
}

void Secrets::expect_unread_logon() {
  if (has_seen_logon_) return;
  has_unread_logon_ = true;
  sets_before_unread_ = sets_.size();
}

// From the last SET backwards, since a secret may be built from others.
void Secrets::hide_foreseen() {
  if (has_unread_logon_ && !has_seen_logon_ && sets_before_unread_ == 0) sets_before_unread_ = sets_.size();
  for (std::size_t i = sets_.size(); i-- > 0;) {
    const SetText set(sets_[i]);
    if (is_secret(set.variable)) {
      secret_.insert(set.operands.begin(), set.operands.end());
    } else if (i < sets_before_unread_ && !shown_.contains(set.variable)) {
      suspected_.insert(set.variable);
    } else {
      shown_.insert(set.operands.begin(), set.operands.end());
      continue;
    }
    sets_[i].file->hide(set.value);
  }
  sets_.clear();
  sets_before_unread_ = 0;
}

void Secrets::meet_set(const Cut& set) {
  const SetText assignment(set);
  if (std::ranges::any_of(assignment.operands, [this](const std::string& name) { return is_secret(name); })) {
    secret_.insert(assignment.variable);
  } else if (is_secret(assignment.variable) || suspected_.contains(assignment.variable)) {
    set.file->hide(assignment.value);
  }
}

void Secrets::meet(const Cut& cut, std::string_view substituted) {
  if (cut.is("SET")) return meet_set(cut);
  for (const Span span : grammar::find_secrets(substituted)) {
    const std::string_view secret = strip(span.in(substituted), " \"'", true, true);
    if (!secret.empty()) known_.push_back(to_upper(secret));
  }
  knows_all_ |= cut.is("LOGON");
}

bool Secrets::is_secret(const std::string& variable) const { return secret_.contains(to_upper(variable)); }

bool Secrets::is_secret(const std::string& variable, const std::string& value) const {
  const auto overlaps = [text = to_upper(trim(value))](const std::string& secret) {
    return secret.find(text) != std::string::npos || text.find(secret) != std::string::npos;
  };
  return is_secret(variable) && (!knows_all_ || std::ranges::any_of(known_, overlaps));
}

}  // namespace mload
