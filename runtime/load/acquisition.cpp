#include "runtime/load/acquisition.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/job_error.hpp"
#include "runtime/load/change.hpp"
#include "runtime/load/parameters.hpp"
#include "runtime/value/key.hpp"

namespace mload {

// Workers take turns to read a block, convert it at leisure, and hand the results over in input order.
class Acquisition::Pipeline {
 public:
  Pipeline(Acquisition& owner, std::size_t number, const AcquisitionEvents& events)
      : owner_(owner),
        number_(number),
        import_(owner.plan_.imports[number]),
        events_(events),
        reader_(import_.name, import_.open(), import_.format, import_.layout, owner.resources_.block_size(),
                import_.last_record) {}

  void run() {
    owner_.outcome_.envelopes.push_back(reader_.envelope());
    work(true);
    helpers_.clear();
    owner_.outcome_.envelopes.back() = reader_.envelope();
    if (failure_) std::rethrow_exception(failure_);
    if (owner_.has_stopped()) return;
    reader_.drain();
    owner_.outcome_.fingerprints.push_back(reader_.fingerprint());
  }

 private:
  struct Turn {
    std::uint64_t ticket;
    std::uint64_t bytes_read;
    std::exception_ptr failure;
  };

  void work(bool leads) {
    try {
      Converter converter(owner_.plan_, owner_.streams_, import_, reader_.format());
      Block block;
      while (const std::optional<Turn> turn = read_block(block)) {
        // A file of one block is done before a thread could start.
        while (leads && turn->ticket > 0 && helpers_.size() + 1 < owner_.resources_.threads) {
          helpers_.emplace_back([this] { work(false); });
        }
        hand_over(turn->failure ? Converted{.failure = turn->failure} : converter.convert(block), *turn);
      }
    } catch (const std::exception&) {
      const std::scoped_lock lock(hand_over_mutex_);
      if (!failure_) failure_ = std::current_exception();
      stopped_ = true;
    }
    handed_over_.notify_all();
  }

  std::optional<Turn> read_block(Block& block) {
    const std::scoped_lock lock(read_mutex_);
    if (stopped_ || has_failed_to_read_) return std::nullopt;
    try {
      if (!reader_.next(block)) return std::nullopt;
    } catch (const JobError&) {
      has_failed_to_read_ = true;
      return Turn{tickets_++, reader_.bytes_read(), std::current_exception()};
    }

    return Turn{tickets_++, reader_.bytes_read(), nullptr};
  }

  void hand_over(Converted converted, const Turn& turn) {
    std::unique_lock lock(hand_over_mutex_);
    handed_over_.wait(lock, [&] { return stopped_ || next_ticket_ == turn.ticket; });
    if (stopped_) return;
    stopped_ = !owner_.take(std::move(converted), number_, events_);
    events_.progressed(owner_.outcome_.imports[number_].considered, turn.bytes_read);
    ++next_ticket_;
    handed_over_.notify_all();
  }

  Acquisition& owner_;
  std::size_t number_;
  const Import& import_;
  const AcquisitionEvents& events_;

  std::mutex read_mutex_;
  RecordReader reader_;
  std::uint64_t tickets_ = 0;
  bool has_failed_to_read_ = false;

  std::mutex hand_over_mutex_;
  std::condition_variable handed_over_;
  std::uint64_t next_ticket_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> stopped_ = false;

  std::vector<std::jthread> helpers_;
};

std::string read_first_records(const Import& import, const Layout& cut_by, bool drains,
                               const std::function<bool(std::uint64_t, const Cutter&, Frame&)>& take) {
  RecordReader reader(import.name, import.open(), import.format, import.layout, Resources{}.block_size(),
                      import.last_record);
  Cutter cutter(cut_by, reader.format());
  Frame frame;
  Block block;
  for (bool wanted = true; wanted && reader.next(block);) {
    for (std::size_t i = 0; wanted && i < block.records.size(); ++i) {
      const std::uint64_t number = block.first_number + i;
      const std::string_view record = block.records[i];
      if (number < import.first_record || cutter.is_empty_line(record)) continue;
      const Flaw flaw = cutter.cut(record, block.last_is_unterminated && i + 1 == block.records.size(), frame);
      if (flaw != Flaw::none && !import.skips_flawed_records) throw cutter.error(flaw, record, number, import.name);
      wanted = flaw != Flaw::none || take(number, cutter, frame);
    }
  }
  if (drains) reader.drain();
  return reader.fingerprint();
}

Acquisition::Acquisition(const LoadPlan& plan, const Resources& resources)
    : plan_(plan), resources_(resources), streams_(plan_streams(plan)), space_(resources.spool_memory()) {
  for (std::size_t i = 0; i < streams_.size(); ++i) changes_.emplace_back(space_);
  outcome_.imports.resize(plan.imports.size());
  outcome_.targets.resize(plan.targets.size());
}

void Acquisition::read(std::size_t import, const AcquisitionEvents& events) { Pipeline(*this, import, events).run(); }

void Acquisition::read(const RowProducer& produce) {
  const Table& table = plan_.targets.front().table;
  RunBuilder builder;
  Frame frame;
  std::vector<Value> values;
  std::string key;
  std::uint64_t record = 0;
  produce([&](std::span<const Value> row) {
    frame.arena.reset();
    frame.inputs = row.data();
    values = {Value::exact(0), Value::exact(++record)};
    require_parameters(plan_.statements.front(), table, frame, values);
    key.clear();
    for (const std::size_t column : streams_.front().key)
      append_key(key, values[Change::header_values + column], table.columns[column].type);
    builder.add(key, values);
    if (builder.size() > resources_.block_size()) changes_.front().add(builder.finish());
  });
  changes_.front().add(builder.finish());
}

bool Acquisition::exceeds_limit(std::uint64_t sent) const {
  const ErrorLimit& limit = plan_.error_limit;
  if (!limit.percent) return limit.count > 0 && errors_ >= limit.count;
  return sent >= limit.count && errors_ * 100 > *limit.percent * sent;
}

bool Acquisition::take(Converted converted, std::size_t import, const AcquisitionEvents& events) {
  outcome_.imports[import] += converted.counts;
  outcome_.tally.add(converted.remarks);
  for (const FlawedRecord& record : converted.flawed) events.skipped(record);
  if (converted.has_header && (converted.errors.empty() || converted.errors.front().record != 1))
    events.loaded_header();

  // A percentage is tested at each error, and once at the record where testing starts.
  const std::uint64_t start = plan_.error_limit.count;
  const auto fails_at_start = [&](std::uint64_t sent) {
    return plan_.error_limit.percent && sent_ < start && sent > start && exceeds_limit(start);
  };
  const std::uint64_t sent_before = sent_;
  bool& reached = outcome_.reached_error_limit;
  for (const Converted::Error& error : converted.errors) {
    reached = reached || fails_at_start(sent_before + error.sent);
    if (has_stopped()) break;
    sent_ = sent_before + error.sent;
    ++errors_;
    ++outcome_.targets[plan_.statements[error.kind.statement].target].acquisition_errors;
    outcome_.tally.add(error.kind, error.record);
    reached = reached || exceeds_limit(sent_);
  }
  reached = reached || fails_at_start(sent_before + converted.sent + 1);
  sent_ = sent_before + converted.sent;

  error_rows_.add(std::move(converted.error_rows));
  if (has_stopped()) return false;
  if (converted.failure) std::rethrow_exception(converted.failure);
  for (std::size_t i = 0; i < converted.changes.size(); ++i) changes_[i].add(std::move(converted.changes[i]));
  return true;
}

}  // namespace mload
