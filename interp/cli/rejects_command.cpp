// `mload rejects`: the rows of error tables in plain words, and ET records written back out.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>
#include <utility>

#include "interp/cli/operator_commands.hpp"
#include "interp/listing/task_messages.hpp"
#include "interp/script/history.hpp"
#include "interp/sql/session.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/db/row_sql.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// A target's error tables, and how the inputs that filled them were framed.
struct Rejects {
  std::vector<TableName> tables;
  std::vector<RecordFormat> formats;
  std::uint64_t skipped = 0;  // the most records that an IMPORT passed over by FROM
  std::vector<Cause> causes;
};

// The history knows the names that the last load gave the error tables.
Rejects find_rejects(Session& session, const ast::TableName& asked) {
  const TableName name = session.catalog.resolve(asked);
  const bool is_short = asked.database.text.empty() && !session.catalog.find(name);
  const auto is_asked = [&](const TableName& other) {
    return same_name(other.shown, name.shown) ||
           (same_name(other.name, name.name) && (is_short || same_name(other.schema, name.schema)));
  };
  Rejects rejects{{name, session.catalog.resolve(asked.database.text, "ET_" + name.name),
                   session.catalog.resolve(asked.database.text, "UV_" + name.name)}};
  Arena arena;
  for (const Row row : History::read_all(session.database(), arena)) {
    const Json detail = Json::parse(row[History::detail].text());
    std::vector<TableName> tables{detail["target"]["et_table"], detail["target"]["uv_table"]};
    if (!is_asked(detail["target"]["table"])) std::erase_if(tables, std::not_fn(is_asked));
    const bool failed_without_rows = row[History::outcome].text() == "failed" && row[History::et_rows].integer() == 0;
    if (tables.empty() || (failed_without_rows && !rejects.formats.empty())) continue;
    rejects = {.tables = tables, .causes = detail["target"].value("causes", std::vector<Cause>{})};
    for (const Json& import : detail["imports"]) {
      rejects.formats.push_back({.framing = import["format"],
                                 .charset = Charset::named(import["charset"].get<std::string>()),
                                 .mainframe = import["mainframe"],
                                 .envelope = import.value("envelope", Envelope{})});
      rejects.skipped = std::max<std::uint64_t>(rejects.skipped, import["counts"]["skipped"]);
      if (rejects.formats.back().envelope.byte_order_mark == "\xFE\xFF")
        rejects.formats.back().charset.iconv_name = "UTF-16BE";
    }
  }
  if (rejects.formats.empty() && !session.catalog.find(name))
    throw JobError(fmt::format("there is no table {}", name.shown));
  return rejects;
}

// From the columns that begin with ImportSeq. A UV table has Uniqueness before its code.
ErrorRow read_error_row(std::span<const Value> fixed, bool is_early) {
  const auto number = [&fixed](std::size_t i) { return static_cast<int>(fixed[i].integer()); };
  const std::size_t code = is_early ? 5 : 6;
  return {is_early,
          {number(0), number(1), number(2), number(3)},
          static_cast<std::uint64_t>(fixed[4].integer()),
          number(code),
          fixed[code + 1].is_present() ? fixed[code + 1].text() : ""};
}

class RejectPrinter {
 public:
  RejectPrinter(Database& database, const Rejects& rejects, const OperatorOptions& options)
      : database_(database),
        formats_(rejects.formats),
        skipped_(rejects.skipped),
        causes_(rejects.causes),
        out_("*", "", return_code::no_destination),
        grid_(out_, options.format,
              {{"table", text_},
               {"import", number_},
               {"record", number_},
               {"column", text_},
               {"code", number_},
               {"cause", text_},
               {"data", text_}}) {
    if (!options.records_file.empty()) records_.emplace(options.records_file, "", return_code::fatal);
    prints_ = options.records_file != "*";
  }

  void print(const Table& table) {
    const std::optional<std::size_t> first = table.find("ImportSeq");
    if (!first || !table.find("SourceSeq")) return;
    std::vector<const Column*> columns;
    for (const Column& column : table.columns) columns.push_back(&column);
    const Dialect& dialect = database_.dialect();
    std::vector<std::string> order;
    for (const std::size_t offset : {0U, 4U, 3U, 2U, 5U})
      order.push_back("t." + dialect.quote(table.columns.at(*first + offset).name));
    database_.query(fmt::format("SELECT {} FROM {} t ORDER BY {}", select_list(dialect, columns, "t."), table.sql,
                                fmt::join(order, ", ")),
                    types_of(columns), [&](std::span<const Value> row) {
                      print_row(table, row.first(*first), row.subspan(*first));
                      return true;
                    });
  }

  void finish() {
    if (prints_) grid_.finish();
    if (!records_) return;
    const auto tell = [](const std::string& text) { Channel::standard_error().line("mload: " + text); };
    if (unwritten_ > 0)
      tell(fmt::format("not written: {} of UV, which keeps only the records' numbers: take them from the input",
                       counted(unwritten_, "row")));
    std::set<std::string> labels;
    for (const Cause& cause : causes_) {
      if (cause.is_early && !cause.label.empty()) labels.insert(cause.label);
    }
    if (last_written_.first != 0 && !labels.empty())
      tell(
          fmt::format("the job's other statements may have applied these records already: load them with only the "
                      "statements that rejected them, in DML LABEL {}",
                      fmt::join(labels, ", ")));
  }

 private:
  void print_row(const Table& table, std::span<const Value> image, std::span<const Value> fixed) {
    const bool has_record = table.find("HostData").has_value();
    const ErrorRow row = read_error_row(fixed, has_record);
    const std::pair record(fixed[0].integer(), fixed[4].integer());
    const auto import = static_cast<std::size_t>(row.origin.import - 1);
    const RecordFormat format = import < formats_.size() ? formats_[import] : RecordFormat{.framing = Framing::text};
    const std::string_view bytes = has_record ? fixed[7].text() : "";
    if (prints_) {
      const bool is_short = has_record && row.code == describe(Fault::short_record).acquisition_code;
      const std::string cause =
          explain(row, causes_) + (is_short ? fmt::format(" (it has {})", counted(bytes.size(), "byte")) : "");
      const std::string data = has_record ? record_text(bytes, format) : image_text(table, image);
      grid_.add(std::array{Value::text(table.name.shown), fixed[0], fixed[4], Value::text(row.column),
                           Value::exact(row.code), Value::text(cause), Value::text(data)});
    }
    unwritten_ += has_record ? 0 : 1;
    // A record is in ET once for each statement that it failed.
    if (records_ && has_record && record != last_written_) write_record(*records_, record, bytes, format);
  }

  // Loaded by the same job, the file must not lose its first records to FROM.
  void start_file(const Channel& file, const RecordFormat& format) const {
    file.write(format.envelope.byte_order_mark);
    if (skipped_ == 0) return;
    const bool can_stand_in = format.has_lines() && format.envelope.last_part_marker.empty();
    if (can_stand_in) {
      for (std::uint64_t i = 0; i < skipped_; ++i) file.write(framed("", format));
    }
    Channel::standard_error().line(fmt::format(
        "mload: the job skips {} with FROM, {}", counted(skipped_, "record"),
        can_stand_in ? "so the file starts with as many empty lines" : "which the file lacks: load it without FROM"));
  }

  void write_record(const Channel& file, std::pair<std::int64_t, std::int64_t> place, std::string_view bytes,
                    const RecordFormat& format) {
    if (last_written_.first == 0) start_file(file, format);
    // A line that was cut off stays so, unless another import's records follow it.
    file.write(std::exchange(withheld_line_end_, {}));
    std::string written = framed(std::string(bytes), format);
    if (std::cmp_equal(place.second, format.envelope.unterminated_record)) {
      const std::size_t size = bytes.size() + format.envelope.last_part_marker.size();
      withheld_line_end_ = written.substr(size);
      written.resize(size);
    }
    file.write(written);
    last_written_ = place;
  }

  static std::string record_text(std::string_view bytes, const RecordFormat& format) {
    Arena arena;
    const Value text = Decoder(format.charset).decode(bytes, arena);
    const bool is_readable = text.is_present() && (format.has_lines() || printable(text.text()) == text.text());
    return is_readable ? std::string(text.text()) : "hex " + to_canonical(Value::text(bytes), Type::of(Kind::varbyte));
  }

  static std::string image_text(const Table& table, std::span<const Value> image) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < image.size(); ++i) {
      if (image[i].is_present())
        parts.push_back(fmt::format("{}={}", table.columns[i].name, to_canonical(image[i], table.columns[i].type)));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  const Type text_ = Type::varchar();
  const Type number_ = Type::of(Kind::bigint);
  Database& database_;
  std::vector<RecordFormat> formats_;
  std::uint64_t skipped_;
  std::vector<Cause> causes_;
  std::uint64_t unwritten_ = 0;
  Channel out_;
  Grid grid_;
  std::optional<Channel> records_;
  std::pair<std::int64_t, std::int64_t> last_written_;
  std::string withheld_line_end_;
  bool prints_ = true;
};

}  // namespace

int run_rejects_command(Site site, const OperatorOptions& options) {
  Session session(std::move(site));
  session.connect(nullptr);
  const Rejects rejects = find_rejects(session, parse_table_name(options.table));
  RejectPrinter printer(session.database(), rejects, options);
  for (const TableName& name : rejects.tables) {
    if (const std::optional<Table> table = session.database().dialect().describe(name)) printer.print(*table);
  }
  printer.finish();
  return 0;
}

}  // namespace mload
