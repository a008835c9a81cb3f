#include "interp/lsp/features.hpp"

#include <fmt/format.h>

#include <array>

#include "grammar/lexis.hpp"
#include "interp/lsp/help.hpp"
#include "interp/script/variables.hpp"
#include "runtime/value/text.hpp"

namespace mload::lsp {
namespace {

// The protocol's numbers for each Mention::Kind.
constexpr std::array symbol_kinds{8, 23, 12, 13};
constexpr std::array completion_kinds{5, 22, 3, 6};
constexpr int keyword_completion = 14;

const std::string& uri_of(const Json& parameters) {
  return parameters.at("textDocument").at("uri").get_ref<const std::string&>();
}

std::vector<const Mention*> same_as_cursor(const Document& document, const Json& parameters) {
  std::vector<const Mention*> found;
  const Mention* here = document.mention_at(document.offset(parameters.at("position")));
  for (const Mention& mention : document.mentions()) {
    if (here != nullptr && mention.same_thing(*here)) found.push_back(&mention);
  }
  return found;
}

std::size_t start_of_word(const std::string& text, std::size_t at) {
  while (at > 0 && grammar::is_ascii_name_character(text[at - 1])) --at;
  return at;
}

Json as_diagnostic(const Document& document, const lint::Finding& finding) {
  return {{"range", document.range(finding.place.span)},
          {"severity", static_cast<int>(finding.rule->level) + 1},
          {"code", finding.rule->code},
          {"source", "mload"},
          {"message", finding.help.empty() ? finding.message : finding.message + "\n" + finding.help}};
}

Json hover(const Document& document, const Json& parameters) {
  const auto say = [](const std::string& text) { return Json{{"contents", {{"kind", "plaintext"}, {"value", text}}}}; };
  for (const Mention* mention : same_as_cursor(document, parameters)) {
    if (!mention->detail.empty()) return say(mention->name + ": " + mention->detail);
  }
  const std::string& text = document.file().text();
  const std::size_t start = start_of_word(text, document.offset(parameters.at("position")));
  std::string word = grammar::word_at(text, start);
  word.erase(word.find_last_not_of("0123456789") + 1);
  const auto& topics = start > 0 && text[start - 1] == '.' ? command_help() : variable_help();
  const auto topic = topics.find(word);
  return topic == topics.end() ? Json() : say(topic->second);
}

Json locations(const Document& document, const Json& parameters, bool definitions, bool uses) {
  Json found = Json::array();
  for (const Mention* mention : same_as_cursor(document, parameters)) {
    if (mention->defines ? definitions : uses)
      found.push_back({{"uri", uri_of(parameters)}, {"range", document.range(mention->span)}});
  }
  return found;
}

Json definition(const Document& document, const Json& parameters) {
  return locations(document, parameters, true, false);
}

Json references(const Document& document, const Json& parameters) {
  return locations(document, parameters, parameters.value("/context/includeDeclaration"_json_pointer, true), true);
}

Json rename(const Document& document, const Json& parameters) {
  const std::string name = parameters.at("newName");
  if (name.empty() || grammar::skip_word(name, 0) != name.size()) throw std::invalid_argument("that is not a name");
  const std::vector<const Mention*> mentions = same_as_cursor(document, parameters);
  if (std::ranges::none_of(mentions, &Mention::defines)) throw std::invalid_argument("this file does not define it");
  if (std::ranges::any_of(mentions, &Mention::is_used_unseen))
    throw std::invalid_argument("INSERT t.* or another file depends on this name");
  Mention renamed = *mentions.front();
  renamed.name = name;
  const auto is_rival = [&](const Mention& other) {
    return other.same_thing(renamed) && !other.same_thing(*mentions.front()) && other.defines;
  };
  if (std::ranges::any_of(document.mentions(), is_rival) || Variables::is_system(name) ||
      grammar::is_among(to_upper(name), "AND|OR|NOT|NULL|CASE|WHEN|THEN|ELSE|END|IN|IS|LIKE|BETWEEN|APPLY|WHERE"))
    throw std::invalid_argument("that name means something else here");
  Json edits = Json::array();
  for (const Mention* mention : mentions)
    edits.push_back({{"range", document.range(mention->span)}, {"newText", name}});
  return {{"changes", {{uri_of(parameters), edits}}}};
}

// The word before the one that begins at `start`, or else the character before it.
std::string word_before(const std::string& text, std::size_t start) {
  const std::size_t last = start == 0 ? std::string::npos : text.find_last_not_of(" \t\r\n", start - 1);
  if (last == std::string::npos) return {};
  return grammar::is_ascii_name_character(text[last]) ? grammar::word_at(text, start_of_word(text, last))
                                                      : text.substr(last, 1);
}

std::vector<std::string_view> keywords_after(const std::string& word) {
  if (word == "FORMAT") return {"VARTEXT", "TEXT", "UNFORMAT", "FASTLOAD", "BINARY"};
  if (word != "*" && (word.empty() || !is_digit(word.front()))) return {};
  return {"CHAR", "VARCHAR", "BYTEINT", "SMALLINT", "INTEGER", "BIGINT", "DECIMAL", "FLOAT", "DATE", "BYTE", "VARBYTE"};
}

Json completion(const Document& document, const Json& parameters) {
  const std::string& text = document.file().text();
  const std::size_t start = start_of_word(text, document.offset(parameters.at("position")));
  const std::string before = word_before(text, start);
  Json items = Json::array();
  if (before == "." || before == "&") {
    for (const auto& [word, help] : before == "." ? command_help() : variable_help())
      items.push_back({{"label", word}, {"kind", keyword_completion}, {"detail", help}});
  }
  for (const std::string_view word : keywords_after(before))
    items.push_back({{"label", word}, {"kind", keyword_completion}});
  if (before != "&" && !items.empty()) return items;
  const Mention::Kind wanted = before == "&" || before == "IF" ? Mention::Kind::variable
                               : before == "APPLY"             ? Mention::Kind::label
                               : before == "LAYOUT"            ? Mention::Kind::layout
                                                               : Mention::Kind::field;
  std::set<std::string> offered;
  for (const Mention& mention : document.mentions()) {
    if (mention.defines && mention.kind == wanted && offered.insert(to_upper(mention.name)).second)
      items.push_back({{"label", mention.name},
                       {"kind", completion_kinds.at(static_cast<std::size_t>(mention.kind))},
                       {"detail", mention.detail}});
  }
  return items;
}

Json symbols(const Document& document, const Json& parameters) {
  Json found = Json::array();
  for (const Mention& mention : document.mentions()) {
    if (!mention.defines) continue;
    found.push_back({{"name", mention.name},
                     {"kind", symbol_kinds.at(static_cast<std::size_t>(mention.kind))},
                     {"containerName", mention.kind == Mention::Kind::field ? mention.scope : ""},
                     {"location", {{"uri", uri_of(parameters)}, {"range", document.range(mention.span)}}}});
  }
  return found;
}

bool overlaps(Span span, const Document& document, const Json& range) {
  return span.end >= document.offset(range.at("start")) && span.begin <= document.offset(range.at("end"));
}

Json inlay_hints(const Document& document, const Json& parameters) {
  Json hints = Json::array();
  for (const Mention& mention : document.mentions()) {
    if (mention.hint.empty() || !overlaps(mention.span, document, parameters.at("range"))) continue;
    const Span line = document.file().line(document.file().position(mention.span.begin).line);
    hints.push_back({{"position", document.position(line.end)}, {"label", mention.hint}, {"paddingLeft", true}});
  }
  return hints;
}

Json quick_fixes(const Document& document, const Json& parameters) {
  Json actions = Json::array();
  for (const lint::Finding& finding : document.findings()) {
    if (!finding.replacement || !overlaps(finding.place.span, document, parameters.at("range"))) continue;
    const Json edit{{"range", document.range(finding.place.span)}, {"newText", *finding.replacement}};
    actions.push_back({{"title", fmt::format("Write '{}'", *finding.replacement)},
                       {"kind", "quickfix"},
                       {"diagnostics", Json::array({as_diagnostic(document, finding)})},
                       {"edit", {{"changes", {{uri_of(parameters), Json::array({edit})}}}}}});
  }
  return actions;
}

}  // namespace

Json diagnostics(const Document& document) {
  Json all = Json::array();
  for (const lint::Finding& finding : document.findings()) all.push_back(as_diagnostic(document, finding));
  return all;
}

const std::map<std::string, Feature>& features() {
  static const std::map<std::string, Feature> all{
      {"textDocument/hover", hover},           {"textDocument/definition", definition},
      {"textDocument/references", references}, {"textDocument/rename", rename},
      {"textDocument/completion", completion}, {"textDocument/documentSymbol", symbols},
      {"textDocument/inlayHint", inlay_hints}, {"textDocument/codeAction", quick_fixes}};
  return all;
}

Json capabilities() {
  constexpr int whole_text = 1;
  return {{"textDocumentSync", whole_text}, {"hoverProvider", true},
          {"definitionProvider", true},     {"referencesProvider", true},
          {"renameProvider", true},         {"completionProvider", {{"triggerCharacters", {".", ":", "&"}}}},
          {"documentSymbolProvider", true}, {"inlayHintProvider", true},
          {"codeActionProvider", true}};
}

}  // namespace mload::lsp
