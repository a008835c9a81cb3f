#include "runtime/load/key_spellings.hpp"

#include <algorithm>
#include <unordered_set>

#include "runtime/value/key.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// Each letter doubles the spellings of a key.
constexpr std::size_t most_letters = 5;

char32_t other_case(char32_t letter) {
  if (letter < 0x80) return letter;
  if (const char32_t upper = to_upper(letter); upper != letter) return upper;
  return to_upper(to_lower(letter)) == letter ? to_lower(letter) : letter;
}

std::size_t count_letters(const Column& column, const Value& value) {
  if (column.equality != Equality::folded || column.type.case_specific || value.state() != Value::State::text ||
      value.known_plain() || is_plain(value.text())) {
    return 0;
  }
  return static_cast<std::size_t>(
      std::ranges::count_if(to_code_points(value.text()), [](char32_t c) { return other_case(c) != c; }));
}

}  // namespace

bool has_other_spellings(const Column& column, const Value& value) { return count_letters(column, value) > 0; }

KeySpellings::KeySpellings(const Table& table, const Columns& key, Rows keys, bool database_folds_all_letters)
    : rows_(keys) {
  Columns asked;
  std::size_t letters = 0;
  bool changed = false;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const Column& column = table.columns[key[i]];
    std::size_t most = 0;
    if (column.equality == Equality::folded && !database_folds_all_letters) {
      for (const Row row : keys) most = std::max(most, count_letters(column, row[i]));
    }
    changed |= most > 0;
    if (letters + most > most_letters) continue;
    letters += most;
    slots_.push_back({&column, i, Comparison::as_key});
    asked.push_back(key[i]);
  }
  indexed_ = table.has_index_on(asked);
  if (!changed) return;

  std::unordered_set<std::string> seen;
  for (const Row row : keys) {
    std::string shortened;
    for (const Slot& slot : slots_) append_key(shortened, row[slot.index], slot.column->type);
    std::vector<Value> values(row, row + key.size());
    if (seen.insert(shortened).second) add_spellings(values, 0);
  }
  rows_ = spelt_;
}

void KeySpellings::add_spellings(std::vector<Value>& row, std::size_t slot) {
  if (slot == slots_.size()) return spelt_.push_back(arena_.copy(row));
  Value& value = row[slots_[slot].index];
  const std::size_t letters = count_letters(*slots_[slot].column, value);
  if (letters == 0) return add_spellings(row, slot + 1);
  const std::u32string characters = to_code_points(value.text());
  for (std::size_t choice = 0; choice < std::size_t{1} << letters; ++choice) {
    std::string spelling;
    std::size_t bits = choice;
    for (const char32_t character : characters) {
      const char32_t other = other_case(character);
      append_utf8(spelling, (bits & 1U) != 0 ? other : character);
      bits >>= other == character ? 0U : 1U;
    }
    value = Value::text(arena_.copy(spelling));
    add_spellings(row, slot + 1);
  }
}

}  // namespace mload
