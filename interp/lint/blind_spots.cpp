#include "interp/lint/blind_spots.hpp"

#include <algorithm>

#include "grammar/lexis.hpp"
#include "interp/lint/guesses.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

bool touches(const Place& place, const std::vector<Place>& places) {
  return std::ranges::any_of(places, [&place](const Place& other) { return overlaps(place, other); });
}

}  // namespace

void BlindSpots::add_guesses(const std::vector<Place>& guesses, const Cut& cut) {
  if (guesses.empty()) return;
  guesses_.insert(guesses_.end(), guesses.begin(), guesses.end());
  guessed_statements_.push_back(cut.place());
  const std::string& text = cut.file->text();
  const std::size_t name = grammar::next_word(text, cut.piece.body.begin + 1);
  const bool has_guessed_name = guesses.front().span.begin <= grammar::skip_word(text, name);
  fields_ |= has_guessed_name && cut.is("FIELD");
  layouts_ |= has_guessed_name && cut.is("LAYOUT");
  labels_ |= cut.is("DML");
}

void BlindSpots::pass_over(const Cut& cut, const Declarations& declarations) {
  if (cut.piece.head.empty() || cut.is("RUN")) return pass_over_anything(declarations);
  const bool is_known = grammar::is_among(cut.piece.head, grammar::command_words);
  tables_ |= !cut.piece.is_command;
  order_ |= declarations.in_task() || grammar::is_among(cut.piece.head, grammar::task_command_words);
  labels_ |= cut.is("DML") || cut.is("BEGIN") || (cut.piece.is_command && !is_known);
  layouts_ |= cut.is("LAYOUT") || (cut.piece.is_command && !is_known);
  fields_ |= cut.is("TABLE") || cut.is("LAYOUT") || (declarations.in_layout() && !is_known);
  if (!cut.is("FIELD")) return;
  const std::string& text = cut.file->text();
  field_names_.insert(grammar::word_at(text, grammar::next_word(text, cut.piece.body.begin + 1)));
}

void BlindSpots::pass_over_anything(const Declarations& declarations) {
  order_ = labels_ = layouts_ = tables_ = true;
  fields_ |= declarations.in_layout();
}

void BlindSpots::begin_task(bool has_guessed_targets) {
  order_ = labels_ = false;
  targets_ = has_guessed_targets;
}

bool BlindSpots::has_guess(const Written& origin) const { return touches(origin.place(), guessed_statements_); }

bool BlindSpots::explains(const ScriptError& error) const {
  if (touches(error.place, guesses_)) return true;
  const std::string name = to_upper(strip(error.place.span.in(error.place.file->text()), ":", true, false));
  switch (error.mistake) {
    case Mistake::order:
    case Mistake::upsert_shape: return order_;
    case Mistake::unknown_layout: return layouts_ || fields_ || !field_names_.empty();
    case Mistake::unknown_label: return labels_;
    case Mistake::unknown_field: return fields_ || field_names_.contains(name);
    case Mistake::missing_value:
    case Mistake::value_count: return fields_ || !field_names_.empty() || touches(error.place, guessed_statements_);
    case Mistake::not_a_target: return targets_;
    case Mistake::unknown_table: return tables_;
    default: return false;
  }
}

}  // namespace mload::lint
