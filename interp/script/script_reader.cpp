#include "interp/script/script_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/record/source.hpp"
#include "runtime/value/text.hpp"

namespace mload {

ScriptError Cut::error(Mistake mistake, const std::string& message, std::string help) const {
  return error_in(place(), mistake, message, std::move(help));
}

void ScriptReader::enter(std::shared_ptr<const ScriptFile> file, const Cut* run) {
  if (run != nullptr && files_.size() > max_run_depth) {
    throw run->error(Mistake::order, fmt::format("RUN FILE is nested deeper than the limit of {} files", max_run_depth),
                     "does a file run itself?");
  }
  files_.push_back({std::move(file)});
}

std::optional<Cut> ScriptReader::next() {
  for (; !files_.empty(); files_.pop_back()) {
    Position& position = files_.back();
    std::optional<grammar::Piece> piece = grammar::cut_statement(position.file->text(), position.at);
    if (!piece) continue;
    position.at = piece->whole.end;
    if (piece->error) throw ScriptError({position.file, piece->error->span()}, *piece->error);
    return Cut{position.file, std::move(*piece)};
  }
  return std::nullopt;
}

void Branches::on_if(const Cut& cut, bool holds) {
  open_.push_back({cut, is_live() && holds});
  if (open_.size() == max_if_depth + 1)
    throw cut.error(Mistake::order, fmt::format("IF is nested deeper than the limit of {} levels", max_if_depth));
}

void Branches::on_else(const Cut& cut) {
  if (open_.empty() || open_.back().has_else) throw cut.error(Mistake::order, "this ELSE has no IF");
  open_.back().has_else = true;
  open_.back().is_live = is_reached() && !open_.back().is_live;
}

void Branches::on_endif(const Cut& cut) {
  if (open_.empty()) throw cut.error(Mistake::order, "this ENDIF has no IF");
  open_.pop_back();
}

void Branches::on_end_of_script() const {
  if (!open_.empty()) throw open_.back().start.error(Mistake::order, "this IF has no ENDIF");
}

std::string without_ignored(std::string_view line, const std::optional<ast::Ignore>& ignore) {
  if (!ignore) return std::string(line);
  const auto before = static_cast<std::size_t>(std::max<std::int64_t>(ignore->first, 1) - 1);
  const std::size_t through = ignore->last ? std::max(static_cast<std::size_t>(*ignore->last), before) : line.size();
  return std::string(first_characters(line, before)).append(line.substr(first_characters(line, through).size()));
}

std::shared_ptr<const ScriptFile> open_run_file(const ast::Run& run, const Site& site) {
  auto file = ScriptFile::decode(run.file.text, read_whole(site.find_file(run.file.text).path, max_script_size),
                                 site.script_encoding);
  if (!run.ignore) return file;
  std::string text;
  for (std::size_t line = 1; line <= file->line_count(); ++line)
    text += without_ignored(file->line(line).in(file->text()), run.ignore) + "\n";
  return std::make_shared<ScriptFile>(file->name(), std::move(text));
}

}  // namespace mload
