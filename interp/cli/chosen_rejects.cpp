#include "interp/cli/chosen_rejects.hpp"

#include <algorithm>
#include <utility>

namespace mload {

ChosenRejects::ChosenRejects(Database& database, const Rejects& rejects, const OperatorOptions& options)
    : database_(database), rejects_(rejects), options_(options) {
  for (const PastImport& past : rejects.load.imports) inputs_.emplace_back(past, options.moved_inputs);
}

std::uint64_t ChosenRejects::read(bool early, const std::function<void(const Reject&)>& take) {
  std::uint64_t passed_over = 0;
  for (const Table& table : rejects_.tables) {
    if (table.find("HostData").has_value() != early) continue;
    read_error_rows(database_, table, [&](const StoredError& row) {
      if (options_.import != 0 && options_.import != row.origin.import) return;
      if (!options_.codes.empty() && std::ranges::count(options_.codes, row.code) == 0) {
        ++passed_over;
        return;
      }
      const FoundCause found = find_cause(row, rejects_.load.causes);
      const auto import = static_cast<std::size_t>(row.origin.import - 1);
      // A UV row with no cause is from a load that kept no history, so its record is in some other input.
      const bool has_input = import < inputs_.size() && (early || found.cause != nullptr);
      take({table, row, found, further_causes(row, rejects_.load.causes), has_input ? inputs_[import] : unknown_input_,
            update_for(row)});
    });
  }
  return passed_over;
}

bool ChosenRejects::has_input_at(const std::string& path) const {
  return std::ranges::any_of(inputs_, [&path](const PastInput& input) { return input.is_at(path); });
}

ChosenRejects::Update ChosenRejects::update_for(const ErrorRow& row) const {
  const std::vector<PastLoad::HalfApplied>& halves = rejects_.load.half_applied;
  const auto half = std::ranges::find(halves, row.origin, &PastLoad::HalfApplied::insert);
  if (!row.is_early || half == halves.end()) return Update::none;
  const std::vector<std::uint64_t>& records = half->first_records;
  if (std::ranges::binary_search(records, row.record)) return Update::made;
  return records.size() == Tally::records_noted && records.back() < row.record ? Update::unknown : Update::not_made;
}

}  // namespace mload
