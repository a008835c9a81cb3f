#include "interp/cli/record_file.hpp"

#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "interp/listing/task_messages.hpp"

namespace mload {
namespace {

using Reject = ChosenRejects::Reject;
using Position = std::pair<int, std::uint64_t>;  // an import and a record

void tell(const std::string& text) { Channel::standard_error().line("mload: " + text); }

Position place_of(const Reject& reject) { return {reject.row.origin.import, reject.row.record}; }

// Its row was there, so the INSERT with the bad value was not needed. Loaded again, it would update the row twice.
bool is_applied(const Reject& reject) { return reject.update == ChosenRejects::Update::made; }

class RecordFile {
 public:
  explicit RecordFile(const std::string& path) : file_(path, "", return_code::fatal) {}

  // In the order of their places. A record comes once for each statement that it failed.
  void add(const Position& place, const PastImport& source, std::string_view record) {
    if (last_ == Position{}) start(source);
    if (std::exchange(last_, place) == place) return;
    const RecordFormat& format = source.import.format;
    // A line that was cut off stays so, unless another import's records follow it.
    file_.write(std::exchange(withheld_line_end_, {}));
    std::string written = framed(std::string(record), format);
    if (place.second == format.envelope.unterminated_record) {
      const std::size_t size = record.size() + format.envelope.last_part_marker.size();
      withheld_line_end_ = written.substr(size);
      written.resize(size);
    }
    file_.write(written);
  }

 private:
  // Loaded by the same job, the file must not lose its first records to FROM.
  void start(const PastImport& source) const {
    const RecordFormat& format = source.import.format;
    file_.write(format.envelope.byte_order_mark);
    if (source.skipped == 0) return;
    const bool can_stand_in = format.has_lines() && format.envelope.last_part_marker.empty();
    for (std::uint64_t i = 0; can_stand_in && i < source.skipped; ++i) file_.write(framed("", format));
    tell(fmt::format(
        "the job skips {} with FROM, {}", counted(source.skipped, "record"),
        can_stand_in ? "so the file starts with as many empty lines" : "which the file lacks: load it without FROM"));
  }

  Channel file_;
  Position last_;
  std::string withheld_line_end_;
};

// What the file will hold.
struct Survey {
  std::vector<std::pair<Position, PastInput*>> from_inputs;
  std::uint64_t unwritten = 0;
  std::uint64_t of_other_codes = 0;
  std::set<std::string> shapes;
  std::set<std::string> labels;
  std::uint64_t applied = 0;
  bool may_be_applied = false;
  bool may_be_partial = false;

  void add(const Reject& reject) {
    applied += is_applied(reject) ? 1U : 0U;
    if (is_applied(reject)) return;
    shapes.insert(reject.input.past().shape);
    may_be_applied |= reject.update == ChosenRejects::Update::unknown;
    if (reject.found.cause == nullptr) return;
    may_be_partial |= reject.found.cause->may_be_partial;
    if (!reject.found.cause->label.empty()) labels.insert(reject.found.cause->label);
  }
};

Survey survey_of(ChosenRejects& rejects, bool with_uv) {
  Survey survey;
  survey.of_other_codes = rejects.read(true, [&survey](const Reject& reject) { survey.add(reject); });
  survey.of_other_codes += rejects.read(false, [&](const Reject& reject) {
    // That is a mark: the record has been inserted.
    if (reject.row.code == describe(Fault::missing_upsert).application_code) return;
    survey.unwritten += with_uv ? 0 : 1;
    if (!with_uv) return;
    if (reject.input.path().empty()) throw reject.input.loss();
    survey.add(reject);
    survey.from_inputs.emplace_back(place_of(reject), &reject.input);
  });
  if (survey.shapes.size() > 1)
    throw JobError("these records have different layouts, so one file cannot hold them",
                   "write those of each --import N");
  return survey;
}

void advise(const Survey& survey) {
  if (survey.unwritten > 0)
    tell(fmt::format("not written: {} of UV; --with-uv copies their records from the input",
                     counted(survey.unwritten, "row")));
  if (survey.of_other_codes > 0)
    tell(fmt::format("not written: {} that --code leaves out", counted(survey.of_other_codes, "row")));
  if (survey.applied > 0)
    tell(fmt::format("not written: {} of ET whose upsert has made its UPDATE, and so needs no INSERT",
                     counted(survey.applied, "row")));
  if (survey.may_be_applied)
    tell(
        "where a cause says that the upsert's UPDATE may have been applied, check the row: the record could update it "
        "twice");
  if (survey.may_be_partial)
    tell(
        "an UPDATE that does not go by a unique key has changed any other rows that its record met, and would change "
        "them again");
  if (!survey.labels.empty())
    tell(
        fmt::format("the job's other statements may have applied these records already: load them with only the "
                    "statements that rejected them, in DML LABEL {}",
                    fmt::join(survey.labels, ", ")));
}

}  // namespace

void write_records(ChosenRejects& rejects, const OperatorOptions& options) {
  const std::string& path = options.records_file;
  if (is_compressed(path)) throw JobError(fmt::format("'{}' would not be compressed", path), "give it another name");
  if (rejects.has_input_at(path))
    throw JobError(fmt::format("'{}' is an input of that load, and may be the only copy of other records", path),
                   "give the new file another name");
  const Survey survey = survey_of(rejects, options.with_uv);
  RecordFile file(path);
  auto next = survey.from_inputs.begin();
  const auto copy_until = [&](const std::optional<Position>& end) {
    for (; next != survey.from_inputs.end() && (!end || next->first < *end); ++next)
      file.add(next->first, next->second->past(), next->second->record(next->first.second));
  };
  rejects.read(true, [&](const Reject& reject) {
    if (is_applied(reject)) return;
    copy_until(place_of(reject));
    file.add(place_of(reject), reject.input.past(), reject.row.host_data);
  });
  copy_until(std::nullopt);
  advise(survey);
}

}  // namespace mload
