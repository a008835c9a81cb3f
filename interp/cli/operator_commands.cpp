#include "interp/cli/operator_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "interp/listing/listing.hpp"
#include "interp/script/helper_tables.hpp"
#include "interp/script/history.hpp"
#include "interp/sql/session.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

bool is_held(Database& database, const std::string& claim) {
  if (!database.dialect().claim(claim)) return true;
  database.dialect().release(claim);
  return false;
}

// The state, and a few words on it.
std::pair<std::string, std::string> state_of(Database& database, const RestartLog& log) {
  if (is_held(database, log.claim_name())) {
    return is_held(database, log.claim_name(true)) ? std::pair("waiting", "another job is loading its target")
                                                   : std::pair("running", "");
  }
  const RestartLog::Entry& last = log.entries().back();
  if (last.kind == RestartLog::paused) return {"paused", "remove PAUSE ACQUISITION and run it again"};
  return {"failed",
          last.kind == RestartLog::failed ? last.detail.value("message", "") : "it was killed, or lost its connection"};
}

}  // namespace

ast::TableName parse_table_name(const std::string& text) {
  const std::size_t dot = text.find('.');
  return dot == std::string::npos ? ast::TableName{.name = {text}}
                                  : ast::TableName{{text.substr(0, dot)}, {text.substr(dot + 1)}};
}

int run_status_command(Site site, const OperatorOptions& options) {
  const Channel out("*", "", return_code::no_destination);
  Session session(std::move(site));
  session.connect(nullptr);
  const Type text = Type::varchar();
  Grid grid(
      out, options.format,
      {{"job", text}, {"state", text}, {"started", text}, {"tasks_done", Type::of(Kind::integer)}, {"detail", text}});
  for (const TableName& name : RestartLog::find_all(session.database())) {
    RestartLog log(session.database(), name);
    try {
      log.read();
    } catch (const DatabaseError&) {
      throw;
    } catch (const JobError& error) {
      grid.add(
          std::array{Value::text(name.shown), Value::text("unreadable"), Value(), Value(), Value::text(error.what())});
      continue;
    }
    if (!log.exists()) continue;
    const auto [state, detail] = state_of(session.database(), log);
    const std::string started = log.started();
    const auto tasks = std::ranges::count(log.entries(), RestartLog::task, &RestartLog::Entry::kind);
    grid.add(std::array{Value::text(name.shown), Value::text(state), Value::text(started), Value::exact(tasks),
                        Value::text(detail)});
  }
  grid.finish();
  return 0;
}

int run_release_command(Site site, const OperatorOptions& options) {
  const Channel out("*", "", return_code::no_destination);
  Session session(std::move(site));
  session.connect(nullptr);
  Database& database = session.database();
  TableName name = session.catalog.resolve(parse_table_name(options.table));
  if (options.table.empty()) {
    const std::vector<TableName> all = RestartLog::find_all(database);
    if (all.size() != 1)
      throw JobError(all.empty() ? "there is no unfinished job" : "there are several unfinished jobs",
                     "`mload status` lists them; name one by its log table");
    name = all.front();
  }
  RestartLog log(database, name);
  if (!log.claim(std::chrono::seconds(3)))
    throw JobError(fmt::format("the job {} is running", name.shown), "stop it first");
  if (log.salvage() && !log.exists())
    throw JobError(fmt::format("no unfinished job has the log table {}", name.shown), "`mload status` lists them");
  std::vector<RestartLog::Entry> helpers = log.entries();
  std::erase_if(helpers, [](const RestartLog::Entry& entry) { return entry.kind != RestartLog::helpers; });
  const std::vector<std::string> kept = drop_helpers(database, log, helpers, options.drops_error_tables);
  log.drop();
  out.line(
      fmt::format("Released {}: its next run starts from the beginning. What it had committed stays.", name.shown));
  for (const std::string& table : kept)
    out.line(fmt::format("Kept {}, which has rows. Drop it before that run, unless the script does.", table));
  return 0;
}

int run_history_command(Site site, const OperatorOptions& options) {
  const Channel out("*", "", return_code::no_destination);
  Session session(std::move(site));
  session.connect(nullptr);
  const Table definition = History::definition("");
  std::vector<Grid::Heading> headings;
  for (std::size_t i = History::finished_at; i < History::detail; ++i)
    headings.push_back({definition.columns[i].name, definition.columns[i].type});
  headings.front().type.scale = 0;
  Grid grid(out, options.format, headings);
  const ast::TableName wanted = parse_table_name(options.table);
  Arena arena;
  for (const Row row : History::read_all(session.database(), arena)) {
    const TableName target = Json::parse(row[History::detail].text())["target"]["table"];
    const bool is_wanted =
        same_name(target.name, wanted.name.text) &&
        (wanted.database.text.empty() || same_name(target.schema, session.site.schema_of(wanted.database.text)));
    if (options.table.empty() || is_wanted) grid.add({row + History::finished_at, headings.size()});
  }
  grid.finish();
  return 0;
}

}  // namespace mload
