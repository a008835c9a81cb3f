#include "runtime/load/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/db/dialect.hpp"
#include "runtime/db/row_sql.hpp"
#include "runtime/load/key_spellings.hpp"

namespace mload {
namespace {

// Calls `visit` for the rows that agree on which of some values pass `test`. Nearly always that is all of them.
template <typename Test, typename Visit>
void for_each_pattern(Rows rows, const std::vector<std::size_t>& indexes, Test test, Visit visit) {
  if (rows.empty()) return;
  const auto pattern_of = [&](Row row) {
    std::vector<bool> pattern;
    pattern.reserve(indexes.size());
    for (const std::size_t index : indexes) pattern.push_back(test(row[index]));
    return pattern;
  };
  const auto like_first = [&](Row row) {
    return std::ranges::all_of(indexes,
                               [&](std::size_t index) { return test(row[index]) == test(rows.front()[index]); });
  };
  if (indexes.empty() || std::ranges::all_of(rows, like_first)) return visit(pattern_of(rows.front()), rows);
  std::map<std::vector<bool>, std::vector<Row>> groups;
  for (const Row row : rows) groups[pattern_of(row)].push_back(row);
  for (const auto& [pattern, group] : groups) visit(pattern, group);
}

// NULL cannot be matched with =, so rows with NULLs in different places need different statements.
void for_each_match(const Slots& slots, Rows rows, const std::function<void(Match, Rows)>& visit) {
  std::vector<std::size_t> indexes;
  for (const Slot& slot : slots) indexes.push_back(slot.index);
  for_each_pattern(
      rows, indexes, [](const Value& value) { return value.is_present(); },
      [&](const std::vector<bool>& present, Rows alike) {
        Match match;
        for (std::size_t i = 0; i < slots.size(); ++i) {
          if (present[i]) {
            match.equal.push_back(slots[i]);
          } else {
            match.null.push_back(slots[i]);
          }
        }
        visit(std::move(match), alike);
      });
}

}  // namespace

Writer::Writer(Database& database, const Table& table) : database_(database), table_(table) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].has_database_default || table.columns[i].generated != Generated::no) optional_.push_back(i);
  }
}

void Writer::fetch(const Columns& key, Rows keys, const Columns& wanted, bool with_locator, const RowSink& sink) const {
  std::vector<const Column*> columns;
  std::vector<std::size_t> places = wanted;
  for (const std::size_t column : wanted) columns.push_back(&table_.columns[column]);
  for (std::size_t i = 0; with_locator && i < table_.locator.size(); ++i) {
    columns.push_back(&table_.locator[i]);
    places.push_back(table_.columns.size() + i);
  }
  std::vector<Value> row(row_width(), Value::omitted());
  bool goes_on = true;
  const RowSink spread = [&](std::span<const Value> values) {
    for (std::size_t i = 0; i < values.size(); ++i) row[places[i]] = values[i];
    return goes_on = sink(row);
  };
  const KeySpellings spellings(table_, key, keys, database_.dialect().folds_all_letters());
  for_each_match(spellings.slots(), spellings.rows(), [&](Match match, Rows alike) {
    match.indexed = spellings.is_indexed();
    if (goes_on) database_.fetch(table_, columns, match, alike, spread);
  });
}

bool Writer::omit_the_same(Row left, Row right) const {
  return std::ranges::all_of(optional_, [=](std::size_t i) { return left[i].is_omitted() == right[i].is_omitted(); });
}

Slots Writer::given_values(Row row) const {
  Slots slots;
  for (std::size_t i = 0; i < table_.columns.size(); ++i) {
    if (!row[i].is_omitted()) slots.push_back({&table_.columns[i], i});
  }
  return slots;
}

void Writer::insert_each(Rows rows, const std::function<void(std::size_t)>& taken_by_trigger) const {
  const Slots slots = given_values(rows.front());
  if (slots.empty()) return insert(rows);
  const std::vector<std::uint64_t> counts = database_.insert_each(table_, slots, rows);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0 && !table_.is_view) taken_by_trigger(i);
  }
}

void Writer::insert(Rows rows) const {
  for_each_pattern(
      rows, optional_, [](const Value& value) { return value.is_omitted(); },
      [&](const std::vector<bool>&, Rows alike) {
        const Slots slots = given_values(alike.front());
        check_count(slots.empty() ? insert_defaults(alike.size()) : database_.insert(table_, slots, alike),
                    alike.size(), "inserted");
      });
}

std::uint64_t Writer::insert_defaults(std::size_t count) const {
  const std::string sql = fmt::format("INSERT INTO {} {}", table_.sql, database_.dialect().default_row());
  std::uint64_t inserted = 0;
  for (std::size_t i = 0; i < count; ++i) inserted += database_.execute(sql);
  return inserted;
}

void Writer::update(const Columns& changed, Rows rows) const {
  // A foreign key could make the delete cascade, so there the database is left to refuse.
  if (moves_between_shards(table_, changed) && !table_.is_referenced) {
    erase(rows);
    return insert(rows);
  }
  Slots slots;
  for (const std::size_t column : changed) slots.push_back({&table_.columns[column], column});
  for_each_locating(rows, [&](const Match& match, Rows alike) {
    const std::uint64_t count = database_.update(table_, slots, match, alike);
    if (database_.dialect().counts_unchanged_rows() || count > alike.size())
      check_count(count, alike.size(), "updated");
  });
}

void Writer::erase(Rows rows) const {
  for_each_locating(rows, [&](const Match& match, Rows alike) {
    check_count(database_.erase(table_, match, alike), alike.size(), "deleted");
  });
}

void Writer::for_each_locating(Rows rows, const std::function<void(const Match&, Rows)>& write) const {
  Slots slots;
  for (std::size_t i = 0; i < table_.locator.size(); ++i)
    slots.push_back({&table_.locator[i], table_.columns.size() + i});
  for (const Row row : rows) {
    if (std::ranges::none_of(slots, [row](const Slot& slot) { return row[slot.index].is_fault(); })) continue;
    throw JobError(fmt::format(
        "a row of {} cannot be located, because it holds a value that is not of its column's type", table_.name.shown));
  }
  if (table_.located_by_value) return for_each_locating_by_value(slots, rows, write);
  for_each_match(slots, rows, write);
}

// An index serves only the comparison that it was made for. A unique one settles the matter, unless NULL is in it.
void Writer::for_each_locating_by_value(Slots slots, Rows rows,
                                        const std::function<void(const Match&, Rows)>& write) const {
  const bool is_unique = !table_.unique_keys.empty();
  Slots indexed;
  for (const std::size_t i : is_unique                ? table_.unique_keys.front().columns
                             : table_.indexes.empty() ? Columns{}
                                                      : table_.indexes.front()) {
    const bool folds = table_.columns[i].equality == Equality::folded;
    indexed.push_back(folds ? Slot{&table_.columns[i], slots[i].index, Comparison::as_key} : slots[i]);
  }
  for (Slot& slot : slots) slot.comparison = Comparison::identical;
  for_each_match(indexed, rows, [&](const Match& by_index, Rows alike) {
    if (is_unique && by_index.null.empty()) return write(by_index, alike);
    for_each_match(joined(indexed, slots), alike, [&](Match match, Rows same_nulls) {
      match.by_value = true;
      write(match, same_nulls);
    });
  });
}

void Writer::check_count(std::uint64_t changed, std::size_t expected, std::string_view verb) const {
  if (table_.has_triggers && !table_.is_view && changed < expected) taken_by_triggers_ += expected - changed;
  // A cascade may get to a row first.
  if (changed == expected || table_.has_triggers ||
      (changed < expected && verb == "deleted" && table_.references(table_)))
    return;
  throw Miscount(
      fmt::format("the database {} {} rows of {} where {} were expected", verb, changed, table_.name.shown, expected),
      table_.located_by_value
          ? "its rows have no key to tell them apart; give it one, or load the table behind the view"
          : "");
}

// Halving after a refusal and doubling after a success keeps the work linear, however many rows are refused.
void write_around_refusals(Database& database, std::size_t count,
                           const std::function<void(std::size_t, std::size_t)>& write,
                           const std::function<void(std::size_t, const DatabaseError&)>& refused) {
  for (std::size_t first = 0, window = count; first < count;) {
    const std::size_t size = std::min(window, count - first);
    const std::optional<DatabaseError> refusal = try_writes(database, [&] { write(first, size); });
    if (refusal && size == 1) refused(first, *refusal);
    if (!refusal || size == 1) first += size;
    window = refusal ? std::max<std::size_t>(size / 2, 1) : size * 2;
  }
}

}  // namespace mload
