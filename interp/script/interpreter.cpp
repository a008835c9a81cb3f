// The interpreter's loop, and its SQL and tasks. The support commands are in commands.cpp.
#include "interp/script/interpreter.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "grammar/parse.hpp"
#include "grammar/passwords.hpp"
#include "interp/listing/task_messages.hpp"
#include "interp/script/helper_tables.hpp"
#include "interp/script/signals.hpp"
#include "interp/script/task_runner.hpp"
#include "interp/sql/execution.hpp"
#include "runtime/record/source.hpp"
#include "runtime/stop_request.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::string_view control_section = "Processing Control Statements";

// An & in the middle of a password is not meant as a variable.
bool is_within_password(const Cut& cut, const grammar::Reference& reference) {
  const std::string_view before = cut.piece.body.in(cut.file->text()).substr(0, reference.span.begin);
  return (cut.is("LOGON") && before.find(',') != std::string_view::npos && !trim_right(before).ends_with(',')) ||
         cut.is("LOGDATA");
}

// Of a BEGIN, a restart cares only about the tables, so that ERRLIMIT can be raised.
std::string tables_of(const ast::Begin& begin) {
  std::string text;
  for (const ast::TableName& table : begin.tables) text += table.text() + " ";
  return text;
}

}  // namespace

void Interpreter::run_first(const std::shared_ptr<const ScriptFile>& commands) {
  preview_.secrets.expect_unread_logon();
  run(commands, false);
}

void Interpreter::run(const std::shared_ptr<const ScriptFile>& file, bool is_whole) {
  preview_.may_log_on |= !is_whole;
  preview_.read(file, job_.session.site, is_whole);
  reader_.enter(file);
  while (ending_ == Ending::none) {
    const std::optional<Cut> cut = reader_.next();
    if (!cut) return;
    heed_stop_request();
    interpret(*cut);
  }
}

void Interpreter::finish() {
  if (ending_ != Ending::none) return;
  branches_.on_end_of_script();
  declarations_.require_closed();
  ending_ = Ending::logged_off;
}

void Interpreter::interpret(const Cut& cut) {
  const bool closes_branch = cut.is("ELSE") || cut.is("ENDIF");
  if (!(closes_branch ? branches_.is_reached() : branches_.is_live())) {
    if (cut.is("IF")) branches_.on_if(cut, false);
  } else {
    if (job_.log && !declarations_.in_task()) job_.listing.section(control_section);
    outdated_.meet(cut);
    const Origin origin = substitute(cut);
    echo(cut, *origin);
    origin->locate([&] {
      if (!origin->is_command()) return run_sql(grammar::parse_sql(origin->text()), cut, origin);
      const ast::Command parsed = grammar::parse_command(origin->text());
      if (Declarations::is_declaration(parsed)) return declare(parsed, cut, origin);
      // LOGMECH, LOGDATA, ELSE and ENDIF have nothing to do here.
      std::visit(
          [&](const auto& tree) {
            if constexpr (requires { command(tree, cut); }) command(tree, cut);
          },
          parsed);
    });
  }
  if (cut.is("ELSE")) branches_.on_else(cut);
  if (cut.is("ENDIF")) branches_.on_endif(cut);
}

Interpreter::Origin Interpreter::substitute(const Cut& cut) const {
  return std::make_shared<Written>(
      cut.file, cut.piece, [&](const grammar::Reference& reference) -> std::optional<std::string> {
        const std::optional<Variables::Variable> variable = job_.variables.find(reference.name);
        if (variable && variable->value) return variable->text;
        if (reference.in_comment || is_within_password(cut, reference)) return std::nullopt;
        const Place place = cut.place(reference.span);
        const std::string name = cut.is("LOGON") ? "here" : reference.name;
        if (variable)
          throw ScriptError(place,
                            BindError(Mistake::unknown_variable, {}, fmt::format("the variable {} has no value", name),
                                      "its ACCEPT found none"));
        const std::string nearest = cut.is("LOGON") ? "" : nearest_name(reference.name, job_.variables.names());
        throw ScriptError(place,
                          BindError(Mistake::unknown_variable, {}, fmt::format("the variable {} is not set", name),
                                    nearest.empty() ? "for an & that is only text, write &&"
                                                    : fmt::format("did you mean &{}?", nearest)));
      });
}

void Interpreter::echo(const Cut& cut, const Written& written) {
  preview_.secrets.meet(cut, written.text());
  const bool may_have_secrets = cut.is("LOGON") || cut.is("LOGDATA") || cut.is("SET");
  const auto public_value = [&](const grammar::Reference& reference) -> std::optional<std::string> {
    const std::optional<Variables::Variable> variable = job_.variables.find(reference.name);
    if (!variable || !variable->value) return std::nullopt;
    if (!preview_.secrets.is_secret(reference.name, variable->text)) return variable->text;
    // From here it can reach a file's name, a table's, or a message of the database.
    if (!may_have_secrets && !reference.in_comment) job_.listing.mask(variable->text);
    return std::nullopt;
  };
  const std::string text = cut.file->shown(cut.piece.whole);
  job_.listing.statement(text);
  // A restart must see any change to what is loaded, but not mind a new password in a SYSTEM command.
  essence_ = cut.is("SYSTEM") || cut.is("DISPLAY")
                 ? grammar::Substituted(cut.file->shown(cut.piece.body), public_value).text()
                 : grammar::without_secrets(written.text());
  if (const grammar::Substituted modified(text, public_value); modified.is_changed()) {
    job_.listing.message(2402, "Previous statement modified to:");
    job_.listing.statement(grammar::without_secrets(modified.text()));
  }
}

void Interpreter::run_sql(const ast::Sql& statement, const Cut& cut, const Origin& origin) {
  if (declarations_.in_task()) {
    task_digest_ = digest_of(task_digest_ + " " + essence_);
    return declarations_.declare(statement, origin);
  }
  require_connection(cut);
  set_exposure(Exposure::between_steps);
  RestartLog& log = job_.log.value();
  const std::string digest = digest_of(essence_);
  const bool is_logged = !lasts_for_session(statement, job_.session.catalog);
  int& code = job_.variables.last_code;
  if (const std::optional<RestartLog::Entry> done = is_logged ? log.replay(digest, cut.place()) : std::nullopt) {
    code = done->code;
    return job_.listing.replayed(code, done->detail.value("message", ""));
  }
  const auto tolerate = [&](Fault fault, const std::string& cause) {
    const std::string message = job_.listing.masked(cause);
    code = describe(fault).sql_code;
    if (is_logged) log.add(RestartLog::step, digest, code, {{"message", message}});
    job_.listing.message(1008, fmt::format("RDBMS failure: {}, {}", code, message));
    // A missing table is routine, but a change that was refused for its data is not.
    if (concerns_a_row(fault))
      job_.listing.diagnose(render(cut.place(), "warning", fmt::format("{}: {}", code, message),
                                   "the job goes on, with that code in &SYSRC"));
  };
  std::uint64_t changed = 0;
  try {
    const Journal journal{[&] { log.add(RestartLog::intent, digest, 0); },
                          [&] {
                            heed_stop_request();
                            log.add(RestartLog::step, digest, 0);
                          },
                          log.was_intended(digest)};
    origin->locate(
        [&] { changed = execute(statement, origin->text(), job_.session, is_logged ? journal : Journal{}); });
  } catch (const DatabaseError& error) {
    if (!is_tolerated(error.fault())) throw;
    return tolerate(error.fault(), error.what());
  } catch (const ScriptError& error) {
    if (error.fault() == Fault::none) throw;
    return tolerate(error.fault(), error.what());
  }
  code = 0;
  if (job_.session.site.dry_run) return job_.listing.note("This is a dry run: the statement was checked, and not run.");
  job_.listing.message(1016, fmt::format("'{}' request successful.", cut.piece.head));
  if (changed > 0) job_.listing.note(counted(changed, "row") + " changed.");
  if (std::holds_alternative<ast::Inert>(statement) && cut.piece.head != "SET")
    job_.listing.note("This statement is accepted, but has no effect here.");
}

void Interpreter::declare(const ast::Command& command, const Cut& cut, const Origin& origin) {
  const auto* begin = std::get_if<ast::Begin>(&command);
  if (begin != nullptr) require_connection(cut);
  if (!std::holds_alternative<ast::Pause>(command))
    task_digest_ = digest_of(task_digest_ + " " + (begin != nullptr ? tables_of(*begin) : essence_));
  const std::optional<TaskDeclaration> task = declarations_.declare(command, origin);
  if (begin != nullptr) job_.listing.section("Processing MultiLoad Statements");
  if (!task) return;
  const std::string digest = std::exchange(task_digest_, {});
  if (const std::optional<RestartLog::Entry> done = job_.log.value().replay(digest, task->begin.origin->place()))
    return skip_task(*task, done->detail);
  outdated_.check_inputs(*task);
  if (!run_task(*task, digest, job_)) ending_ = Ending::paused;
}

// The original would skip a new file without a word.
void Interpreter::skip_task(const TaskDeclaration& task, const Json& record) {
  const RestartLog& log = job_.log.value();
  for (std::size_t i = 0; i < record["imports"].size(); ++i) {
    const ast::Import& import = task.imports.at(i).import.tree;
    job_.channels.keep(job_.output_path(import.error_file.text));
    const std::string& name = import.file.text;
    const std::string path = job_.session.site.find_file(name).path;
    if (std::error_code error; path != standard_input && !std::filesystem::exists(path, error)) {
      job_.listing.note(fmt::format("'{}' is gone, and was loaded before.", name));
    } else if (fingerprint_of(*open_source(path)) != record["imports"][i]["fingerprint"].get<std::string>()) {
      throw RestartRefusal(
          fmt::format("'{}' has changed since its task loaded it", name),
          fmt::format("to load the new file, abandon the unfinished job with `mload release {}` and run it again",
                      log.name().shown));
    }
  }
  if (!log.has_steps_to_replay()) drop_helpers(job_.session.database(), log, log.helpers_of_last_task(), false);
  job_.listing.replayed(0);
  adopt_record(record, job_);
}

}  // namespace mload
