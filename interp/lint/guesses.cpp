#include "interp/lint/guesses.hpp"

#include <algorithm>
#include <map>

#include "grammar/lexis.hpp"
#include "grammar/parse.hpp"

namespace mload::lint {
namespace {

constexpr int most_attempts = 24;

enum class Shape : std::uint8_t { name, number, string };

std::string spelling(const std::string& variable, Shape shape) {
  return shape == Shape::name ? "unknown_" + variable : shape == Shape::number ? "1" : "'unknown'";
}

// The guess that the parser stumbled at or directly after. Any other may have been all that it should be.
const Place* suspect(const std::vector<Place>& guesses, const Place& error) {
  const auto is_before = [&error](const Place& guess) {
    return guess.span.begin < std::max(error.span.end, error.span.begin + 1);
  };
  const auto last = std::find_if(guesses.rbegin(), guesses.rend(), is_before);
  if (last == guesses.rend()) return nullptr;
  const std::string& text = error.file->text();
  return grammar::next_word(text, last->span.end) >= error.span.begin ? &*last : nullptr;
}

std::variant<ast::Command, ast::Sql> parse(const Written& written) {
  if (written.is_command()) return grammar::parse_command(written.text());
  return grammar::parse_sql(written.text());
}

}  // namespace

bool overlaps(const Place& place, const Place& other) {
  return place.file == other.file && place.span.begin < other.span.end && other.span.begin < place.span.end;
}

Reading read_with_guesses(
    const Cut& cut,
    const std::function<std::optional<std::string>(const grammar::Reference&, const Place&)>& value_of) {
  std::map<std::size_t, Shape> shapes;
  Reading reading;
  const auto substitute = [&](const grammar::Reference& reference) -> std::optional<std::string> {
    if (reference.in_comment) return std::nullopt;
    const Place place = cut.place(reference.span);
    if (std::optional<std::string> value = value_of(reference, place)) return value;
    reading.guesses.push_back(place);
    return spelling(reference.name, shapes[place.span.begin]);
  };
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    reading.guesses.clear();
    reading.origin = std::make_shared<Written>(cut.file, cut.piece, substitute);
    if (cut.piece.head.empty() && !reading.guesses.empty()) break;
    try {
      reading.tree = reading.origin->locate([&reading] { return parse(*reading.origin); });
      break;
    } catch (const ScriptError& error) {
      const Place* guess = suspect(reading.guesses, error.place);
      if (guess == nullptr) reading.error = error;
      if (guess == nullptr || shapes[guess->span.begin] == Shape::string) break;
      shapes[guess->span.begin] = shapes[guess->span.begin] == Shape::name ? Shape::number : Shape::string;
    }
  }
  return reading;
}

}  // namespace mload::lint
