#include "interp/cli/lint_command.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "grammar/lexis.hpp"
#include "interp/lint/formats.hpp"
#include "interp/lint/shell_text.hpp"
#include "interp/listing/output.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

namespace fs = std::filesystem;

std::string read_script(const std::string& path) {
  return read_whole(path == "-" ? std::string(standard_input) : path, max_script_size);
}

// In a folder, .ml may be OCaml and .sh any shell script, so their text decides.
std::vector<std::string> find_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    std::set<std::string> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      const std::string extension = to_upper(entry.path().extension().string());
      if (entry.is_regular_file() &&
          (grammar::is_among(extension, ".MLOAD|.MLD") ||
           (grammar::is_among(extension, ".ML|.SH|.KSH") && lint::looks_like_multiload(read_script(entry.path())))))
        found.insert(entry.path());
    }
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

// By a rename, so that a failure leaves the script whole.
void replace_file(const fs::path& given, const std::string& text) {
  const fs::path path = fs::canonical(given);
  const fs::path draft = path.string() + ".fixing";
  fs::copy_file(path, draft);
  if (!(std::ofstream(draft, std::ios::binary) << text).flush())
    throw JobError(fmt::format("cannot write '{}'", draft.string()));
  fs::rename(draft, path);
}

std::vector<lint::Finding> check_file(const std::string& path, lint::Linter& linter, const LintOptions& options) {
  const auto check = [&](const auto& file) {
    return linter.check(file, {options.reads_data, !options.summarises}).findings;
  };
  std::string bytes = read_script(path);
  std::shared_ptr<const ScriptFile> file;
  try {
    file = ScriptFile::decode(path == "-" ? "<stdin>" : path, bytes, linter.site().script_encoding);
  } catch (const JobError& error) {
    const Place start{std::make_shared<ScriptFile>(path, ""), {}};
    const lint::Remark remark{start, error.what(), error.help()};
    return {lint::Finding{remark, &lint::find_rule("L2")}};
  }
  std::vector<lint::Finding> findings = check(file);
  const std::string fixed = options.fixes ? lint::with_fixes(*file, findings) : file->text();
  if (fixed == file->text()) return findings;
  const std::size_t start = bytes.find(file->text());
  if (path == "-" || start == std::string::npos)
    throw JobError(fmt::format("--fix changes only files in UTF-8 without line numbers, and '{}' is not one", path));
  replace_file(path, bytes.replace(start, file->text().size(), fixed));
  return check(std::make_shared<const ScriptFile>(path, fixed));
}

int lint_files(lint::Linter& linter, const LintOptions& options, const Channel& out) {
  std::vector<lint::Finding> all;
  for (const std::string& path : options.ddl_files)
    std::ranges::copy(
        linter.learn_tables(ScriptFile::decode_sql(path, read_script(path), linter.site().script_encoding)),
        std::back_inserter(all));
  std::vector<std::vector<lint::Finding>> scripts;
  for (const std::string& path : find_files(options.paths)) {
    const auto& findings = scripts.emplace_back(check_file(path, linter, options));
    all.insert(all.end(), findings.begin(), findings.end());
  }
  if (scripts.empty())
    throw JobError("there is no script to check", "name a file, or a folder with .mload, .mld or .ml files");
  out.write(options.summarises ? lint::summarise(scripts, options.format == "json")
                               : lint::format_findings(all, options.format));
  return std::ranges::any_of(all,
                             [](const lint::Finding& finding) { return finding.rule->level != lint::Level::advice; })
             ? 1
             : 0;
}

}  // namespace

int run_lint_command(const std::function<Site()>& read_site, const LintOptions& options) try {
  Site site = read_site();
  const Channel out("*", site.listing_encoding, lint_misuse);
  if (!options.explained.empty())
    return out.write(options.explained == "all" ? lint::manual()
                                                : lint::explanation(lint::find_rule(options.explained))),
           0;
  lint::Linter linter(std::move(site), options.first_commands);
  return lint_files(linter, options, out);
} catch (const std::exception& error) {
  const auto* known = dynamic_cast<const JobError*>(&error);
  Channel::standard_error().line(error_text(known != nullptr ? *known : JobError(error.what())));
  return lint_misuse;
}

}  // namespace mload
