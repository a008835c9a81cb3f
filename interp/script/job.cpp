#include "interp/script/job.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "interp/script/interpreter.hpp"
#include "interp/script/signals.hpp"
#include "runtime/record/source.hpp"
#include "runtime/stop_request.hpp"

namespace mload {
namespace {

constexpr int report_format = 1;

// An exit status has eight bits, and a failure must never come out as 0.
int exit_status(int code) { return code != 0 && code % 256 == 0 ? 255 : code % 256; }

class Job {
 public:
  explicit Job(Site site) : state_(std::move(site)), interpreter_(state_) {}

  int run(const std::string& first_commands, const std::string& path) {
    let_signals_wait();
    guarded([&] {
      state_.listing.open();
      start_report();
      interpret(first_commands, path);
    });
    if (failure_ && concerns_log_) note_failure();
    guarded([this] { write_report(true); });
    const bool had_failed = failure_.has_value();
    guarded([this] { close_listing(); });
    if (failure_ && !had_failed) guarded([this] { write_report(true); });
    // Dropping the log table is the last act: a run after it is a new job.
    if (drops_log()) guarded([this] { state_.log.value().drop(); });
    return exit_status(state_.highest_code);
  }

 private:
  const Site& site() const { return state_.session.site; }

  bool drops_log() const {
    return !failure_ && state_.log && state_.log->exists() && interpreter_.ending() != Interpreter::Ending::paused;
  }

  void interpret(const std::string& first_commands, const std::string& path) {
    if (!site().charset.empty()) Charset::named(site().charset);
    if (!first_commands.empty()) interpreter_.run_first(std::make_shared<ScriptFile>("-r", first_commands));
    if (interpreter_.ending() == Interpreter::Ending::none) {
      const std::string name = path == standard_input ? "<stdin>" : path;
      interpreter_.run(ScriptFile::decode(name, read_whole(path, max_script_size), site().script_encoding),
                       first_commands.empty());
    }
    // The signal may have ended the writer of the script before it had sent all of it.
    if (interpreter_.ending() == Interpreter::Ending::none) heed_stop_request();
    interpreter_.finish();
  }

  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (const JobError& error) {
      fail(failure_ ? error : true_cause(error));
    } catch (const std::exception& error) {
      fail(JobError(error.what()));
    }
  }

  void fail(const JobError& error) {
    state_.raise_code(error.code());
    const bool is_first = !failure_;
    if (is_first) {
      failure_ = state_.listing.masked(error.what());
      concerns_log_ = state_.log && !site().dry_run && dynamic_cast<const RestartRefusal*>(&error) == nullptr;
    }
    guarded([&] {
      state_.listing.error(error);
      if (is_first && concerns_log_) state_.listing.warn(consequence(exposure()));
    });
  }

  // For `mload status`. The database may be what has failed, so this is not insisted on.
  void note_failure() {
    try {
      state_.session.database().set_patience({});
      state_.log.value().read();
      if (state_.log.value().exists())
        state_.log.value().add(RestartLog::failed, "", state_.highest_code, {{"message", *failure_}});
    } catch (const JobError&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  void close_listing() {
    Listing& listing = state_.listing;
    listing.section("Logoff/Disconnect");
    if (state_.log && !site().dry_run)
      listing.message(drops_log() ? 6216 : 6215, drops_log() ? "The restart log table has been dropped."
                                                             : "The restart log table has NOT been dropped.");
    if (state_.session.is_connected()) listing.message(6212, "A successful disconnect was made from the RDBMS.");
    listing.close(state_.highest_code);
  }

  // A job that is killed must leave neither an empty report nor yesterday's. A pipe can take only the final one.
  void start_report() {
    std::error_code unknown;
    if (site().report_file != "*" && !std::filesystem::is_other(site().report_file, unknown)) write_report(false);
  }

  void write_report(bool has_ended) {
    if (site().report_file.empty()) return;
    const Json error = failure_ ? Json(*failure_) : Json();
    Channel(site().report_file, "", return_code::fatal)
        .line(to_text({{"format", report_format},
                       {"return_code", has_ended ? state_.highest_code : return_code::fatal},
                       {"error", has_ended ? error : Json("the job is still running, or was killed")},
                       {"log_table", state_.log ? Json(state_.log->name().shown) : Json()},
                       {"started", local_time(state_.variables.start_time, "%FT%T%z")},
                       {"ended", has_ended ? Json(local_time(std::time(nullptr), "%FT%T%z")) : Json()},
                       {"tasks", state_.tasks}},
                      2));
  }

  JobState state_;
  Interpreter interpreter_;
  std::optional<std::string> failure_;
  bool concerns_log_ = false;  // the failure is that of the job which the log table records
};

}  // namespace

int run_job(Site site, const std::string& first_commands, const std::string& path) {
  return Job(std::move(site)).run(first_commands, path);
}

}  // namespace mload
