#include "interp/script/restart_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include "grammar/lexis.hpp"
#include "interp/site.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/fingerprint.hpp"
#include "runtime/load/error_tables.hpp"
#include "runtime/load/writer.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr int format_version = 2;
constexpr const char* entry_column = "mload_entry";

// The key makes two runs that somehow overlap fail, and not both do a step.
Table definition(const TableName& name) {
  const Type integer = Type::of(Kind::integer);
  return {.name = name,
          .columns = {{.name = entry_column, .type = integer, .nullable = false},
                      {.name = "kind", .type = Type::varchar(16)},
                      {.name = "digest", .type = Type::varchar(32)},
                      {.name = "code", .type = integer},
                      {.name = "detail", .type = Type::varchar()}},
          .primary_index = {0},
          .unique_keys = {{.columns = {0}}}};
}

bool is_step(const RestartLog::Entry& entry) {
  return entry.kind == RestartLog::step || entry.kind == RestartLog::task;
}

}  // namespace

RestartLog::RestartLog(Database& database, TableName name) : database_(database), name_(std::move(name)) {}

std::vector<TableName> RestartLog::find_all(Database& database) {
  return database.dialect().tables_with_column(entry_column);
}

std::string RestartLog::claim_name(bool waiting) const {
  return to_upper(fmt::format("{} {}", waiting ? "waiting" : "job", database_.dialect().full_name(name_)));
}

bool RestartLog::claim(std::chrono::milliseconds grace) {
  constexpr std::chrono::milliseconds pause(50);
  if (database_.dialect().claim(claim_name())) return true;
  const bool had_table = database_.dialect().describe(name_).has_value();
  for (; !database_.dialect().claim(claim_name()); grace -= pause) {
    if (grace < pause) return false;
    std::this_thread::sleep_for(pause);
  }
  return !had_table || database_.dialect().describe(name_);
}

void RestartLog::read() {
  if (salvage()) return;
  throw JobError(fmt::format("the log table {} has been changed by hand", name_.shown),
                 fmt::format("`mload release {}` lets the job run from its start", name_.shown));
}

bool RestartLog::salvage() {
  entries_.clear();
  table_ = database_.dialect().describe(name_);
  if (!table_) return true;
  if (!has_columns_of(*table_, definition(name_))) {
    throw JobError(fmt::format("{} exists, but is not one of mload's log tables", name_.shown),
                   "give the job another LOGTABLE, or drop that table if it is of no use");
  }
  std::map<std::int64_t, Entry> sorted;
  const std::array<Row, 1> all{};
  Writer(database_, *table_).fetch({}, all, all_columns(*table_), false, [&sorted](std::span<const Value> row) {
    const auto text = [&row](std::size_t i) { return std::string(row[i].is_present() ? row[i].text() : ""); };
    sorted[row[0].integer()] = {text(1), text(2), static_cast<int>(row[3].integer()),
                                Json::parse(text(4), nullptr, false)};
    return true;
  });
  for (auto& [number, entry] : sorted) entries_.push_back(std::move(entry));
  const bool is_whole =
      sorted.empty() || (entries_.front().kind == job && sorted.rbegin()->first == std::ssize(sorted));
  const bool is_sound = std::erase_if(entries_, [](const Entry& entry) { return !entry.detail.is_object(); }) == 0;
  if (exists() && entries_.front().kind == job && entries_.front().code > format_version)
    throw JobError(fmt::format("the log table {} was written by a later version of mload", name_.shown));
  return is_whole && is_sound;
}

void RestartLog::create(std::time_t start_time) {
  if (!table_) {
    Table table = definition(name_);
    try {
      database_.dialect().create_table(table);
    } catch (const DatabaseError& error) {
      if (error.fault() != Fault::no_privilege) throw;
      throw DatabaseError(error.fault(), fmt::format("cannot create the log table {}: {}", name_.shown, error.what()),
                          "a job needs the right to create and use tables wherever its log and error tables are");
    }
    table_ = database_.dialect().require(name_);
  }
  add(job, "", format_version, {{"started", start_time}});
}

void RestartLog::drop() {
  if (table_) database_.dialect().drop(*table_);
  table_.reset();
  entries_.clear();
}

std::vector<RestartLog::Entry> RestartLog::since_last_task(std::string_view kind) const {
  std::vector<Entry> found;
  for (const Entry& entry : entries_) {
    if (entry.kind == task) found.clear();
    if (entry.kind == kind) found.push_back(entry);
  }
  return found;
}

std::vector<RestartLog::Entry> RestartLog::helpers_of_last_task() const {
  std::vector<Entry> pending;
  std::vector<Entry> found;
  for (const Entry& entry : entries_) {
    if (entry.kind == helpers) pending.push_back(entry);
    if (entry.kind == task) found = std::exchange(pending, {});
  }
  return found;
}

std::string RestartLog::started() const {
  return local_time(entries_.front().detail.value("started", std::time_t{0}), "%F %T");
}

bool RestartLog::has_steps_to_replay() const {
  return std::ranges::any_of(std::span(entries_).subspan(std::min(replayed_, entries_.size())), is_step);
}

std::optional<RestartLog::Entry> RestartLog::replay(const std::string& digest, const Place& place) {
  while (replayed_ < entries_.size()) {
    const Entry& entry = entries_[replayed_++];
    if (!is_step(entry)) continue;
    if (entry.digest == digest) return entry;
    throw RestartRefusal(
        fmt::format("line {} of {} is not the statement that ran there before",
                    place.file->position(place.span.begin).line, place.file->name()),
        fmt::format("the run of {} did not finish: run it again with its script and values, or abandon it "
                    "with `mload release {}`",
                    started(), name_.shown));
  }
  return std::nullopt;
}

bool RestartLog::was_intended(const std::string& digest) const {
  const auto last = std::find_if(entries_.rbegin(), entries_.rend(),
                                 [](const Entry& entry) { return is_step(entry) || entry.kind == intent; });
  return last != entries_.rend() && last->kind == intent && last->digest == digest;
}

void RestartLog::add(std::string_view kind, const std::string& digest, int code, const Json& detail) {
  if (!table_ || database_.is_rehearsing()) return;
  const std::string text = to_text(detail);
  const std::array row{Value::exact(entries_.size() + 1), Value::text(kind), Value::text(digest), Value::exact(code),
                       Value::text(text)};
  try {
    Writer(database_, *table_).insert(std::array<Row, 1>{row.data()});
  } catch (const DatabaseError& error) {
    throw DatabaseError(is_tolerated(error.fault()) ? Fault::database_failure : error.fault(),
                        fmt::format("cannot write to the log table {}: {}", name_.shown, error.what()));
  }
  const bool is_current = replayed_ == entries_.size();
  entries_.push_back({std::string(kind), digest, code, detail});
  if (is_current) ++replayed_;
}

std::string digest_of(std::string_view statement) {
  std::string tokens;
  for (std::size_t at = grammar::skip_space(statement, 0); at < statement.size();
       at = grammar::skip_space(statement, at)) {
    const bool quoted = statement[at] == '\'' || statement[at] == '"';
    const std::size_t end = grammar::skip_token(statement, at);
    const std::string_view token = statement.substr(at, end - at);
    if (token != "." || !tokens.empty()) tokens.append(quoted ? token : to_upper(token)).append(" ");
    at = end;
  }
  return Fingerprint::of(tokens);
}

}  // namespace mload
