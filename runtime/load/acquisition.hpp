#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/load/converter.hpp"
#include "runtime/load/outcome.hpp"
#include "runtime/load/plan.hpp"
#include "runtime/load/spool.hpp"
#include "runtime/load/strategy.hpp"

namespace mload {

// Called in input order, by one thread at a time.
struct AcquisitionEvents {
  std::function<void(std::uint64_t records, std::uint64_t bytes)> progressed = [](std::uint64_t, std::uint64_t) {};
  std::function<void(const FlawedRecord&)> skipped = [](const FlawedRecord&) {};
  std::function<void()> loaded_header = [] {};
};

// Gives `take` each of an import's first records, cut into fields, until it returns false. Returns the fingerprint
// of the whole input if `drains`. For a delete task's one record, and for a look at a file, which may want more fields
// cut than the import uses.
std::string read_first_records(
    const Import& import, const Layout& cut_by, bool drains,
    const std::function<bool(std::uint64_t number, const Cutter& cutter, Frame& frame)>& take);

// Calls its argument with each row of a query.
using RowProducer = std::function<void(const std::function<void(std::span<const Value>)>&)>;

// The acquisition phase: reads a task's inputs into sorted spools of changes and a spool of ET rows. It does not
// touch the database.
class Acquisition {
 public:
  Acquisition(const LoadPlan& plan, const Resources& resources);
  Acquisition(const Acquisition&) = delete;
  Acquisition& operator=(const Acquisition&) = delete;
  ~Acquisition() = default;

  // Reads one import, or as much as ERRLIMIT allows. After a JobError, the counts still say how far it got.
  void read(std::size_t import, const AcquisitionEvents& events);

  // For INSERT ... SELECT: the rows are the inputs of the plan's one statement.
  void read(const RowProducer& produce);

  const std::vector<Stream>& streams() const { return streams_; }
  Spool& changes(std::size_t stream) { return changes_[stream]; }
  Spool& error_rows() { return error_rows_; }
  SpoolSpace& space() { return space_; }
  Outcome& outcome() { return outcome_; }

 private:
  class Pipeline;

  // Returns whether to go on.
  bool take(Converted converted, std::size_t import, const AcquisitionEvents& events);
  bool exceeds_limit(std::uint64_t sent) const;
  bool has_stopped() const { return outcome_.reached_error_limit && plan_.error_limit.stops; }

  const LoadPlan& plan_;
  Resources resources_;
  std::vector<Stream> streams_;
  SpoolSpace space_;
  std::vector<Spool> changes_;
  Spool error_rows_{space_};
  Outcome outcome_;
  std::uint64_t errors_ = 0;
  std::uint64_t sent_ = 0;
};

}  // namespace mload
