#include "runtime/load/key_group.hpp"

#include <algorithm>

#include "runtime/load/row_order.hpp"

namespace mload {
namespace {

// So many are quicker to go through than to hash or to merge.
constexpr std::ptrdiff_t few_rows = 16;

}  // namespace

KeyGroup::KeyGroup(const Table& table, const Stream& stream, Ledger& ledger, Arena& arena)
    : table_(table), stream_(stream), ledger_(ledger), arena_(arena) {}

void KeyGroup::add_stored(Value* row) { rows_.push_back({row, row, true}); }

void KeyGroup::close() {
  for (const Member& member : rows_) {
    if (!member.stored) {
      inserts_.push_back(member.values);
    } else if (member.changed != nullptr) {
      updates_[member.changed].push_back(member.values);
    }
  }
  rows_.clear();
  row_keys_.reset();
  has_twin_ = false;
}

void KeyGroup::visit(const Change& /*change*/, const std::function<void(Row)>& visitor) {
  // With only some columns fetched no row can fail, so their order cannot show.
  if (rows_.size() > 1 && stream_.fetched.size() == table_.columns.size()) sort_rows();
  for (Member& member : rows_) {
    visited_ = &member;
    visitor(member.values);
  }
  std::erase_if(rows_, [](const Member& member) { return member.erased; });
}

void KeyGroup::sort_rows() {
  const auto precedes = [this](Row left, Row right) { return compare_rows(table_, left, right) < 0; };
  // Between two changes, nearly all rows keep their places.
  const auto unsorted = std::ranges::is_sorted_until(rows_, precedes, &Member::values);
  if (rows_.end() - unsorted > few_rows) {
    std::ranges::stable_sort(rows_, precedes, &Member::values);
    return;
  }
  for (auto next = unsorted; next != rows_.end(); ++next)
    std::rotate(std::ranges::upper_bound(rows_.begin(), next, next->values, precedes, &Member::values), next, next + 1);
}

Fault KeyGroup::find_repetition(const Statement& statement, Row row, Row replaced) {
  if (!has_rows()) return Fault::none;
  const auto is_generated = [row](std::size_t column) { return row[column].is_omitted(); };
  if (!table_.unique_keys.empty()) {
    const auto is_distinct = [&](std::size_t column) {
      return is_generated(column) || (row[column].is_null() && !table_.unique_keys.front().teradata);
    };
    if (replaced != nullptr || std::ranges::any_of(stream_.key, is_distinct)) return Fault::none;
    const bool identical = statement.drops_identical_rows && compare_rows(table_, row, rows_.front().values) == 0;
    return identical ? Fault::duplicate_insert : Fault::unique_key;
  }
  if (!table_.is_set || std::ranges::any_of(stream_.fetched, is_generated)) return Fault::none;
  if (stream_.method == Stream::Method::by_row) return Fault::duplicate_insert;
  if (!holds(row) || (replaced != nullptr && compare_rows(table_, row, replaced) == 0)) return Fault::none;
  return replaced == nullptr ? Fault::duplicate_insert : Fault::duplicate_update;
}

bool KeyGroup::holds(Row row) {
  if (!row_keys_ && std::ssize(rows_) <= few_rows)
    return std::ranges::any_of(
        rows_, [&](const Member& member) { return same_columns(table_, stream_.fetched, row, member.values); });
  if (!row_keys_) {
    row_keys_.emplace();
    for (const Member& member : rows_) row_keys_->insert(whole_row_key(table_, member.values));
  }
  return row_keys_->contains(whole_row_key(table_, row));
}

void KeyGroup::write(const Write& write) {
  const Verb verb = write.statement->verb;
  ledger_.count(write);
  if (row_keys_ && verb != Verb::insert) row_keys_->extract(whole_row_key(table_, visited_->values));
  if (row_keys_ && verb != Verb::erase) row_keys_->insert(whole_row_key(table_, write.row));
  if (verb == Verb::insert) return rows_.push_back({write.row, nullptr, false});
  if (verb == Verb::update) return update(*visited_, write);
  visited_->erased = true;
  if (visited_->stored) deletes_.push_back(visited_->values);
}

void KeyGroup::update(Member& member, const Write& write) {
  if (member.own_values == nullptr)
    member.values = member.own_values = arena_.copy({member.values, table_.columns.size()});
  for (const auto& [column, value] : write.statement->assignments) {
    // A parameter lasts as long as its batch, but computed text only until the next row.
    const Value& assigned = write.row[column];
    const bool fleeting = value->form != Expr::Form::input && assigned.state() == Value::State::text;
    member.own_values[column] = fleeting ? Value::text(arena_.copy(assigned.text()), assigned.known_plain()) : assigned;
  }
  member.changed = with_assigned(member.changed, *write.statement);
}

// Sets of columns are shared, so that rows with the same set are found by its address.
const Columns* KeyGroup::with_assigned(const Columns* changed, const Statement& statement) {
  const Columns*& known = unions_[{changed, &statement}];
  if (known != nullptr) return known;
  std::set<std::size_t> columns;
  if (changed != nullptr) columns.insert(changed->begin(), changed->end());
  for (const Assignment& assignment : statement.assignments) columns.insert(assignment.column);
  return known = &*column_sets_.emplace(columns.begin(), columns.end()).first;
}

std::size_t KeyGroup::stored_rows_written() const {
  std::size_t count = deletes_.size();
  for (const auto& [changed, rows] : updates_) count += rows.size();
  return count;
}

void KeyGroup::send(const Writer& writer) const {
  writer.erase(deletes_);
  for (const auto& [changed, rows] : updates_) writer.update(*changed, rows);
  writer.insert(inserts_);
}

void KeyGroup::clear() {
  close();
  inserts_.clear();
  updates_.clear();
  deletes_.clear();
}

}  // namespace mload
