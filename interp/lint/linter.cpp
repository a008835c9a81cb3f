#include "interp/lint/linter.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "interp/lint/shell_text.hpp"
#include "runtime/db/url.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

// "mload disable=L7,L19" counts for its own line and the next, and on a file's first line for all of it.
bool is_silenced_by_comment(const Finding& finding) {
  constexpr std::string_view directive = "mload disable=";
  const ScriptFile& file = *finding.place.file;
  const std::size_t number = file.position(finding.place.span.begin).line;
  const std::size_t first = file.text().starts_with("#!") ? std::min<std::size_t>(2, number) : 1;
  for (const std::size_t line : {first, std::max<std::size_t>(number - 1, 1), number}) {
    const std::string_view text = file.line(line).in(file.text());
    const std::size_t at = text.find(directive);
    std::vector<std::string> codes;
    if (at != std::string_view::npos) boost::split(codes, text.substr(at + directive.size()), boost::is_any_of(", *"));
    if (std::ranges::count(codes, finding.rule->code) > 0) return true;
  }
  return false;
}

auto order_of(const Finding& finding) {
  return std::tie(finding.place.file->name(), finding.place.span.begin, finding.rule->code, finding.message);
}

}  // namespace

// Without a database, SQL is translated for an empty SQLite one.
Linter::Linter(Site site, const std::string& first_commands) : session_(std::move(site)) {
  const std::string& url = session_.site.database_url;
  if (is_missing_file(url)) throw JobError(fmt::format("there is no database {}", url));
  shared_.knows_all_tables = !url.empty();
  if (!first_commands.empty()) shared_.first_commands = std::make_shared<ScriptFile>("-r", first_commands);
  session_.site.dry_run = true;
  if (url.empty()) session_.site.database_url = Session::stand_in;
  session_.connect(nullptr);
  session_.database().rehearse([](const std::string&) {});
}

std::vector<Finding> Linter::learn_tables(const std::shared_ptr<const ScriptFile>& file) {
  const std::string default_database = session_.catalog.default_database();
  Paths paths;
  const Analysis analysis = analyse(file, session_, {}, paths);
  session_.catalog.set_default_database(default_database);
  shared_.has_ddl = true;
  std::vector<Finding> findings;
  for (const ScriptError& error : analysis.errors)
    findings.push_back(
        {{error.place, fmt::format("this definition is not used: {}", error.what())}, &find_rule("L55")});
  return findings;
}

// Only a name with its database is surely one table, whichever user runs the script.
void Linter::note_log_table(Analysis& analysis) {
  for (const Step& step : analysis.steps) {
    const auto* logtable = step.command<ast::Logtable>();
    if (logtable == nullptr) continue;
    if (logtable->table.database.text.empty() || step.origin->substituted.is_changed()) return;
    const std::string& user =
        log_table_users_.try_emplace(to_upper(logtable->table.text()), analysis.file->name()).first->second;
    if (user != analysis.file->name()) analysis.log_table_user = user;
    return;
  }
}

void Linter::apply_rules(Analysis& analysis, const Checks& checks, std::vector<Finding>& findings) {
  note_log_table(analysis);
  for (const Rule& rule : rules()) {
    const auto names_it = [&rule](const std::string& code) { return same_name(code, rule.code); };
    if ((rule.reads_data && !checks.reads_data) ||
        (checks.heeds_silencing && std::ranges::any_of(site().silenced_rules, names_it)))
      continue;
    rule.check(analysis, [&](Remark remark) { findings.push_back({std::move(remark), &rule}); });
  }
}

Report Linter::check(const std::shared_ptr<const ScriptFile>& file, const Checks& checks) {
  Report report;
  for (auto [text, surroundings] : find_scripts(file->name(), file->text())) {
    const auto read =
        text == file->text() ? file : std::make_shared<const ScriptFile>(file->name(), text, file->text());
    std::tie(surroundings.first_commands, surroundings.knows_all_tables, surroundings.has_ddl) =
        std::tie(shared_.first_commands, shared_.knows_all_tables, shared_.has_ddl);
    surroundings.reads_data = checks.reads_data;
    const Catalog::Assumptions tables = session_.catalog.assumptions();
    Paths paths;
    do {
      Analysis& analysis = report.analyses.emplace_back(analyse(read, session_, surroundings, paths));
      session_.catalog.restore(tables);
      apply_rules(analysis, checks, report.findings);
    } while (paths.next());
  }
  if (checks.heeds_silencing) std::erase_if(report.findings, is_silenced_by_comment);
  std::ranges::sort(report.findings, {}, order_of);
  const auto repeated = std::ranges::unique(report.findings, {}, order_of);
  report.findings.erase(repeated.begin(), repeated.end());
  return report;
}

std::string with_fixes(const ScriptFile& file, const std::vector<Finding>& findings) {
  std::string text;
  std::size_t copied = 0;
  for (const Finding& finding : findings) {
    if (!finding.is_safe || finding.place.file->name() != file.name()) continue;
    text.append(file.text(), copied, finding.place.span.begin - copied).append(*finding.replacement);
    copied = finding.place.span.end;
  }
  return text.append(file.text(), copied);
}

}  // namespace mload::lint
