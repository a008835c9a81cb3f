#include "support/load_model.hpp"

#include <algorithm>

namespace mload::test {

void LoadModel::load(const std::vector<ModelRecord>& records) {
  outcome = {};
  record_ = 0;
  for (const ModelRecord& record : records) {
    ++record_;
    statement_ = 0;
    label_ = &labels_[record.label];
    for (const Action action : label_->statements) {
      ++statement_;
      play(action, record);
    }
  }
}

void LoadModel::play(Action action, const ModelRecord& record) {
  const bool reads_b = action == Action::insert || action == Action::assign || action == Action::upsert;
  if (record.bad_b && reads_b) return outcome.acquisition_errors.push_back(place());
  if (action == Action::insert) return insert(record.values);

  const std::vector<std::size_t> matches = find(action, record.values);
  if (matches.empty() && action == Action::upsert) {
    ++statement_;
    insert(record.values);
  } else if (matches.empty()) {
    if (label_->mark_missing) reject();
  } else if (action == Action::erase) {
    erase(matches);
  } else {
    for (const std::size_t index : matches) update(action, index, record.values);
  }
}

std::vector<std::size_t> LoadModel::find(Action action, const ModelRow& given) {
  std::ranges::sort(rows);
  std::vector<std::size_t> matches;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool passes = action != Action::conditional || (rows[i].a && given.a && rows[i].a < given.a);
    if (given.k && rows[i].k == given.k && passes) matches.push_back(i);
  }
  return matches;
}

void LoadModel::insert(const ModelRow& row) {
  if (!admits(row, nullptr)) return;
  rows.push_back(row);
  ++outcome.inserts;
}

void LoadModel::update(Action action, std::size_t index, const ModelRow& given) {
  ModelRow row = rows[index];
  if (action == Action::assign || action == Action::upsert) row.b = given.b;
  if (action == Action::conditional) row.a = given.a;
  if (action == Action::rekey) row.k = given.a;
  if (action == Action::increase && row.a) ++*row.a;
  if (action == Action::increase && row.b) *row.b *= 100;
  if (row.b > 32767 || (row.k != rows[index].k && is_referenced(rows[index]))) return reject();
  if (!admits(row, &rows[index])) return;
  rows[index] = row;
  ++outcome.updates;
}

void LoadModel::erase(const std::vector<std::size_t>& matches) {
  if (is_referenced(rows[matches.front()])) return reject();
  const auto first = rows.begin() + static_cast<std::ptrdiff_t>(matches.front());
  rows.erase(first, first + static_cast<std::ptrdiff_t>(matches.size()));
  outcome.deletes += static_cast<int>(matches.size());
}

bool LoadModel::is_referenced(const ModelRow& row) const {
  return rules_.a_names_a_k && std::ranges::any_of(rows, [&](const ModelRow& other) { return other.a == row.k; });
}

// Logs the row if it is refused.
bool LoadModel::admits(const ModelRow& row, const ModelRow* replaced) {
  const auto another = [&](auto is) {
    return std::ranges::any_of(rows, [&](const ModelRow& other) { return &other != replaced && is(other); });
  };
  const bool is_orphan =
      rules_.a_names_a_k && row.a && row.a != row.k && !another([&](auto& other) { return other.k == row.a; });
  const bool breaks_rule = is_orphan || (rules_.a_below_6 && row.a >= 6);
  const bool is_twin = rules_.set && another([&](auto& other) { return other == row; });
  const bool repeats =
      (rules_.unique_k && another([&](auto& other) { return other.k == row.k; })) ||
      (rules_.unique_b && (row.b || !rules_.nulls_differ) && another([&](auto& other) { return other.b == row.b; }));
  if (breaks_rule || repeats || (is_twin && label_->mark_duplicates)) reject();
  return !breaks_rule && !is_twin && !repeats;
}

}  // namespace mload::test
