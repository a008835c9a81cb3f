#include "interp/script/outdated_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "grammar/lexis.hpp"
#include "interp/script/secrets.hpp"
#include "runtime/fingerprint.hpp"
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

constexpr const char* files_key = "accepted_files";

// Nothing for a pipe, which can be read only once, and for a file that is gone or no longer has such a record.
std::optional<std::vector<Accepted>> read_again(const ast::Accept& accept, const Site& site) try {
  std::error_code missing;
  if (!accept.from_environment && !std::filesystem::is_regular_file(site.find_file(accept.source.text).path, missing))
    return std::nullopt;
  return read_accepted(accept, site);
} catch (const JobError&) {
  return std::nullopt;
}

std::string digest_of(const ast::Accept& accept, const std::vector<Accepted>& values) {
  return Fingerprint::of(to_text({accept.source.text, values}));
}

}  // namespace

void OutdatedVariables::compare(const ast::Accept& accept, const std::vector<Accepted>& earlier, const RestartLog& log,
                                const Site& site) {
  const std::optional<std::vector<Accepted>> now = read_again(accept, site);
  if (!now) return;
  const std::string digest = digest_of(accept, *now);
  for (const RestartLog::Entry& entry : log.entries()) {
    if (entry.detail.contains(files_key) && entry.detail[files_key].contains(digest)) return;
  }
  for (std::size_t i = 0; i < std::min(accept.variables.size(), now->size()); ++i) {
    if (i >= earlier.size() || to_text((*now)[i]) != to_text(earlier[i])) add(accept.variables[i].text);
  }
}

void OutdatedVariables::watch(const ast::Accept& accept) {
  if (!accept.from_environment) watched_.push_back(accept);
}

Json OutdatedVariables::state_of_files(const Site& site) const {
  Json detail = Json::object();
  for (const ast::Accept& accept : watched_) {
    if (const auto now = read_again(accept, site)) detail[files_key][digest_of(accept, *now)] = true;
  }
  return detail;
}

void OutdatedVariables::add(const std::string& name) { names_.insert(to_upper(name)); }

void OutdatedVariables::meet(const Cut& cut, const std::string& log_table) {
  if (names_.empty()) return;
  const auto is_outdated = [this](const std::string& name) { return names_.contains(to_upper(name)); };
  if (cut.is("SET") && std::ranges::any_of(variables_read_by(cut), is_outdated)) add(variable_set_by(cut));
  if (!cut.is("IMPORT")) return;
  for (const grammar::Reference& reference :
       grammar::find_references(file_name_in(cut.piece.body.in(cut.file->text())))) {
    if (!is_outdated(reference.name)) continue;
    throw JobError(
        fmt::format("a restart is in progress, and &{} would name another file than in the unfinished run",
                    reference.name),
        fmt::format("finish that run with the earlier value, or abandon it with `mload release {}`", log_table));
  }
}

}  // namespace mload
