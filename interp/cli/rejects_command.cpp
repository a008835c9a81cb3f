// `mload rejects`: the rows of error tables in plain words, and their records written back out.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>
#include <utility>

#include "interp/cli/error_rows.hpp"
#include "interp/cli/operator_commands.hpp"
#include "interp/cli/past_input.hpp"
#include "interp/cli/record_file.hpp"
#include "interp/listing/task_messages.hpp"
#include "runtime/value/canonical.hpp"

namespace mload {
namespace {

void tell(const std::string& text) { Channel::standard_error().line("mload: " + text); }

// People read the value beside its column. Programs find it last.
template <typename Cell>
std::vector<Cell> in_order_for(Grid::Format format, std::vector<Cell> cells) {
  if (format == Grid::Format::table) std::rotate(cells.begin() + 4, cells.end() - 1, cells.end());
  return cells;
}

std::vector<Grid::Heading> headings(Grid::Format format) {
  const Type text = Type::varchar();
  const Type number = Type::of(Kind::bigint);
  return in_order_for<Grid::Heading>(format, {{"table", text},
                                              {"import", number},
                                              {"record", number},
                                              {"column", text},
                                              {"code", number},
                                              {"cause", text},
                                              {"data", text},
                                              {"value", text}});
}

std::string image_text(const Table& table, std::span<const Value> image) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < image.size(); ++i) {
    if (image[i].is_present())
      parts.push_back(fmt::format("{}={}", table.columns[i].name, to_canonical(image[i], table.columns[i].type)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// Loaded again after mending, such a record would update its row twice.
std::string_view note_on_update(const PastLoad& load, const ErrorRow& row) {
  const auto half = std::ranges::find(load.half_applied, row.origin, &PastLoad::HalfApplied::insert);
  if (!row.is_early || half == load.half_applied.end()) return "";
  const std::vector<std::uint64_t>& records = half->first_records;
  if (std::ranges::binary_search(records, row.record)) return "; the upsert's UPDATE was applied";
  const bool is_beyond = records.size() == Tally::half_applied_records_kept && records.back() < row.record;
  return is_beyond ? "; the upsert's UPDATE may have been applied" : "";
}

// Lists the rejects of one load, and writes their records.
class RejectLister {
 public:
  RejectLister(const Rejects& rejects, const OperatorOptions& options, Grid& grid)
      : rejects_(rejects), options_(options), grid_(grid) {
    for (const PastImport& past : rejects.load.imports) inputs_.emplace_back(past, options.moved_inputs);
  }

  void list(Database& database) {
    const bool may_have_uv_rows = inputs_.empty() || !std::ranges::all_of(rejects_.load.causes, &Cause::is_early);
    copies_from_inputs_ = options_.with_uv && may_have_uv_rows;
    if (copies_from_inputs_) require_inputs();
    if (!options_.records_file.empty()) file_.emplace(options_.records_file, is_input(options_.records_file));
    for (const Table& table : rejects_.tables) {
      read_error_rows(database, table, [&](const StoredError& row) {
        if (options_.codes.empty() || std::ranges::count(options_.codes, row.code) > 0) take(table, row);
      });
    }
    std::ranges::sort(wanted_);
    for (const Place& place : wanted_) write(place, input_of(place.first).record(place.second));
    if (file_) file_->finish();
  }

  void advise() const {
    for (const std::string& name : lost_inputs_)
      tell(fmt::format("a UV row's value is in '{}', which is gone or has changed; --input FILE names a copy", name));
    if (!file_) return;
    if (unwritten_ > 0)
      tell(fmt::format("not written: {} of UV; --with-uv copies their records from the input",
                       counted(unwritten_, "row")));
    if (half_applied_ > 0)
      tell(fmt::format(
          "the file has {} whose upsert has made its UPDATE, as the causes say; loaded again, it would make it twice",
          counted(half_applied_, "record")));
    if (!labels_.empty())
      tell(
          fmt::format("the job's other statements may have applied these records already: load them with only the "
                      "statements that rejected them, in DML LABEL {}",
                      fmt::join(labels_, ", ")));
  }

 private:
  using Place = std::pair<int, std::uint64_t>;  // an import and a record

  PastInput& input_of(int import) {
    return import >= 1 && std::cmp_less_equal(import, inputs_.size()) ? inputs_[static_cast<std::size_t>(import - 1)]
                                                                      : unknown_input_;
  }

  bool is_input(const std::string& path) const {
    const auto is_same = [&path](const std::string& other) {
      std::error_code missing;
      return std::filesystem::is_regular_file(other, missing) && std::filesystem::equivalent(path, other, missing);
    };
    return std::ranges::any_of(options_.moved_inputs, is_same) ||
           std::ranges::any_of(rejects_.load.imports,
                               [&](const PastImport& past) { return is_same(past.import.path); });
  }

  // Before the file is touched.
  void require_inputs() {
    for (const Cause& cause : rejects_.load.causes) {
      PastInput& input = input_of(cause.origin.import);
      if (input.path().empty()) throw lost(input);
    }
  }

  static JobError lost(const PastInput& input) {
    if (input.past().import.layout.fields.empty())
      return JobError("the history does not say how to read the input of these UV rows", "leave out --with-uv");
    return JobError(
        fmt::format("--with-uv takes the records from '{}', which is gone or has changed", input.past().import.name),
        "name a copy of it, which may be compressed, with --input FILE");
  }

  void take(const Table& table, const StoredError& row) {
    const Cause cause = cause_of(row, rejects_.load.causes);
    if (options_.records_file != "*") print(table, row, cause);
    // That is a mark, and the record has been loaded.
    if (!file_ || row.code == describe(Fault::missing_upsert).application_code) return;
    if (!row.is_early && !options_.with_uv) {
      ++unwritten_;
      return;
    }
    if (!cause.label.empty()) labels_.insert(cause.label);
    half_applied_ += note_on_update(rejects_.load, row).empty() ? 0U : 1U;
    PastInput& input = input_of(row.origin.import);
    if (row.is_early && !copies_from_inputs_) return write({row.origin.import, row.record}, row.host_data);
    if (input.path().empty()) throw lost(input);
    wanted_.emplace_back(row.origin.import, row.record);
  }

  void print(const Table& table, const StoredError& row, const Cause& cause) {
    PastInput& input = input_of(row.origin.import);
    const bool is_short = row.is_early && row.code == describe(Fault::short_record).acquisition_code;
    const std::string why = fmt::format(
        "{}{}{}", cause.text, is_short ? fmt::format(" (it has {})", counted(row.host_data.size(), "byte")) : "",
        note_on_update(rejects_.load, row));
    const std::string data = row.is_early ? input.record_text(row.host_data) : image_text(table, row.image);
    const std::string value = is_short ? "" : value_text(input, row, cause);
    grid_.add(in_order_for<Value>(
        options_.format,
        {Value::text(table.name.shown), Value::exact(row.origin.import), Value::exact(row.record),
         Value::text(row.column), Value::exact(row.code), Value::text(why), Value::text(data), Value::text(value)}));
  }

  std::string value_text(PastInput& input, const StoredError& row, const Cause& cause) {
    if (cause.fields.empty()) return {};
    if (row.is_early) return input.fields_text(row.host_data, cause.fields);
    if (!input.path().empty()) return input.fields_text(input.record(row.record), cause.fields);
    lost_inputs_.insert(input.past().import.name);
    return {};
  }

  // A record has a row for each statement that it failed.
  void write(const Place& place, std::string_view record) {
    if (std::exchange(last_written_, place) != place)
      file_.value().add(input_of(place.first).past(), place.second, record);
  }

  const Rejects& rejects_;
  const OperatorOptions& options_;
  Grid& grid_;
  std::deque<PastInput> inputs_;
  PastInput unknown_input_{{.import = {.format = {.framing = Framing::text}}}, {}};
  std::optional<RecordFile> file_;
  bool copies_from_inputs_ = false;
  std::vector<Place> wanted_;  // from the inputs, where ET and UV records lie in their order
  Place last_written_;
  std::uint64_t unwritten_ = 0;
  std::uint64_t half_applied_ = 0;
  std::set<std::string> labels_;
  std::set<std::string> lost_inputs_;
};

}  // namespace

int run_rejects_command(Site site, const OperatorOptions& options) {
  const Channel out("*", "", return_code::no_destination);
  Session session(std::move(site));
  session.connect(nullptr);
  std::vector<Rejects> found =
      find_rejects(session, options.table.empty() ? std::nullopt : std::optional(parse_table_name(options.table)));
  if (found.empty()) found.emplace_back();  // so that no earlier file of records is left
  if (found.size() > 1 && !options.records_file.empty())
    throw JobError(fmt::format("the error tables of {} were filled by different loads", options.table),
                   "name each of them in place of their target");
  Grid grid(out, options.format, headings(options.format));
  std::deque<RejectLister> listers;
  for (const Rejects& rejects : found) listers.emplace_back(rejects, options, grid).list(session.database());
  if (options.records_file != "*") grid.finish();
  for (const RejectLister& lister : listers) lister.advise();
  return 0;
}

}  // namespace mload
