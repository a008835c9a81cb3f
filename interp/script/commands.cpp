// The interpreter's support commands, and its logon.
#include <fmt/format.h>

#include <algorithm>

#include "interp/bind/expressions.hpp"
#include "interp/script/interpreter.hpp"
#include "interp/script/rights.hpp"
#include "interp/script/support.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/stop_request.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/text.hpp"

namespace mload {

std::string JobState::output_path(const std::string& name) const {
  const std::string path = session.site.find_file(name).path;
  return path == "SYSPRINT" || path == "sysprint" || session.site.dry_run ? "*" : path;
}

void Interpreter::connect() {
  Session& session = job_.session;
  Listing& listing = job_.listing;
  session.connect(logon_ ? &*logon_ : nullptr);
  Database& database = session.database();
  listing.message(8400, "Database: " + database.description());
  listing.message(8400, "Default character set: " + (session.site.charset.empty() ? "UTF8" : session.site.charset));
  listing.message(6211, "A successful connect was made to the RDBMS.");
  const TableName name = session.catalog.resolve(log_table_.value());
  session.require_database_of(name);
  if (session.site.dry_run) {
    database.rehearse([&listing, &session](const std::string& sql) {
      if (session.site.verbose) listing.note(sql);
    });
    if (database.dialect().describe(name))
      listing.warn(fmt::format(
          "The log table {} exists, so a real run would resume that job; this one starts afresh. See `mload status`.",
          name.shown));
    warn_unless_may_create(name, session);
    job_.log.emplace(database, TableName{});
    return;
  }
  RestartLog log(database, name);
  if (!log.claim(std::chrono::seconds(3)))
    throw JobError(fmt::format("the job with the log table {} is running already", log.name().shown),
                   "if it has just been stopped, the database may still be rolling it back");
  log.read();
  const bool restarts = log.exists();
  // One commit for both tables: a small job spends most of its time on those.
  std::optional<Transaction> transaction;
  if (!database.dialect().commits_ddl()) transaction.emplace(database);
  if (!restarts) log.create(job_.variables.start_time);
  History history(database, log.name());
  if (transaction) transaction->commit();
  const RestartLog& kept = job_.log.emplace(std::move(log));
  listing.message(restarts ? 6210 : 6217,
                  fmt::format("Logtable '{}' {}.", kept.name().shown,
                              restarts ? "indicates that a restart is in progress" : "has been created"));
  job_.variables.start_time = kept.entries().front().detail.value("started", job_.variables.start_time);
  if (!job_.history.emplace(std::move(history)).is_kept())
    listing.note("The table mload_history cannot be written, so this job's tasks will not be in it.");
}

void Interpreter::require_connection(const Cut& cut) {
  if (job_.log) return;
  if (!log_table_)
    throw cut.error(Mistake::order, "a LOGTABLE must come before this",
                    "name the job's restart log, as in .LOGTABLE my_job_log;");
  if (preview_.surely_logs_on) throw cut.error(Mistake::order, "this comes before the script's LOGON");
  connect();
}

RestartLog::Entry Interpreter::once(const Cut& cut, const std::function<RestartLog::Entry()>& work) {
  if (!job_.log) return work();
  const std::string digest = digest_of(essence_);
  if (const std::optional<RestartLog::Entry> done = job_.log->replay(digest, cut.place())) {
    job_.listing.replayed(done->code);
    return *done;
  }
  RestartLog::Entry entry = work();
  job_.log->add(RestartLog::step, digest, entry.code, entry.detail.is_null() ? Json::object() : entry.detail);
  return entry;
}

void Interpreter::command(const ast::Logtable& logtable, const Cut& cut) {
  if (log_table_) throw cut.error(Mistake::order, "a job has one LOGTABLE");
  log_table_ = logtable.table;
  if (logon_ || !preview_.may_log_on) connect();
}

void Interpreter::command(const ast::Logon& logon, const Cut& cut) {
  if (logon_ || job_.log)
    throw cut.error(Mistake::order, logon_ ? "a job has one LOGON" : "LOGON must come before any SQL or task");
  logon_ = logon;
  if (log_table_) connect();
}

void Interpreter::command(const ast::Logoff& logoff, const Cut& cut) {
  if (logoff.code) {
    const ExprPtr value = job_.variables.evaluate(logoff.code, job_.session.settings).value;
    const Value code = typed_at(logoff.code.span, [&] {
      return value ? implicitly(value, Type::of(Kind::integer), job_.session.settings)->constant : Value();
    });
    if (!code.is_present())
      throw BindError(Mistake::bad_expression, logoff.code.span, "a return code is a whole number");
    job_.raise_code(code.integer() < 0 ? 255 : static_cast<int>(code.integer()));
  }
  if (declarations_.in_task())
    throw cut.error(Mistake::order, "the job logs off in the middle of a task, which has therefore not run");
  ending_ = Ending::logged_off;
}

void Interpreter::command(const ast::EndOfConsole& /*end*/, const Cut& cut) { command(ast::Logoff{}, cut); }

void Interpreter::command(const ast::Dateform& form, const Cut& /*cut*/) {
  job_.session.settings.ansi_dates = form.ansi;
}

void Interpreter::command(const ast::Set& set, const Cut& cut) try {
  if (same_name(set.variable.text, "MATCHLEN") && set.value.kind == ast::Expr::Kind::name) {
    job_.session.site.match_length = same_name(set.value.path.front().text, "ON");
    return;
  }
  job_.variables.set(set.variable, job_.variables.evaluate(set.value, job_.session.settings));
} catch (const BindError& error) {
  if (!preview_.secrets.is_secret(set.variable.text)) throw;
  throw cut.error(error.mistake, "this value, which may be a password, cannot be worked out",
                  "a string needs quotes, even one that comes from a variable: '&name'");
}

void Interpreter::command(const ast::Accept& accept, const Cut& cut) {
  const Site& site = job_.session.site;
  bool is_replayed = true;
  const auto read = [&] {
    is_replayed = false;
    return RestartLog::Entry{.detail = {{"values", read_accepted(accept, site)}}};
  };
  const auto is_secret = [this](const ast::Name& name) { return preview_.secrets.is_secret(name.text); };
  const bool has_secret = std::ranges::any_of(accept.variables, is_secret);
  const std::vector<Accepted> values = (has_secret ? read() : once(cut, read)).detail["values"];
  if (is_replayed) outdated_.compare(accept, values);
  // One that is not logged is read again on a restart, and so cannot be outdated.
  if (!has_secret && job_.log) outdated_.watch(accept);
  for (std::size_t i = 0; i < accept.variables.size(); ++i) {
    job_.variables.set(accept.variables[i], i < values.size() ? Variables::from_text(values[i].text, values[i].quoted)
                                                              : Variables::Variable{});
  }
  if (values.size() <= accept.variables.size()) return;
  job_.listing.warn(
      fmt::format("The first record of '{}' has more values than ACCEPT has variables.", accept.source.text));
  job_.raise_code(return_code::warning);
}

void Interpreter::command(const ast::Run& run, const Cut& cut) {
  const std::shared_ptr<const ScriptFile> file = open_run_file(run, job_.session.site);
  reader_.enter(file, &cut);
  preview_.read(file, job_.session.site, false);
}

void Interpreter::command(const ast::Display& display, const Cut& cut) {
  const std::string path = job_.output_path(display.file.text.empty() ? "*" : display.file.text);
  bool is_replayed = true;
  once(cut, [&] {
    is_replayed = false;
    outdated_.run_watched([&] {
      const Channel& file = job_.channels.open(path, job_.session.site.listing_encoding, return_code::fatal);
      file.line(path == "*" || job_.listing.goes_to(file) ? job_.listing.masked(display.text.text) : display.text.text);
    });
    return RestartLog::Entry{};
  });
  // What the earlier run wrote has to stay.
  if (is_replayed) job_.channels.keep(path);
}

void Interpreter::command(const ast::Route& route, const Cut& /*cut*/) {
  if (!route.file.text.empty()) job_.listing.route(job_.output_path(route.file.text));
  if (route.echo_off || !route.echo.text.empty())
    job_.listing.echo_to(route.echo_off || job_.session.site.dry_run ? "" : job_.output_path(route.echo.text));
}

void Interpreter::command(const ast::System& system, const Cut& cut) {
  if (job_.session.site.dry_run) {
    job_.variables.last_code = 0;
    return job_.listing.note("This is a dry run: the command was not run.");
  }
  const auto run = [&] {
    int status = 0;
    outdated_.run_watched([&] { status = run_system_command(system.command.text); });
    heed_stop_request();  // a command that was cut short has to run again
    job_.listing.note(fmt::format("The command ended with status {}.", status));
    return RestartLog::Entry{.code = status};
  };
  job_.variables.last_code = once(cut, run).code;
}

void Interpreter::command(const ast::If& branch, const Cut& cut) {
  branches_.on_if(cut, job_.variables.holds(branch.condition, job_.session.settings));
}

void Interpreter::command(const ast::Version& /*version*/, const Cut& /*cut*/) { job_.listing.note(version_text()); }

}  // namespace mload
