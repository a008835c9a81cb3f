#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/load/plan.hpp"

// What a load counts.
namespace mload {

// The numbers of the first few records of some kind, which come in order.
struct FirstRecords {
  std::vector<std::uint64_t> numbers;

  void add(std::uint64_t number) {
    if (numbers.size() < 5) numbers.push_back(number);
  }
  void add(const FirstRecords& later) {
    for (const std::uint64_t number : later.numbers) add(number);
  }
};

struct ImportCounts {
  std::uint64_t considered = 0;
  std::uint64_t satisfied = 0;  // APPLY conditions
  std::uint64_t not_applied = 0;
  std::uint64_t rejected = 0;  // flawed records that NOSTOP let pass
  std::uint64_t skipped = 0;   // before FROM
  std::uint64_t empty_lines = 0;
  std::uint64_t padded_lines = 0;
  std::uint64_t overfull_lines = 0;  // with data beyond their layout
  FirstRecords first_not_applied;
  FirstRecords first_padded;
  FirstRecords first_overfull;

  ImportCounts& operator+=(const ImportCounts& more) {
    considered += more.considered;
    satisfied += more.satisfied;
    not_applied += more.not_applied;
    rejected += more.rejected;
    skipped += more.skipped;
    empty_lines += more.empty_lines;
    padded_lines += more.padded_lines;
    overfull_lines += more.overfull_lines;
    first_not_applied.add(more.first_not_applied);
    first_padded.add(more.first_padded);
    first_overfull.add(more.first_overfull);
    return *this;
  }
};

struct TargetCounts {
  std::uint64_t inserts = 0;
  std::uint64_t updates = 0;
  std::uint64_t deletes = 0;
  std::uint64_t acquisition_errors = 0;
  std::uint64_t application_errors = 0;
  std::uint64_t ignored_duplicates = 0;
  std::uint64_t ignored_missing = 0;

  std::uint64_t& changes(Verb verb) {
    return verb == Verb::insert ? inserts : verb == Verb::update ? updates : deletes;
  }
  TargetCounts& operator+=(const TargetCounts& more) {
    inserts += more.inserts;
    updates += more.updates;
    deletes += more.deletes;
    acquisition_errors += more.acquisition_errors;
    application_errors += more.application_errors;
    ignored_duplicates += more.ignored_duplicates;
    ignored_missing += more.ignored_missing;
    return *this;
  }
  bool operator==(const TargetCounts&) const = default;
};

// How often each kind of trouble came up, and in which records first.
class Tally {
 public:
  static constexpr std::size_t records_named = 3;      // in messages
  static constexpr std::size_t records_noted = 10000;  // for `mload rejects`

  enum class Stage : std::uint8_t {
    acquisition,
    application,
    further,  // a fault in a record that has gone to ET for another
    cut,
    blank_number,
    half_applied,  // an upsert changes a row, though its INSERT went to ET
    taken_by_trigger,
  };

  struct Kind {
    Stage stage;
    std::size_t statement;
    std::size_t column;
    Fault fault;
    std::size_t field = no_field;
    const Check* check = nullptr;

    int code() const {
      return stage == Stage::acquisition ? describe(fault).acquisition_code : describe(fault).application_code;
    }

    bool is_error() const { return stage <= Stage::application; }
    std::size_t records_kept() const {
      return stage <= Stage::further || stage == Stage::half_applied ? records_noted : records_named;
    }
    auto operator<=>(const Kind&) const = default;
  };

  struct Entry {
    std::uint64_t count = 0;
    std::vector<std::uint64_t> first_records;

    std::vector<std::uint64_t> first(std::size_t most) const {
      return {first_records.begin(),
              first_records.begin() + static_cast<std::ptrdiff_t>(std::min(most, first_records.size()))};
    }
  };

  void add(const Kind& kind, std::uint64_t record) {
    Entry& entry = entries_[kind];
    ++entry.count;
    note(entry.first_records, kind.records_kept(), record);
  }

  void add(const Tally& other) {
    for (const auto& [kind, more] : other.entries_) {
      Entry& entry = entries_[kind];
      entry.count += more.count;
      for (const std::uint64_t record : more.first_records) note(entry.first_records, kind.records_kept(), record);
    }
  }

  const std::map<Kind, Entry>& entries() const { return entries_; }

 private:
  static void note(std::vector<std::uint64_t>& records, std::size_t most, std::uint64_t record) {
    if (records.size() == most && record >= records.back()) return;
    const auto place = std::ranges::lower_bound(records, record);
    if (place != records.end() && *place == record) return;
    records.insert(place, record);
    if (records.size() > most) records.pop_back();
  }

  std::map<Kind, Entry> entries_;
};

struct Outcome {
  std::vector<ImportCounts> imports;
  std::vector<std::string> fingerprints;  // of the imports read to their end
  std::vector<Envelope> envelopes;        // of those begun
  std::vector<TargetCounts> targets;
  Tally tally;
  bool reached_error_limit = false;

  void add_changes(const Outcome& more) {
    for (std::size_t i = 0; i < more.targets.size(); ++i) targets[i] += more.targets[i];
    tally.add(more.tally);
  }
};

}  // namespace mload
