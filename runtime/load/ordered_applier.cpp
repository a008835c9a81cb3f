#include "runtime/load/ordered_applier.hpp"

#include <algorithm>
#include <map>

#include "runtime/load/effects.hpp"
#include "runtime/load/likeness.hpp"
#include "runtime/load/row_order.hpp"

namespace mload {

OrderedApplier::OrderedApplier(Database& database, const LoadPlan& plan, const Stream& stream, Ledger& ledger,
                               const Resources& resources)
    : database_(database),
      plan_(plan),
      ledger_(ledger),
      memory_(2 * resources.batch_memory()),
      live_(database, plan, ledger, resources),
      player_(plan, live_, ledger),
      keys_(plan.targets.size()),
      window_size_(resources.batch_rows),
      arena_(resources.batch_memory()) {
  for (const std::size_t target : stream.targets) keys_[target] = read_ahead_key(plan, target);
  for (const Statement& statement : plan.statements) cascades_.push_back(may_cascade(plan, statement));
}

void OrderedApplier::apply(std::span<const Change> changes) {
  while (!changes.empty()) {
    Window window = next_window(changes);
    if (!fetch(window)) {
      window_size_ = window.changes.size() / 2;
      continue;
    }
    play(window);
    changes = changes.subspan(window.changes.size());
    window_size_ = std::max(window_size_, 2 * window.changes.size());
  }
  live_.flush();
  ledger_.settle();
}

template <typename ValueOf>
bool OrderedApplier::find_likeness(std::size_t target, const ValueOf& value_of) {
  likeness_.assign(std::to_string(target)) += ':';
  return std::ranges::all_of(keys_[target], [&](std::size_t column) {
    return append_likeness(likeness_, value_of(column), plan_.targets[target].table.columns[column]);
  });
}

OrderedApplier::Window OrderedApplier::next_window(std::span<const Change> rest) {
  arena_.reset();
  Window window;
  bool has_cascaded = false;
  std::size_t size = 0;
  for (; size < std::min(rest.size(), window_size_); ++size) {
    const Statement& statement = *rest[size].statement;
    const bool may_be_reached = has_cascaded && !plan_.targets[statement.target].table.foreign_keys.empty();
    if ((may_be_reached && statement.verb != Verb::insert) || !admit(window, rest[size], size)) break;
    has_cascaded |= cascades_[plan_.number_of(statement)];
  }
  window.changes = rest.first(std::max<std::size_t>(size, 1));
  if (window.readers.size() == 1) window.readers.clear();
  return window;
}

// False if the change may concern the rows of an earlier one, or those of any later one.
bool OrderedApplier::admit(Window& window, const Change& change, std::size_t place) {
  const std::size_t target = change.statement->target;
  const auto value_of = [&change](std::size_t column) { return change.value_for(column); };
  // No lookup finds a row with NULL there, and none is made with a fault.
  const auto is_out_of_reach = [](const Value& value) { return value.is_null() || value.is_fault(); };
  if (keys_[target].empty() || std::ranges::any_of(keys_[target], is_out_of_reach, value_of)) return true;
  if (!find_likeness(target, value_of)) return false;
  const bool is_first = window.first_with_likeness.try_emplace(arena_.copy(likeness_), place).second;
  const auto is_given = [&change](const Lookup& lookup) { return change.parameters[lookup.parameter].is_present(); };
  if (change.statement->verb == Verb::insert || !std::ranges::all_of(change.statement->lookups, is_given)) return true;
  if (is_first) window.readers.push_back(place);
  return is_first;
}

// False if the database refuses a key, or the rows do not fit in memory or cannot be matched to their changes.
bool OrderedApplier::fetch(Window& window) {
  if (window.readers.empty()) return true;
  live_.flush();
  std::map<const Statement*, std::vector<std::size_t>> readers;
  for (const std::size_t reader : window.readers) readers[window.changes[reader].statement].push_back(reader);
  for (const auto& [statement, own_readers] : readers) {
    if (!fetch_for(*statement, own_readers, window)) return false;
  }
  std::ranges::sort(window.fetched, [&](const Fetched& left, const Fetched& right) {
    if (left.change != right.change) return left.change < right.change;
    return compare_rows(plan_.targets[window.changes[left.change].statement->target].table, left.row, right.row) < 0;
  });
  return true;
}

bool OrderedApplier::fetch_for(const Statement& statement, std::span<const std::size_t> readers, Window& window) {
  const Columns looked_up = statement.looked_up();
  std::vector<Row> keys;
  for (const std::size_t reader : readers) keys.push_back(window.changes[reader].values_for(looked_up, arena_));
  bool is_whole = true;
  const auto keep = [&](std::span<const Value> row) {
    if (!find_likeness(statement.target, [row](std::size_t column) { return row[column]; })) return is_whole = false;
    const auto first = window.first_with_likeness.find(likeness_);
    if (first != window.first_with_likeness.end() && window.changes[first->second].statement == &statement)
      window.fetched.push_back({first->second, arena_.keep(row)});
    return is_whole = arena_.used() < memory_;
  };
  const Table& table = plan_.targets[statement.target].table;
  const auto ask = [&] { Writer(database_, table).fetch(looked_up, keys, all_columns(table), true, keep); };
  return !try_writes(database_, ask) && is_whole;
}

void OrderedApplier::play(const Window& window) {
  auto reader = window.readers.begin();
  auto fetched = window.fetched.begin();
  std::vector<Row> rows;
  for (std::size_t place = 0; place < window.changes.size(); ++place) {
    rows.clear();
    for (; fetched != window.fetched.end() && fetched->change == place; ++fetched) rows.push_back(fetched->row);
    const bool is_reader = reader != window.readers.end() && *reader == place;
    if (is_reader) ++reader;
    live_.supply(is_reader ? std::optional<Rows>(rows) : std::nullopt);
    player_.play(window.changes[place]);
  }
}

}  // namespace mload
