// The command line.
#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <span>
#include <sstream>
#include <tuple>

#include "grammar/passwords.hpp"
#include "interp/cli/lint_command.hpp"
#include "interp/cli/operator_commands.hpp"
#include "interp/cli/sql_command.hpp"
#include "interp/listing/listing.hpp"
#include "interp/lsp/server.hpp"
#include "interp/script/job.hpp"
#include "interp/script/signals.hpp"
#include "interp/sql/session.hpp"
#include "runtime/db/database.hpp"
#include "runtime/db/url.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::size_t most_threads = 8;

std::size_t available_processors() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<std::size_t>(CPU_COUNT(&allowed)) : 1;
}

// Otherwise the next file to be opened, perhaps the database, would become standard output.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

// The parser quotes the arguments that it does not know, and a mistyped option may have a URL.
std::string without_passwords(std::string message, std::span<char*> arguments) {
  for (const char* argument : arguments) {
    for (const std::string& secret : secrets_in(argument)) mask_word(message, secret);
  }
  return grammar::without_secrets(message);
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("-V,--version", version_text(), "Print the version");
    app_.require_subcommand(0, 1)->fallthrough();
    add_site_options();
    add_job_options();
    add_sql_commands();
    add_operator_commands();
    add_lint_commands();
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
      // It would be taken for the SCRIPT, which only a job reads.
      if (!app_.get_subcommands().empty() && app_.count("SCRIPT") > 0) throw CLI::ExtrasError({script_});
    } catch (const CLI::ParseError& error) {
      std::ostringstream complaint;
      if (app_.exit(error, std::cout, complaint) == 0) return 0;
      Channel::standard_error().write(
          without_passwords(complaint.str(), std::span(arguments, static_cast<std::size_t>(count))));
      return app_.got_subcommand("lint") ? lint_misuse : return_code::user_error;
    }
    return action_();
  }

 private:
  // The file is read after the command line, which names it, but must give way to it.
  template <typename Value, typename Apply>
  CLI::Option* site_option(const std::string& name, const std::string& description, Apply apply) {
    return app_.add_option_function<Value>(
        name,
        [this, apply](const Value& value) {
          overrides_.emplace_back([apply, value](Site& site) { apply(site, value); });
        },
        description);
  }

  CLI::Option* site_option(const std::string& name, std::string Site::* member, const std::string& description) {
    return site_option<std::string>(name, description,
                                    [member](Site& site, const std::string& value) { site.*member = value; });
  }

  void site_flag(const std::string& name, const std::string& description, std::function<void(Site&)> apply) {
    app_.add_flag_callback(name, [this, apply = std::move(apply)] { overrides_.push_back(apply); }, description);
  }

  Site site() const {
    Site site = Site::read(configuration_);
    site.resources.threads = std::min(available_processors(), most_threads);
    for (const auto& apply : overrides_) apply(site);
    return site;
  }

  // A subcommand has no LOGON, and must not take a local file for the servers that the jobs load.
  Site site_with_database() const {
    Site chosen = site();
    if (chosen.database_url.empty() && !environment("MLOAD_DB") && !chosen.servers.empty() &&
        !chosen.servers.contains("DEFAULT"))
      throw JobError("no database is chosen",
                     "a subcommand has no LOGON to choose among the servers of mloadcfg.dat: pass --db URL, set "
                     "MLOAD_DB=URL, or add SERVER.default=URL there");
    return chosen;
  }

  // A mistyped path must not create a file. It is no error, as a monitor may ask before the first load.
  Site site_to_read() const {
    Site chosen = site_with_database();
    if (const std::string url = chosen.find_database(std::nullopt); is_missing_file(url)) {
      Channel::standard_error().line("mload: warning: there is no database " + url);
      chosen.database_url = Session::stand_in;
    }
    return chosen;
  }

  Site site_to_change(const std::string& command) const {
    Site chosen = site_with_database();
    if (chosen.dry_run) throw JobError("`mload " + command + "` has no dry run", {}, return_code::user_error);
    return chosen;
  }

  void add_site_options() {
    site_option("--db", &Site::database_url,
                "The database: sqlite:PATH, postgresql://... or odbc:... (default $MLOAD_DB)")
        ->type_name("URL");
    site_flag("--strict", "Send cut text to ET, and end with at least 4 if any record is rejected",
              [](Site& site) { site.settings.strict = true; });
    site_flag("--dry-run", "Read and convert the input, but change nothing", [](Site& site) { site.dry_run = true; });
    site_option("--report", &Site::report_file, "Write the job's outcome and counts as JSON")->type_name("FILE");
    site_option<std::size_t>("--memory", "Memory for sorting, such as 64M or 2G (default 256M)",
                             [](Site& site, std::size_t bytes) { site.resources.memory = bytes; })
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(CLI::Range(std::size_t{1} << 10, std::size_t{1} << 40).description(""))
        ->type_name("SIZE");
    site_flag("--mainframe", "Big-endian numbers, packed decimals, hexadecimal floats",
              [](Site& site) { site.mainframe = true; });
    site_option<std::string>("--positions", "What a layout's positions and lengths count",
                             [](Site& site, const std::string& unit) {
                               site.positions = unit == "bytes" ? Positions::bytes : Positions::characters;
                             })
        ->check(CLI::IsMember({"bytes", "characters"}))
        ->option_text("{bytes,characters}");
    site_flag("-b", "Leave progress messages out of the listing", [](Site& site) { site.brief = true; });
    site_option("-c", &Site::charset, "The data's character set (default UTF8)")->type_name("NAME");
    site_option("-e", &Site::error_log, "Also write diagnostics to this file")->type_name("FILE");
    site_option("-i", &Site::script_encoding, "The script's encoding")->type_name("NAME");
    site_option("-u", &Site::listing_encoding, "The listing's encoding")->type_name("NAME");
    site_option<std::size_t>("-M", "At most this many worker threads", [](Site& site, std::size_t count) {
      site.most_sessions = count;
      site.sessions_are_fixed = true;
    })->type_name("N");
    site_flag("-v", "With --dry-run, list the SQL that would be sent", [](Site& site) { site.verbose = true; });
    app_.add_option("-C", configuration_, "Use this in place of mloadcfg.dat")->type_name("FILE");
  }

  void add_job_options() {
    app_.add_option("-r", first_commands_, "Commands to run before the script, such as '.RUN FILE x;'")
        ->type_name("TEXT");
    app_.add_option("-N,-s", without_effect_, "Accepted, and without effect")
        ->type_name("N")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    app_.add_flag("-y")->description("Accepted, and without effect: ask for encryption in the URL");
    app_.add_option("SCRIPT", script_, "The script; standard input if there is none")->type_name("");
    action_ = [this] { return run_job(site(), first_commands_, script_ == "-" ? "*" : script_); };
  }

  CLI::App* add_command(const std::string& name, const std::string& description, std::function<int()> action) {
    CLI::App* command = app_.add_subcommand(name, description);
    command->footer("The options of `mload --help`, such as --db URL, apply here too.");
    return command->callback([this, action = std::move(action)] { action_ = action; });
  }

  static void add_format(CLI::App* command, Grid::Format& format) {
    command
        ->add_option_function<std::string>(
            "--format",
            [&format](const std::string& name) {
              format = name == "csv" ? Grid::Format::csv : name == "json" ? Grid::Format::json : Grid::Format::table;
            },
            "How to print rows")
        ->check(CLI::IsMember({"table", "csv", "json"}))
        ->option_text("{table,csv,json}");
  }

  void add_sql_commands() {
    CLI::App* sql = add_command("sql", "Run Teradata SQL, and print its results",
                                [this] { return run_sql_command(site_with_database(), sql_); });
    sql->add_option("SQL", sql_.text, "The statements; standard input if there are none")->type_name("");
    sql->add_flag("--continue", sql_.continues, "Go on after an error");
    sql->add_flag("--translate", sql_.only_translates, "Show the database's SQL, and run none of it");
    add_format(sql, sql_.format);
    CLI::App* adopt = add_command("adopt", "Give existing tables the rules of their Teradata DDL",
                                  [this] { return run_adopt_command(site_to_change("adopt"), ddl_file_); });
    adopt->add_option("--ddl", ddl_file_, "The CREATE TABLE statements")->required()->type_name("FILE");
  }

  void add_operator_commands() {
    const auto add = [this](const std::string& name, const std::string& description,
                            int (*run)(Site, const OperatorOptions&)) {
      return add_command(name, description, [this, run] {
        // A reader such as `head` may leave early, unless that would cut a file of records short.
        if (operator_.records_file.empty()) std::ignore = std::signal(SIGPIPE, SIG_DFL);
        return run(site_to_read(), operator_);
      });
    };
    CLI::App* rejects = add("rejects", "Explain the rows in error tables", run_rejects_command);
    add_rejects_options(*rejects);
    CLI::App* status = add("status", "List the jobs that have not finished", run_status_command);
    CLI::App* history = add("history", "List the tasks that have run", run_history_command);
    history->add_option("TABLE", operator_.table, "Only those that load this table")->type_name("");
    for (CLI::App* command : {rejects, status, history}) add_format(command, operator_.format);
    CLI::App* release = add_command("release", "Abandon a job that has not finished",
                                    [this] { return run_release_command(site_to_change("release"), operator_); });
    release->add_option("LOGTABLE", operator_.table, "The job's log table; needed if there are several")->type_name("");
    release->add_flag("--drop-error-tables", operator_.drops_error_tables, "Even those that have rows");
  }

  void add_rejects_options(CLI::App& rejects) {
    CLI::Option* table =
        rejects.add_option("TABLE", operator_.table, "A target, or one error table; otherwise all")->type_name("");
    rejects.add_option("--code", operator_.codes, "Only rows with these error numbers, as in 2665,2679")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N");
    rejects.add_option("--import", operator_.import, "Only rows of this IMPORT of the task, from 1")->type_name("N");
    CLI::Option* records =
        rejects.add_option("--records", operator_.records_file, "Write the ET records here, to be mended and loaded")
            ->needs(table)
            ->type_name("FILE");
    rejects.add_flag("--with-uv", operator_.with_uv, "Write the UV rows' records too, from the input")->needs(records);
    rejects.add_option("--input", operator_.moved_inputs, "Where an input is now, if it has been moved")
        ->check(CLI::ExistingFile.description(""))
        ->allow_extra_args(false)
        ->type_name("FILE");
  }

  void add_lint_commands() {
    CLI::App* lint = add_command("lint", "Check scripts without running them", [this] {
      lint_.first_commands = first_commands_;
      return run_lint_command([this] { return site(); }, lint_);
    });
    lint->add_option("PATH", lint_.paths, "Scripts, shell scripts, folders, or - for standard input")->type_name("");
    lint->add_option("--format", lint_.format, "How to print findings")
        ->check(CLI::IsMember({"text", "gcc", "json", "sarif"}))
        ->option_text("{text,gcc,json,sarif}");
    lint->add_option("--ddl", lint_.ddl_files, "CREATE TABLE statements for the targets")
        ->allow_extra_args(false)
        ->type_name("FILE");
    lint->add_flag("--sample", lint_.reads_data, "Also check the first 1,000 records of each input");
    lint->add_flag("--fix", lint_.fixes, "Make the safe fixes");
    lint->add_flag("--summary", lint_.summarises,
                   "Count the scripts that can run unchanged, and what blocks the others");
    lint->add_option("--explain", lint_.explained, "Describe a rule, or all")->type_name("CODE");
    add_command("lsp", "Serve an editor, by the Language Server Protocol", [this] { return lsp::serve(site()); });
  }

  CLI::App app_{"Runs Teradata MultiLoad scripts against SQLite, PostgreSQL and ODBC databases.", "mload"};
  std::function<int()> action_;
  std::vector<std::function<void(Site&)>> overrides_;
  std::string configuration_;
  std::string first_commands_;
  std::string script_ = "-";
  std::string ddl_file_;
  int without_effect_ = 0;
  SqlOptions sql_;
  OperatorOptions operator_;
  LintOptions lint_;
};

}  // namespace
}  // namespace mload

int main(int count, char** arguments) {
  using namespace mload;
  try {
    occupy_closed_streams();
    handle_signals();
    return CommandLine().run(count, arguments);
  } catch (const JobError& error) {
    Channel::standard_error().line(error_text(error));
    return error.code();
  } catch (const std::exception& error) {
    Channel::standard_error().line(error_text(JobError(error.what())));
    return return_code::fatal;
  }
}
