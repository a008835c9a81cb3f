#pragma once

#include <string>
#include <vector>

#include "interp/script/job_state.hpp"
#include "interp/script/records.hpp"

// What the history knows of a load that left error rows: enough to explain them, and to read its inputs again.
namespace mload {

struct PastImport {
  Import import;  // with no expressions; and with no layout, if the load left no error rows
  std::string fingerprint;
  std::uint64_t skipped = 0;
  std::string shape;  // equal for imports that can read each other's records
};

struct PastLoad {
  // For each upsert, the records whose UPDATE changed a row, though their INSERT went to ET.
  struct HalfApplied {
    Origin insert;
    std::vector<std::uint64_t> first_records;
  };

  // From a row of the history.
  static PastLoad of(const Json& detail);

  std::vector<PastImport> imports;
  std::vector<Cause> causes;
  std::vector<HalfApplied> half_applied;
};

// For each target, what its history needs beyond the task's record. Stored, so keys may be added but not changed.
Json notes_on_rejects(const LoadPlan& plan, const Outcome& outcome, const JobState& job);

}  // namespace mload
