#include "interp/lint/formats.hpp"

#include <fmt/format.h>

#include "interp/json.hpp"
#include "interp/listing/output.hpp"
#include "interp/listing/task_messages.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

Json as_json(const Finding& finding) {
  const auto [line, column] = finding.place.file->position(finding.place.span.begin);
  return {{"file", finding.place.file->name()},
          {"line", line},
          {"column", column},
          {"code", finding.rule->code},
          {"level", name_of(finding.rule->level)},
          {"message", finding.message},
          {"help", finding.help}};
}

std::string as_uri(const std::string& path) {
  std::string uri;
  for (const char c : path) {
    const bool is_plain = is_letter(c) || is_digit(c) || std::string_view("/._-~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

Json as_sarif_result(const Finding& finding) {
  const auto start = finding.place.file->position(finding.place.span.begin);
  const auto end = finding.place.file->position(finding.place.span.end);
  const Json location{
      {"artifactLocation", {{"uri", as_uri(finding.place.file->name())}}},
      {"region",
       {{"startLine", start.line}, {"startColumn", start.column}, {"endLine", end.line}, {"endColumn", end.column}}}};
  return {{"ruleId", finding.rule->code},
          {"level", finding.rule->level == Level::advice ? "note" : name_of(finding.rule->level)},
          {"message", {{"text", finding.message}}},
          {"locations", Json::array({{{"physicalLocation", location}}})}};
}

Json as_sarif(const Json& results) {
  Json described = Json::array();
  for (const Rule& rule : rules())
    described.push_back({{"id", rule.code},
                         {"shortDescription", {{"text", rule.title}}},
                         {"fullDescription", {{"text", rule.reason}}}});
  const Json run{{"tool", {{"driver", {{"name", "mload"}, {"rules", described}}}}},
                 {"columnKind", "unicodeCodePoints"},
                 {"results", results}};
  return {{"version", "2.1.0"}, {"runs", Json::array({run})}};
}

// Then the script's line is shown once, under the last of them.
bool shares_excerpt(const Finding& finding, const Finding& next) {
  return finding.help.empty() && finding.rule == next.rule && finding.rule->level != Level::advice &&
         finding.place.file == next.place.file && finding.place.span.begin == next.place.span.begin;
}

std::string as_text(const Finding& finding, bool one_line) {
  const std::string message = fmt::format("{} [{}]", printable(finding.message), finding.rule->code);
  if (!one_line) return render(finding.place, name_of(finding.rule->level), message, finding.help);
  const auto [line, column] = finding.place.file->position(finding.place.span.begin);
  return fmt::format("{}:{}:{}: {}: {}", finding.place.file->name(), line, column,
                     finding.rule->level == Level::advice ? "note" : name_of(finding.rule->level), message);
}

}  // namespace

std::string format_findings(const std::vector<Finding>& findings, const std::string& format) {
  if (format == "text" || format == "gcc") {
    std::string text;
    for (std::size_t i = 0; i < findings.size(); ++i) {
      const bool is_continued = i + 1 < findings.size() && shares_excerpt(findings[i], findings[i + 1]);
      text += as_text(findings[i], format == "gcc" || is_continued) + "\n";
    }
    return text;
  }
  Json results = Json::array();
  for (const Finding& finding : findings)
    results.push_back(format == "json" ? as_json(finding) : as_sarif_result(finding));
  return to_text(format == "json" ? results : as_sarif(results), 2) + "\n";
}

std::string summarise(const std::vector<std::vector<Finding>>& scripts, bool as_json) {
  std::map<std::string, std::size_t> blocked_by;
  std::size_t sound = 0;
  std::size_t unsure = 0;
  for (const std::vector<Finding>& findings : scripts) {
    std::set<std::string> causes;
    for (const Finding& finding : findings) {
      const Rule& rule = *finding.rule;
      if (rule.level == Level::error)
        causes.insert(fmt::format("{} {}", rule.code, rule.code == "L34" ? finding.message : rule.title));
    }
    sound += causes.empty() ? 1 : 0;
    unsure += causes.empty() && std::ranges::count(findings, &find_rule("L55"), &Finding::rule) > 0 ? 1 : 0;
    for (const std::string& cause : causes) ++blocked_by[cause];
  }
  if (as_json)
    return to_text({{"scripts", scripts.size()},
                    {"can_run", sound},
                    {"partly_checked", unsure},
                    {"blocked_by", blocked_by}},
                   2) +
           "\n";
  std::multimap<std::size_t, std::string, std::greater<>> commonest_first;
  for (const auto& [cause, count] : blocked_by) commonest_first.emplace(count, cause);
  std::string text = fmt::format("{} of {} can run unchanged.\n", sound, counted(scripts.size(), "script"));
  if (unsure > 0) text += fmt::format("{:6} of those could be checked only in part (L55)\n", unsure);
  for (const auto& [count, cause] : commonest_first) text += fmt::format("{:6} blocked by {}\n", count, cause);
  return text;
}

std::string manual() {
  std::string text = fmt::format(
      "# Lint rules\n\nThis page is the output of `mload lint --explain all`. Each example is a piece of this job, or "
      "of its input:\n\n```\n{}```\n\n```\n{}```\n",
      example_job, example_input);
  for (const Rule& rule : rules()) text += "\n" + explanation(rule);
  return text;
}

}  // namespace mload::lint
