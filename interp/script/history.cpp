#include "interp/script/history.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "runtime/db/dialect.hpp"
#include "runtime/load/error_tables.hpp"
#include "runtime/load/writer.hpp"
#include "runtime/value/calendar.hpp"

namespace mload {
namespace {

constexpr int history_version = 1;
constexpr const char* format_column = "mload_format";

}  // namespace

Table History::definition(const std::string& schema) {
  const Type text = Type::varchar();
  const Type count = Type::of(Kind::bigint);
  return {.name = {schema, "mload_history", "mload_history"},
          .columns = {{.name = format_column, .type = Type::of(Kind::smallint)},
                      {.name = "finished_utc", .type = Type::clock(Kind::timestamp, max_second_digits)},
                      {.name = "seconds", .type = Type::decimal(12, 3)},
                      {.name = "job", .type = text},
                      {.name = "target", .type = text},
                      {.name = "outcome", .type = text},
                      {.name = "inputs", .type = text},
                      {.name = "records", .type = count},
                      {.name = "inserts", .type = count},
                      {.name = "updates", .type = count},
                      {.name = "deletes", .type = count},
                      {.name = "et_rows", .type = count},
                      {.name = "uv_rows", .type = count},
                      {.name = "message", .type = text},
                      {.name = "detail", .type = text}}};
}

History::History(Database& database, const TableName& log_table) : database_(database), job_(log_table.shown) {
  Table wanted = definition(log_table.schema);
  std::optional<Table> found = database.dialect().describe(wanted.name);
  if (!found) {
    std::optional<Savepoint> savepoint;
    if (!database.dialect().commits_ddl()) savepoint.emplace(database, "mload_history");
    try {
      database.dialect().create_table(wanted);
    } catch (const DatabaseError& error) {
      if (savepoint) savepoint->undo();
      // Another job may have got there first, which a database reports in several ways.
      if (!is_tolerated(error.fault()) && error.fault() != Fault::no_privilege &&
          !database.dialect().describe(wanted.name))
        throw;
    }
    found = database.dialect().describe(wanted.name);
  }
  if (found && has_columns_of(*found, wanted) && database.dialect().has_right(*found, "INSERT"))
    table_ = std::move(found);
}

void History::add(const Json& task, const Json& notes, std::string_view failure) {
  if (!table_) return;
  std::vector<std::string> files;
  std::uint64_t considered = 0;
  for (const Json& import : task["imports"]) {
    files.push_back(import["file"]);
    considered += import["counts"]["considered"].get<std::uint64_t>();
  }
  const auto now =
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
          .count();
  Arena arena;
  // Names go in as JSON would spell them if the database might lack their characters.
  const auto text = [&arena](const std::string& value) {
    const bool plain = std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
    return Value::text(arena.copy(plain ? value : to_text(value)));
  };
  for (std::size_t i = 0; i < task["targets"].size(); ++i) {
    const Json& entry = task["targets"][i];
    const TargetCounts counts = entry["counts"];
    Json details{{"imports", task["imports"]}, {"target", entry}};
    details.update(notes[i]);
    const std::array row{Value::exact(history_version),
                         Value::exact(now),
                         Value::exact(std::llround(task["seconds"].get<double>() * 1000), 3),
                         text(job_),
                         text(entry["table"]["shown"]),
                         text(task["outcome"] == "rejects" && counts.acquisition_errors + counts.application_errors == 0
                                  ? "loaded"
                                  : task["outcome"].get<std::string>()),
                         text(fmt::format("{}", fmt::join(files, ", "))),
                         Value::exact(considered),
                         Value::exact(counts.inserts),
                         Value::exact(counts.updates),
                         Value::exact(counts.deletes),
                         Value::exact(counts.acquisition_errors),
                         Value::exact(counts.application_errors),
                         text(std::string(failure)),
                         text(to_text(details))};
    Writer(database_, *table_).insert(std::array<Row, 1>{row.data()});
  }
}

std::vector<Row> History::read_all(Database& database, Arena& arena) {
  std::vector<Row> rows;
  for (const TableName& name : database.dialect().tables_with_column(format_column)) {
    const std::optional<Table> table = database.dialect().describe(name);
    if (!table || !has_columns_of(*table, definition(""))) continue;
    Writer(database, *table)
        .fetch({}, std::array<Row, 1>{}, all_columns(*table), false, [&](std::span<const Value> row) {
          if (std::ranges::all_of(row.first(detail + 1), &Value::is_present)) rows.push_back(arena.keep(row));
          return true;
        });
  }
  std::ranges::stable_sort(rows, {}, [](Row row) { return row[finished_at].integer(); });
  return rows;
}

}  // namespace mload
