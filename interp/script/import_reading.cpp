#include "interp/script/import_reading.hpp"

#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "interp/listing/task_messages.hpp"
#include "runtime/stop_request.hpp"

namespace mload {
namespace {

constexpr std::size_t flaws_listed = 3;

class ImportReporter {
 public:
  ImportReporter(const TaskDeclaration& task, const LoadPlan& plan, std::size_t number, JobState& job)
      : tree_(task.imports[number].import.tree),
        import_(plan.imports[number]),
        number_(number + 1),
        job_(job),
        listing_(job.listing),
        checkpoint_rate_(static_cast<std::uint64_t>(task.begin.tree.checkpoint)) {
    std::error_code unknown;
    const std::uintmax_t size = std::filesystem::file_size(import_.path, unknown);
    if (!unknown && !is_compressed(import_.path)) size_ = static_cast<double>(size);
  }

  void progressed(std::uint64_t records, std::uint64_t bytes) {
    progress_.show(size_ > 0 ? static_cast<double>(bytes) / size_ : -1, records);
    if (!is_checkpoint_due(records) || listing_.is_brief()) return;
    checkpoint_records_ = records;
    checkpoint_time_ = Clock::now();
    listing_.note(fmt::format("{} of IMPORT {} read so far.", counted(records, "record"), number_));
  }

  void skipped(const FlawedRecord& record, const Envelope& envelope) {
    if (!record.problem.empty() && ++flaws_ <= flaws_listed) {
      listing_.message(1808, fmt::format("Record {} of Import {} rejected due to following error:\nIt {}.",
                                         record.number, number_, record.problem));
    }
    if (!import_.keeps_flawed_records) return;
    RecordFormat format = import_.format;
    format.envelope = envelope;
    const bool has_file = !tree_.error_file.text.empty() && !job_.session.site.dry_run;
    (has_file ? job_.channels.open(job_.output_path(tree_.error_file.text), "", return_code::fatal)
              : Channel::standard_error())
        .write(framed(std::string(record.bytes), format));
  }

  void loaded_header() const {
    if (tree_.from) return;
    listing_.warn(fmt::format(
        "Record 1 of '{}' spells the names of its fields, and is loaded as data; if it is a header, FROM 2 skips it.",
        import_.name));
  }

  void finished(const Outcome& outcome) const {
    if (!outcome.reached_error_limit) {
      listing_.message(826, fmt::format("A checkpoint has been taken, recording that end of file\nhas been reached for "
                                        "IMPORT {} of this MultiLoad Import task.",
                                        number_));
    }
    list_import(listing_, outcome, number_ - 1);
    if (outcome.imports[number_ - 1].considered == 0)
      listing_.warn(fmt::format("'{}' has no records to load.", import_.name));
    if (const std::uint64_t rejected = outcome.imports[number_ - 1].rejected; rejected > 0) {
      listing_.diagnose(fmt::format("mload: {} of '{}' skipped, as NOSTOP allows",
                                    counted(rejected, "malformed record"), import_.name));
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  // CHECKPOINT only says how often to report: in minutes below 60, and otherwise in records.
  bool is_checkpoint_due(std::uint64_t records) const {
    if (checkpoint_rate_ >= ast::Begin::least_checkpoint_records)
      return records / checkpoint_rate_ > checkpoint_records_ / checkpoint_rate_;
    return checkpoint_rate_ > 0 && Clock::now() - checkpoint_time_ >= std::chrono::minutes(checkpoint_rate_);
  }

  const ast::Import& tree_;
  const Import& import_;
  std::size_t number_;  // from 1
  JobState& job_;
  Listing& listing_;
  Progress progress_{"Reading"};
  double size_ = 0;  // if it is known
  std::size_t flaws_ = 0;
  std::uint64_t checkpoint_rate_;
  std::uint64_t checkpoint_records_ = 0;
  Clock::time_point checkpoint_time_ = Clock::now();
};

}  // namespace

void read_import(const TaskDeclaration& task, const LoadPlan& plan, std::size_t number, Acquisition& acquired,
                 JobState& job, const std::function<void()>& after_block) {
  ImportReporter reporter(task, plan, number, job);
  const auto progressed = [&](std::uint64_t records, std::uint64_t bytes) {
    heed_stop_request();
    reporter.progressed(records, bytes);
    after_block();
  };
  try {
    acquired.read(
        number,
        {progressed, [&](const FlawedRecord& record) { reporter.skipped(record, acquired.outcome().envelopes.back()); },
         [&reporter] { reporter.loaded_header(); }});
  } catch (const JobError&) {
    if (acquired.outcome().imports[number].considered > 0) list_import(job.listing, acquired.outcome(), number);
    throw;
  }
  reporter.finished(acquired.outcome());
}

}  // namespace mload
