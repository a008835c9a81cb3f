#include "runtime/load/keyed_applier.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/db/dialect.hpp"
#include "runtime/value/key.hpp"

namespace mload {
namespace {

constexpr std::size_t any_size = std::numeric_limits<std::size_t>::max() / 2;

// Puts every key's first change before any key's second, and so on, so that each round can be written at once.
void arrange_in_rounds(std::span<Change> changes) {
  std::vector<std::pair<std::size_t, Change>> rounds;
  rounds.reserve(changes.size());
  for (const Change& change : changes) {
    const bool repeats = !rounds.empty() && rounds.back().second.key == change.key;
    rounds.emplace_back(repeats ? rounds.back().first + 1 : 0, change);
  }
  std::ranges::stable_sort(rounds, {}, [](const auto& pair) { return pair.first; });
  std::ranges::transform(rounds, changes.begin(), [](const auto& pair) { return pair.second; });
}

// Key bytes that no row of the table exceeds. New keys mostly follow the old ones, and then need no search.
std::string find_ceiling(Database& database, const Table& table, const Columns& key) {
  if (database.dialect().is_empty(table)) return "";
  const Column& first = table.columns[key.front()];
  std::string ceiling;
  if ((first.type.is_integer() || first.type.kind == Kind::date) && table.has_index_on({key.front()})) {
    const Dialect& dialect = database.dialect();
    const std::string highest = dialect.readable("max(" + dialect.quote(first.name) + ")", first.type);
    database.query("SELECT " + highest + " FROM " + table.sql, std::array{first.type}, [&](std::span<const Value> row) {
      if (row[0].is_present() && row[0].fits_64_bits()) append_key(ceiling, row[0], first.type);
      return true;
    });
  }
  return ceiling + '\xFF';  // no value's bytes begin with it
}

}  // namespace

KeyedApplier::KeyedApplier(Database& database, const LoadPlan& plan, const Stream& stream, Ledger& ledger,
                           const Resources& resources)
    : database_(database),
      table_(plan.targets[stream.targets.front()].table),
      stream_(stream),
      ledger_(ledger),
      resources_(resources),
      writer_(database, table_),
      presumption_(database, table_, stream),
      ceiling_(find_ceiling(database, table_, stream.key)),
      arena_(resources.batch_memory()),
      group_(table_, stream, ledger, arena_),
      player_(plan, group_, ledger),
      live_(database, plan, ledger, resources),
      live_player_(plan, live_, ledger),
      set_members_(writer_, table_, stream, 2 * resources.batch_memory()),
      window_size_(any_size) {}

void KeyedApplier::apply(std::span<Change> changes) {
  if (stream_.method == Stream::Method::by_row) {
    if (changes.front().key < last_key_) set_members_.forget();
    set_members_.mark({changes.begin(), std::ranges::upper_bound(changes, ceiling_, {}, &Change::key)});
  }
  if (!stream_.nets) arrange_in_rounds(changes);
  for (std::span<const Change> rest = changes; !rest.empty();) {
    const std::span<const Change> window = next_window(rest);
    if (attempt(window)) {
      last_key_has_rows_ = played_key_has_rows_;
      window_size_ = std::min(window_size_ * 2, any_size);
    } else if (window.size() > 1) {
      window_size_ = window.size() / 2;
      continue;
    } else {
      live_player_.play(window.front());
      live_.flush();
      last_key_has_rows_ = false;  // by row, only a refused insert comes here
      window_size_ = 1;
    }
    last_key_ = window.back().key;
    if (last_key_ > ceiling_) ceiling_ = last_key_;
    rest = rest.subspan(window.size());
  }
}

std::span<const Change> KeyedApplier::next_window(std::span<const Change> rest) const {
  rest = rest.first(std::min(rest.size(), window_size_));
  if (stream_.nets) return rest;
  const auto last = std::ranges::adjacent_find(rest, std::greater_equal{}, &Change::key);
  return last == rest.end() ? rest : std::span(rest.begin(), last + 1);
}

bool KeyedApplier::attempt(std::span<const Change> window) {
  find_keys(window);
  const auto is_tested = [this](const Key& key) { return presumption_.tests(key.changes.front()); };
  if (presumption_.is_warranted() && std::ranges::all_of(keys_to_seek(), is_tested))
    return succeeds([this] { play_on_presumed_rows(); });
  return succeeds([this] {
    fetch();
    play();
    group_.send(writer_);
  });
}

// False if the work is refused, and so leaves no trace.
bool KeyedApplier::succeeds(const std::function<void()>& work) {
  ledger_.settle();
  ledger_.mark();
  arena_.reset();
  group_.clear();
  fetched_.clear();
  const bool refused = try_writes(database_, work).has_value();
  if (refused) ledger_.undo();
  return !refused;
}

void KeyedApplier::find_keys(std::span<const Change> window) {
  keys_.clear();
  for (std::size_t first = 0, next = 0; first < window.size(); first = next) {
    next = first + 1;
    while (next < window.size() && window[next].key == window[first].key) ++next;
    keys_.push_back({window[first].key, window.subspan(first, next - first)});
  }
}

std::span<const KeyedApplier::Key> KeyedApplier::keys_to_seek() const {
  return {keys_.begin(), std::ranges::upper_bound(keys_, ceiling_, {}, &Key::bytes)};
}

void KeyedApplier::play_on_presumed_rows() try {
  for (const Key& key : keys_to_seek())
    fetched_.push_back({fetched_.size(), presumption_.row_for(key.changes.front(), arena_)});
  play();
  if (group_.stored_rows_written() < fetched_.size()) throw Miscount("a presumed row is not put to the test");
  group_.send(presumption_.writer());
} catch (const Miscount& miscount) {
  presumption_.give_up();
  throw DatabaseError(Fault::refused, miscount.what());
}

// NULL matches no WHERE clause, and repeats only a key or a row under Teradata's rules.
bool KeyedApplier::is_worth_fetching(const Key& key) const {
  const bool nulls_repeat = table_.unique_keys.empty() ? table_.is_set : table_.unique_keys.front().teradata;
  return nulls_repeat || std::ranges::all_of(stream_.key, [&](std::size_t column) {
           return key.changes.front().value_for(column).is_present();
         });
}

void KeyedApplier::fetch() {
  if (stream_.method == Stream::Method::by_row) return;
  const std::span<const Key> sought = keys_to_seek();
  std::vector<Row> key_rows;
  for (const Key& key : sought) {
    if (is_worth_fetching(key)) key_rows.push_back(key.changes.front().values_for(stream_.key, arena_));
  }
  std::string bytes;
  auto likely = sought.begin();  // rows mostly come back in the order of their keys
  writer_.fetch(stream_.key, key_rows, stream_.fetched, !stream_.inserts_only, [&](std::span<const Value> row) {
    bytes.clear();
    for (const std::size_t column : stream_.key) append_key(bytes, row[column], table_.columns[column].type);
    if (likely == sought.end() || likely->bytes != bytes)
      likely = std::ranges::lower_bound(sought, bytes, {}, &Key::bytes);
    if (likely == sought.end() || likely->bytes != bytes) return true;
    fetched_.push_back({static_cast<std::size_t>(likely++ - sought.begin()), arena_.keep(row)});
    return !is_overfull();
  });
  if (!std::ranges::is_sorted(fetched_, {}, &Fetched::key)) std::ranges::sort(fetched_, {}, &Fetched::key);
  require_room();
  if (!sought.empty()) presumption_.note_fetch(fetched_.size() == sought.size());
}

void KeyedApplier::require_room() const {
  if (is_overfull()) throw DatabaseError(Fault::refused, "the rows do not fit in memory");
}

void KeyedApplier::play() {
  auto stored = fetched_.begin();
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const Key& key = keys_[i];
    for (; stored != fetched_.end() && stored->key == i; ++stored) group_.add_stored(stored->row);
    const bool continues =
        stream_.method == Stream::Method::by_row && i == 0 && last_key_has_rows_ && key.bytes == last_key_;
    if (continues || key.changes.front().already_stored) group_.add_twin();
    for (const Change& change : key.changes) {
      player_.play(change);
      require_room();
    }
    played_key_has_rows_ = group_.has_rows();
    group_.close();
  }
}

}  // namespace mload
