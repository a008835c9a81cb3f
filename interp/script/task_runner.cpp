#include "interp/script/task_runner.hpp"

#include <fmt/format.h>
#include <syslog.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "interp/bind/task.hpp"
#include "interp/listing/task_messages.hpp"
#include "interp/script/dry_run.hpp"
#include "interp/script/helper_tables.hpp"
#include "interp/script/import_reading.hpp"
#include "interp/script/past_load.hpp"
#include "interp/script/rights.hpp"
#include "interp/script/signals.hpp"
#include "interp/script/target_claims.hpp"
#include "interp/script/task_transaction.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/load/application.hpp"
#include "runtime/load/error_tables.hpp"
#include "runtime/load/rejection.hpp"
#include "runtime/stop_request.hpp"

namespace mload {
namespace {

using Clock = std::chrono::steady_clock;

// A script's DDL never overlaps its own tasks, but another session's can change a target while a long input is read.
bool has_same_shape(const Table& before, const Table& now) {
  return before.rules == now.rules &&
         std::ranges::equal(before.columns, now.columns, [](const Column& a, const Column& b) {
           return a.name == b.name && a.declared == b.declared;
         });
}

class TaskRunner {
 public:
  TaskRunner(const TaskDeclaration& task, const std::string& digest, JobState& job, RestartLog& log)
      : task_(task),
        begin_(task.begin.tree),
        digest_(digest),
        job_(job),
        log_(log),
        listing_(job.listing),
        database_(job.session.database()),
        resources_(job.session.site.resources) {
    // The command line outranks the script.
    const auto asked = static_cast<std::size_t>(std::max<std::int64_t>(begin_.most_sessions.value_or(0), 0));
    const std::size_t most = job.session.site.most_sessions > 0 && (job.session.site.sessions_are_fixed || asked == 0)
                                 ? job.session.site.most_sessions
                                 : asked;
    if (most > 0) resources_.threads = std::min(resources_.threads, most);
  }

  bool run() {
    set_exposure(Exposure::in_task);
    listing_.section("MultiLoad Initial Phase");
    bind();
    list_options(listing_, begin_, resources_.threads);
    list_target_notes(listing_, plan_);
    try {
      return job_.session.site.dry_run ? rehearse() : load();
    } catch (const JobError& error) {
      note_failure(true_cause(error));
      throw;
    }
  }

 private:
  void bind() {
    Session& session = job_.session;
    session.read_clock();
    const auto variable = [this](const std::string& name) { return job_.variables.operand(name); };
    plan_ = bind_task(task_, {session.site, session.settings, session.catalog, variable,
                              [](const ScriptError& error) { throw ScriptError(error); }});
    for (const Target& target : plan_.targets) {
      if (target.table.not_atomic.empty()) continue;
      throw JobError(
          fmt::format("{} cannot be loaded all or nothing: {}", target.table.name.shown, target.table.not_atomic));
    }
    for (Import& import : plan_.imports) import.name = listing_.masked(import.name);
    resources_.lends_to_database = database_.dialect().borrows_memory() && scatters_writes(plan_);
    database_.dialect().lend_memory(resources_.database_memory());
    acquired_.emplace(plan_, resources_);
  }

  Outcome& outcome() { return acquired_.value().outcome(); }

  bool rehearse() {
    warn_of_missing_rights(plan_, job_.session);
    for (const TableName& name :
         error_tables_in_the_way(plan_, !begin_.deletes, job_.session.catalog, database_.dialect())) {
      listing_.warn(fmt::format(
          "The error table {} exists. Unless the script empties it, a real run stops here with 2554.", name.shown));
    }
    listing_.section("MultiLoad Acquisition Phase");
    plan_.error_limit.stops = false;
    for (std::size_t i = 0; i < plan_.imports.size(); ++i) {
      show_first_records(plan_, plan_.imports[i], listing_);
      if (!begin_.deletes) read_import(task_, plan_, i, acquired_.value(), job_);
    }
    foresee_rejects(plan_, acquired_.value(), resources_);
    list_troubles(listing_, plan_, outcome());
    if (outcome().reached_error_limit) throw error_limit();
    listing_.note(
        "This is a dry run: nothing was applied, so its UV rows are an estimate, and a real run may have more or "
        "fewer.");
    publish("rehearsed");
    return true;
  }

  bool load() {
    const TargetClaims claims(plan_, begin_, job_, log_);
    notify("started");
    ErrorTables error_tables(database_, log_, plan_, !begin_.deletes);
    WorkTable work_table(database_, log_, name_tables(begin_, job_.session.catalog).front().work);
    work_table.redirect(plan_);
    if (task_.pause) {
      work_table.store(plan_, *task_.pause);
      work_table.redirect(plan_);
    }
    const bool was_paused = !log_.since_last_task(RestartLog::paused).empty();

    TaskTransaction transaction(database_, error_tables, plan_);
    Application application(database_, plan_, acquired_.value(), resources_);
    if (!begin_.deletes) acquire(transaction, application);
    if (outcome().reached_error_limit) stop_at_error_limit(transaction, application);
    if (task_.pause) return pause();
    apply(transaction, application);

    listing_.section("MultiLoad Task Cleanup");
    transaction.clean_up(outcome());
    if (was_paused) drop_helpers(database_, log_, log_.helpers_of_last_task(), false);
    list_completion();
    notify("finished");
    return true;
  }

  void acquire(TaskTransaction& transaction, Application& application) {
    listing_.section("MultiLoad Acquisition Phase");
    // A pipe may stall, and must not do so with the target locked.
    std::error_code missing;
    const bool may_overlap =
        !task_.pause && may_apply_early(plan_) && std::filesystem::is_regular_file(plan_.imports.front().path, missing);
    const auto get_ahead = [&] {
      if (!may_overlap || !acquired_.value().changes(0).arrives_sorted()) return;
      take_targets(transaction);
      application.get_ahead();
    };
    for (std::size_t i = 0; i < task_.pause.value_or(plan_.imports.size()) && !outcome().reached_error_limit; ++i)
      read_import(task_, plan_, i, acquired_.value(), job_, get_ahead);
  }

  void take_targets(TaskTransaction& transaction) {
    if (!transaction.begin()) return;
    lock_targets(database_, plan_);
    require_same_targets();
  }

  void apply(TaskTransaction& transaction, Application& application) {
    listing_.section("MultiLoad Application Phase");
    take_targets(transaction);
    if (begin_.deletes) {
      erase_rows();
    } else {
      apply_imports(application);
    }
    const char* const word = reject_summary(plan_, outcome()).empty() ? "loaded" : "rejects";
    const Json record = task_record(plan_, outcome(), word, seconds());
    transaction.commit(outcome(), [&] {
      log_.add(RestartLog::task, digest_, 0, record);
      add_to_history(record);
    });
    publish(word);
    list_changes(listing_, plan_, outcome());
  }

  void list_completion() {
    list_error_tables(listing_, plan_, outcome(), !begin_.deletes);
    list_troubles(listing_, plan_, outcome());
    if (const std::string summary = reject_summary(plan_, outcome()); !summary.empty())
      listing_.diagnose("mload: " + summary);
    listing_.message(822, fmt::format("MultiLoad processing complete for this MultiLoad {} task.",
                                      begin_.deletes ? "delete" : "import"));
    listing_.section("MultiLoad Task Complete");
  }

  void require_same_targets() {
    if (Clock::now() - start_ < std::chrono::milliseconds(100)) return;
    for (std::size_t i = 0; i < plan_.targets.size(); ++i) {
      const Table now =
          task_.begin.origin->locate([&] { return job_.session.catalog.require_target(begin_.tables[i]); });
      if (!has_same_shape(plan_.targets[i].table, now))
        throw JobError(fmt::format("the definition of {} changed while its input was read", now.name.shown));
    }
  }

  void apply_imports(Application& application) {
    std::uint64_t records = 0;
    for (const ImportCounts& counts : outcome().imports) records += counts.considered;
    Progress progress("Applying");
    application.finish([&](double fraction) {
      heed_stop_request();
      progress.show(fraction, static_cast<std::uint64_t>(fraction * static_cast<double>(records)));
    });
  }

  // A delete task takes its values from the first record alone.
  void erase_rows() {
    const auto erase = [this](Row fields) {
      outcome().targets = apply_once(database_, plan_, fields, resources_).targets;
    };
    if (plan_.imports.empty()) return erase(nullptr);
    ImportCounts& counts = outcome().imports.front();
    outcome().fingerprints.push_back(
        read_first_records(plan_.imports.front(), plan_.imports.front().layout, true,
                           [&](std::uint64_t, const Cutter& cutter, Frame& frame) {
                             counts.considered = counts.satisfied = 1;
                             if (const Problem problem = check_fields(plan_.statements.front(), cutter))
                               throw as_error({plan_.statements.data(), 1, problem.fault}, plan_.targets.front().table);
                             erase(frame.inputs);
                             return false;
                           }));
    if (counts.considered == 0)
      throw JobError(fmt::format("'{}' has no record to give the DELETE its values", plan_.imports.front().name));
  }

  JobError error_limit() {
    const auto worst = std::ranges::max_element(outcome().targets, {}, &TargetCounts::acquisition_errors);
    const TableName& target = plan_.targets[static_cast<std::size_t>(worst - outcome().targets.begin())].table.name;
    const std::string source = job_.session.site.dry_run
                                   ? "a dry run stores no rows, but its listing explains them"
                                   : fmt::format("`mload rejects {}` shows the rows", target.shown);
    return JobError("ERRLIMIT is reached: " + reject_summary(plan_, outcome()),
                    source + "; mend the input or raise the limit");
  }

  // Only the ET rows are committed, for the operator to read. The restart clears them.
  [[noreturn]] void stop_at_error_limit(TaskTransaction& transaction, Application& application) {
    application.undo();
    transaction.begin();
    write_acquisition_errors(database_, plan_, acquired_.value().error_rows(), outcome(), resources_);
    transaction.commit(outcome());
    transaction.clean_up(outcome());
    list_troubles(listing_, plan_, outcome());
    throw error_limit();
  }

  bool pause() {
    list_troubles(listing_, plan_, outcome());
    listing_.warn(
        "The job has paused, and has not changed this task's targets. To resume, remove PAUSE ACQUISITION and run it "
        "again.");
    job_.raise_code(return_code::warning);
    for (TargetCounts& counts : outcome().targets) counts = {};  // the ET rows are written when the task resumes
    job_.tasks.push_back(task_record(plan_, outcome(), "paused", seconds()));
    add_to_history(job_.tasks.back());
    return false;
  }

  void publish(std::string_view word) { adopt_record(task_record(plan_, outcome(), word, seconds()), job_); }

  void add_to_history(const Json& record, const std::string& failure = {}) {
    if (job_.history) job_.history->add(record, notes_on_rejects(plan_, outcome(), job_), listing_.masked(failure));
  }

  void note_failure(const JobError& error) {
    if (exposure() == Exposure::task_committed) return;
    for (TargetCounts& counts : outcome().targets)
      counts = {.acquisition_errors = outcome().reached_error_limit ? counts.acquisition_errors : 0};
    const bool is_unsettled = exposure() == Exposure::committing;
    job_.tasks.push_back(task_record(plan_, outcome(), is_unsettled ? "unknown" : "failed", seconds()));
    notify("failed");
    try {
      database_.set_patience({});
      if (!is_unsettled) add_to_history(job_.tasks.back(), error.what());
      if (!is_unsettled && keeps_ddl_apart(database_.dialect(), plan_))
        drop_unfinished_error_tables(database_, log_, false);
    } catch (const JobError&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
    }
  }

  void notify(const char* event) const {
    if (!begin_.notify || begin_.notify->level == "OFF") return;
    ::syslog(LOG_USER | LOG_INFO, "mload %s: task on %s %s", begin_.notify->message.text.c_str(),
             begin_.tables.front().text().c_str(), event);
  }

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  const TaskDeclaration& task_;
  const ast::Begin& begin_;
  const std::string& digest_;
  JobState& job_;
  RestartLog& log_;
  Listing& listing_;
  Database& database_;
  Resources resources_;
  LoadPlan plan_;
  std::optional<Acquisition> acquired_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace

void adopt_record(const Json& record, JobState& job) {
  Variables& variables = job.variables;
  variables.last_code = 0;
  variables.imports.clear();
  variables.targets.clear();
  for (const Json& import : record["imports"]) variables.imports.push_back(import["counts"]);
  for (const Json& target : record["targets"]) variables.targets.push_back(target["counts"]);
  const bool has_rejects = std::ranges::any_of(variables.targets, [](const TargetCounts& counts) {
    return counts.acquisition_errors + counts.application_errors > 0;
  });
  const bool has_skipped =
      std::ranges::any_of(variables.imports, [](const ImportCounts& counts) { return counts.rejected > 0; });
  if ((has_rejects || has_skipped) && job.session.settings.strict) job.raise_code(return_code::warning);
  job.tasks.push_back(record);
}

bool run_task(const TaskDeclaration& task, const std::string& digest, JobState& job) {
  const bool goes_on = TaskRunner(task, digest, job, job.log.value()).run();
  job.session.database().set_patience({job.session.site.lock_wait});
  job.session.database().dialect().lend_memory(0);
  return goes_on;
}

}  // namespace mload
