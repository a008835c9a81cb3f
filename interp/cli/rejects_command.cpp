// `mload rejects`: the rows of error tables in plain words, and their records written back out.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "interp/cli/record_file.hpp"
#include "interp/listing/task_messages.hpp"
#include "runtime/value/canonical.hpp"

namespace mload {
namespace {

using Reject = ChosenRejects::Reject;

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

bool is_short(const StoredError& row) {
  return row.is_early && row.code == describe(Fault::short_record).acquisition_code;
}

std::string cause_text(const Reject& reject) {
  std::string text = reject.found.is_sure ? reject.found.cause->text : std::string(cause_of_code(reject.row.code));
  if (is_short(reject.row)) text += fmt::format(" (it has {})", counted(reject.row.host_data.size(), "byte"));
  for (const Cause* further : reject.further)
    text += fmt::format("; also column {}: {}", further->column, further->text);
  if (reject.update == ChosenRejects::Update::not_made) text += "; the upsert changed nothing";
  if (reject.update == ChosenRejects::Update::made) text += "; the upsert's UPDATE was applied";
  if (reject.update == ChosenRejects::Update::unknown) text += "; the upsert's UPDATE may have been applied";
  return text;
}

class RejectPrinter {
 public:
  explicit RejectPrinter(Grid::Format format) : format_(format), grid_(out_, format, headings(format)) {}

  void print(ChosenRejects& rejects) {
    for (const bool early : {true, false}) rejects.read(early, [this](const Reject& reject) { print(reject); });
  }

  void finish() {
    grid_.finish();
    for (const std::string& loss : losses_) Channel::standard_error().line("mload: some values are not shown: " + loss);
  }

 private:
  void print(const Reject& reject) {
    const StoredError& row = reject.row;
    const std::string cause = cause_text(reject);
    const std::string data =
        row.is_early ? reject.input.record_text(row.host_data) : image_text(reject.table, row.image);
    const std::string value = value_text(reject);
    grid_.add(in_order_for<Value>(
        format_, {Value::text(reject.table.name.shown), Value::exact(row.origin.import), Value::exact(row.record),
                  Value::text(row.column.empty() && reject.found.is_sure ? reject.found.cause->columns : row.column),
                  Value::exact(row.code), Value::text(cause), Value::text(data), Value::text(value)}));
  }

  std::string value_text(const Reject& reject) {
    const auto& [table, row, found, further, input, update] = reject;
    if (found.cause == nullptr || (!found.is_sure && row.column.empty())) return {};
    std::vector<std::string> fields = found.cause->fields;
    for (const Cause* cause : further)
      std::ranges::copy_if(cause->fields, std::back_inserter(fields),
                           [&fields](const std::string& name) { return std::ranges::count(fields, name) == 0; });
    if (fields.empty()) return {};
    if (row.is_early) return input.fields_text(row.host_data, fields);
    if (!input.path().empty()) return input.fields_text(input.record(row.record), fields);
    if (row.column.empty()) return {};  // the row itself has the values
    const JobError loss = input.loss();
    losses_.insert(loss.what() + (loss.help().empty() ? "" : "; " + loss.help()));
    return {};
  }

  Grid::Format format_;
  Channel out_{"*", "", return_code::no_destination};
  Grid grid_;
  std::set<std::string> losses_;
};

}  // namespace

int run_rejects_command(Site site, const OperatorOptions& options) {
  Session session(std::move(site));
  session.connect(nullptr);
  const std::vector<Rejects> loads =
      find_rejects(session, options.table.empty() ? std::nullopt : std::optional(parse_table_name(options.table)));
  std::deque<ChosenRejects> chosen;
  for (const Rejects& load : loads) chosen.emplace_back(session.database(), load, options);
  if (options.records_file != "*") {
    RejectPrinter printer(options.format);
    for (ChosenRejects& rejects : chosen) printer.print(rejects);
    printer.finish();
  }
  if (options.records_file.empty()) return 0;
  if (chosen.size() > 1)
    throw JobError(fmt::format("the error tables of {} were filled by different loads", options.table),
                   "name each of them in place of their target");
  write_records(chosen.front(), options);
  return 0;
}

}  // namespace mload
