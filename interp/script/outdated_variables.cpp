#include "interp/script/outdated_variables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grammar/lexis.hpp"
#include "interp/script/secrets.hpp"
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

}  // namespace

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
