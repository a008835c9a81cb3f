#include "interp/lsp/document.hpp"

#include <fmt/format.h>

#include <set>

#include "interp/lsp/mentions.hpp"
#include "runtime/value/text.hpp"

namespace mload::lsp {
namespace {

// How many UTF-16 units the character that begins with this byte takes; none for its other bytes.
std::size_t units_of(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0xF0 ? 2 : (code & 0xC0) == 0x80 ? 0 : 1;
}

}  // namespace

bool Mention::same_thing(const Mention& other) const {
  return kind == other.kind && same_name(name, other.name) && same_name(scope, other.scope);
}

Document::Document(const std::string& path, std::string text, lint::Linter& linter)
    : file_(std::make_shared<ScriptFile>(path, std::move(text))) {
  lint::Report report = linter.check(file_);
  findings_ = std::move(report.findings);
  for (const lint::Analysis& analysis : report.analyses) {
    find_mentions(analysis, mentions_);
    // A mistake in another file is shown at the RUN that leads to it.
    for (lint::Finding& finding : findings_) {
      const ScriptFile& other = *finding.place.file;
      const auto run = analysis.run_at.find(other.name());
      if (other.name() == path || run == analysis.run_at.end() || finding.rule->level == lint::Level::advice) continue;
      finding = {
          {{file_, run->second},
           fmt::format("{}:{}: {}", other.name(), other.position(finding.place.span.begin).line, finding.message),
           finding.help},
          finding.rule};
    }
  }
  std::erase_if(findings_, [&path](const lint::Finding& finding) { return finding.place.file->name() != path; });
  if (report.analyses.size() == 1) return;
  std::set<std::tuple<std::size_t, Mention::Kind, std::string>> seen;
  std::erase_if(mentions_, [&seen](const Mention& mention) {
    return !seen.emplace(mention.span.begin, mention.kind, mention.scope).second;
  });
}

const Mention* Document::mention_at(std::size_t offset) const {
  const auto found = std::ranges::find_if(mentions_, [offset](const Mention& mention) {
    return mention.span.begin <= offset && offset <= mention.span.end;
  });
  return found == mentions_.end() ? nullptr : &*found;
}

std::size_t Document::offset(const Json& position) const {
  const Span line = file_->line(std::min(position.at("line").get<std::size_t>(), file_->line_count() - 1) + 1);
  const auto wanted = position.at("character").get<std::size_t>();
  std::size_t at = line.begin;
  for (std::size_t units = 0; at < line.end && (units < wanted || units_of(file_->text()[at]) == 0); ++at)
    units += units_of(file_->text()[at]);
  return at;
}

Json Document::position(std::size_t offset) const {
  const std::size_t line = file_->position(offset).line;
  std::size_t units = 0;
  for (std::size_t at = file_->line(line).begin; at < offset; ++at) units += units_of(file_->text()[at]);
  return {{"line", line - 1}, {"character", units}};
}

}  // namespace mload::lsp
