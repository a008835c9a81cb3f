#include "interp/script/outdated_variables.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "grammar/lexis.hpp"
#include "interp/script/secrets.hpp"
#include "runtime/fingerprint.hpp"
#include "runtime/record/source.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

std::string_view file_name_in(std::string_view import) {
  std::size_t at = 0;
  while (at < import.size() && grammar::word_at(import, at) != "INFILE")
    at = grammar::skip_space(import, grammar::skip_token(import, at));
  const std::string_view rest = import.substr(grammar::next_word(import, at));
  const bool is_quoted = rest.starts_with('\'') || rest.starts_with('"');
  return rest.substr(0, is_quoted ? grammar::skip_token(rest, 0) : grammar::skip_bare_file_name(rest, 0));
}

// In a command, any bare word may be one.
std::vector<std::string> variables_in(const Cut& cut) {
  const std::string_view text = cut.piece.body.in(cut.file->text());
  std::vector<std::string> names;
  for (const grammar::Reference& reference : grammar::find_references(text)) names.push_back(reference.name);
  for (std::size_t at = 0; cut.piece.is_command && at < text.size(); at = grammar::skip_token(text, at))
    names.push_back(grammar::word_at(text, at));
  return names;
}

// Any write, copy or rename changes it. It is empty for a pipe, and there is none for a missing file.
std::optional<std::string> identity_of(const std::string& path) {
  struct stat status{};
  if (::stat(path == standard_input ? "/dev/stdin" : path.c_str(), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode)) return "";
  return Fingerprint::of(
      fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
}

std::string digest_of(const ast::Accept& accept, const std::vector<Accepted>& values) {
  return Fingerprint::of(to_text({accept.source.text, values}));
}

}  // namespace

// A pipe's line has to be taken in any case, or an IMPORT of that pipe would load it. But a named pipe's writer may
// have been a SYSTEM command, which does not run again.
std::optional<std::vector<Accepted>> OutdatedVariables::read_again(const ast::Accept& accept) const {
  const Site& site = job_.session.site;
  const std::string path = accept.from_environment ? "" : site.find_file(accept.source.text).path;
  std::error_code missing;
  const bool is_fed = path == standard_input ? ::isatty(STDIN_FILENO) == 0
                                             : std::filesystem::is_fifo(path, missing) && !has_met_system_;
  if (!is_fed) return peek_accepted(accept, site);
  std::vector<Accepted> values = read_accepted(accept, site);
  return values.empty() ? std::nullopt : std::optional(std::move(values));
}

void OutdatedVariables::compare(const ast::Accept& accept, const std::vector<Accepted>& earlier) {
  const std::optional<std::vector<Accepted>> now = read_again(accept);
  if (!now) return;
  const std::string digest = digest_of(accept, *now);
  const bool is_own_change = std::ranges::any_of(job_.log.value().entries(), [&digest](const RestartLog::Entry& entry) {
    return entry.kind == RestartLog::rewritten && entry.digest == digest;
  });
  const auto value = [](const std::vector<Accepted>& values, std::size_t i) {
    return i < values.size() ? to_text(values[i]) : "";
  };
  for (std::size_t i = 0; i < accept.variables.size(); ++i) {
    if (value(*now, i) == value(earlier, i)) continue;
    const std::string& name = accept.variables[i].text;
    if (!is_own_change) names_.insert(to_upper(name));
    job_.listing.warn(
        fmt::format("&{} would have a new value, but a restart is in progress, so it keeps the earlier one.", name));
  }
}

void OutdatedVariables::watch(const ast::Accept& accept) { watched_.push_back(accept); }

std::set<std::string> OutdatedVariables::digests_of_files() const {
  std::set<std::string> digests;
  for (const ast::Accept& accept : watched_) {
    if (const auto now = peek_accepted(accept, job_.session.site)) digests.insert(digest_of(accept, *now));
  }
  return digests;
}

void OutdatedVariables::run_watched(const std::function<void()>& command) {
  const std::set<std::string> before = digests_of_files();
  command();
  for (const std::string& digest : digests_of_files()) {
    if (job_.log && !before.contains(digest)) job_.log->add(RestartLog::rewritten, digest, 0);
  }
}

void OutdatedVariables::meet(const Cut& cut) {
  has_met_system_ |= cut.is("SYSTEM");
  if (names_.empty()) return;
  const auto is_outdated = [this](const std::string& name) { return names_.contains(to_upper(name)); };
  if (cut.is("SET") && std::ranges::any_of(variables_read_by(cut), is_outdated))
    names_.insert(to_upper(variable_set_by(cut)));
  if (cut.piece.is_command && grammar::is_among(cut.piece.head, "SET|ACCEPT|DISPLAY|ROUTE|SYSTEM")) return;
  for (const std::string& name : variables_in(cut)) {
    if (is_outdated(name)) used_.insert(to_upper(name));
  }
  if (!cut.is("IMPORT")) return;
  for (const grammar::Reference& reference :
       grammar::find_references(file_name_in(cut.piece.body.in(cut.file->text())))) {
    if (is_outdated(reference.name))
      throw refusal(fmt::format("&{} would name another file than in the unfinished run", reference.name));
  }
}

void OutdatedVariables::check_inputs(const TaskDeclaration& task) {
  if (watched_.empty()) return;
  RestartLog& log = job_.log.value();
  const std::vector<RestartLog::Entry> earlier = log.since_last_task(RestartLog::input);
  for (const ImportDeclaration& declared : task.imports) {
    const std::string& name = declared.import.tree.file.text;
    const std::optional<std::string> identity = identity_of(job_.session.site.find_file(name).path);
    if (!identity || std::ranges::count(earlier, *identity, &RestartLog::Entry::digest) > 0) continue;
    if (!used_.empty())
      throw refusal(
          fmt::format("'{}' is not what the unfinished run was reading, but would be loaded with that run's &{}", name,
                      fmt::join(used_, ", &")));
    if (!identity->empty()) log.add(RestartLog::input, *identity, 0);
  }
}

RestartRefusal OutdatedVariables::refusal(const std::string& reason) const {
  return RestartRefusal(
      reason, fmt::format("finish that run with its own input and values, or abandon it with `mload release {}`",
                          job_.log.value().name().shown));
}

}  // namespace mload
