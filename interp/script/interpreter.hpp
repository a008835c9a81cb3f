#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "interp/bind/declarations.hpp"
#include "interp/script/job_state.hpp"
#include "interp/script/outdated_variables.hpp"
#include "interp/script/preview.hpp"
#include "interp/script/script_reader.hpp"

namespace mload {

// Carries out a script's statements one by one. Failures are thrown as JobError.
class Interpreter {
 public:
  enum class Ending : std::uint8_t { none, logged_off, paused };

  explicit Interpreter(JobState& job) : job_(job) {}

  // Commands that come before the script, which has not been read yet.
  void run_first(const std::shared_ptr<const ScriptFile>& commands);
  // Runs until the job ends or the file does. `is_whole` says that the file is all of the job.
  void run(const std::shared_ptr<const ScriptFile>& file, bool is_whole);
  // The end of the input logs off.
  void finish();
  Ending ending() const { return ending_; }

 private:
  using Origin = std::shared_ptr<const Written>;

  void interpret(const Cut& cut);
  Origin substitute(const Cut& cut) const;
  void echo(const Cut& cut, const Written& written);
  void run_sql(const ast::Sql& statement, const Cut& cut, const Origin& origin);
  void declare(const ast::Command& command, const Cut& cut, const Origin& origin);
  void skip_task(const TaskDeclaration& task, const Json& record);

  void connect();
  void require_connection(const Cut& cut);
  // Does `work` unless an earlier run did, and returns the code and detail that it gave.
  RestartLog::Entry once(const Cut& cut, const std::function<RestartLog::Entry()>& work);

  void command(const ast::Logtable& logtable, const Cut& cut);
  void command(const ast::Logon& logon, const Cut& cut);
  void command(const ast::Logoff& logoff, const Cut& cut);
  void command(const ast::EndOfConsole& end, const Cut& cut);
  void command(const ast::Dateform& form, const Cut& cut);
  void command(const ast::Set& set, const Cut& cut);
  void command(const ast::Accept& accept, const Cut& cut);
  void command(const ast::Run& run, const Cut& cut);
  void command(const ast::Display& display, const Cut& cut);
  void command(const ast::Route& route, const Cut& cut);
  void command(const ast::System& system, const Cut& cut);
  void command(const ast::If& branch, const Cut& cut);
  void command(const ast::Version& version, const Cut& cut);

  JobState& job_;
  Preview preview_;
  ScriptReader reader_;
  Branches branches_;
  OutdatedVariables outdated_{job_};
  Declarations declarations_;
  std::optional<ast::TableName> log_table_;
  std::optional<ast::Logon> logon_;
  std::string essence_;      // the current statement as a restart compares it
  std::string task_digest_;  // of the declarations so far
  Ending ending_ = Ending::none;
};

}  // namespace mload
