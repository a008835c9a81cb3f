#include "interp/script/past_load.hpp"

#include <filesystem>
#include <utility>

#include "grammar/parse.hpp"
#include "interp/bind/types.hpp"

namespace mload {

NLOHMANN_JSON_SERIALIZE_ENUM(Quoting, {{Quoting::no, "no"}, {Quoting::optional, "optional"}, {Quoting::yes, "yes"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Positions, {{Positions::unstated, "unstated"},
                                         {Positions::bytes, "bytes"},
                                         {Positions::characters, "characters"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Delimiting, delimiter, quoting, quoting_stated, open_quote, close_quote,
                                   trim_leading, trim_trailing, pad)
// The task's record has the rest.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordFormat, delimited, record_length, delimiting, ansi_dates, positions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PastLoad::HalfApplied, insert, first_records)

namespace {

Json layout_note(const Layout& layout) {
  Json note{{"indicators", layout.indicators}, {"fields", Json::array()}};
  for (const Field& field : layout.fields) {
    if (field.concatenation) continue;
    // A CLOB's length is beyond what its type could be parsed with.
    Type type = field.type;
    const int length = std::exchange(type.length, 1);
    Json& added =
        note["fields"].emplace_back(Json{{"name", field.name}, {"type", to_string(type)}, {"length", length}});
    if (field.start) added["start"] = *field.start;
    if (field.graphic) added["graphic"] = true;
    if (field.used) added["used"] = true;
  }
  if (const auto& rule = layout.continue_if)
    note["continue_if"] = {rule->position, boost::algorithm::hex(rule->marker), rule->is_bytes};
  return note;
}

Layout noted_layout(const Json& note) {
  Layout layout{.indicators = note["indicators"]};
  for (const Json& field : note["fields"]) {
    const ast::Command declared = grammar::parse_command("FIELD f * " + field["type"].get<std::string>());
    Field& added = layout.fields.emplace_back(Field{.name = field["name"],
                                                    .type = bind_type(std::get<ast::Field>(declared).type.value()),
                                                    .graphic = field.contains("graphic"),
                                                    .used = field.contains("used")});
    added.type.length = field["length"];
    if (field.contains("start")) added.start = field["start"];
  }
  if (const Json rule = note.value("continue_if", Json()); !rule.is_null())
    layout.continue_if = {rule[0], boost::algorithm::unhex(rule[1].get<std::string>()), rule[2]};
  return layout;
}

PastImport past_import(const Json& record, const Json& note) {
  PastImport past{.fingerprint = record["fingerprint"], .skipped = record["counts"]["skipped"]};
  Import& import = past.import;
  import.name = record["file"];
  if (note.contains("path")) import.path = boost::algorithm::unhex(note["path"].get<std::string>());
  if (note.contains("layout")) {
    past.shape = to_text({record["format"], note["format"], note["layout"]});
    import.format = note["format"];
    import.layout = noted_layout(note["layout"]);
    import.last_record = note["last_record"];
  }
  RecordFormat& format = import.format;
  format.framing = record["format"];
  format.charset = Charset::named(record["charset"].get<std::string>());
  format.mainframe = record["mainframe"];
  format.envelope = record.value("envelope", Envelope{});
  if (format.envelope.byte_order_mark == "\xFE\xFF") format.charset.iconv_name = "UTF-16BE";
  return past;
}

std::vector<PastLoad::HalfApplied> half_applied_to(const LoadPlan& plan, const Outcome& outcome, std::size_t target) {
  std::vector<PastLoad::HalfApplied> halves;
  for (std::size_t i = 0; i < plan.statements.size(); ++i) {
    if (!plan.statements[i].else_insert || plan.statements[i].target != target) continue;
    halves.push_back({plan.statements[i + 1].origin});
    const auto& entries = outcome.tally.entries();
    if (const auto found = entries.find({Tally::Stage::half_applied, i, no_column, Fault::none});
        found != entries.end())
      halves.back().first_records = found->second.first_records;
  }
  return halves;
}

// In hexadecimal, as it need not be UTF-8. Empty for a pipe.
std::string path_note(const Import& import, const JobState& job) {
  // An import that resumes after a pause has no path.
  const std::string path = import.path.empty() ? job.session.site.find_file(import.name).path : import.path;
  std::error_code missing;
  if (path == standard_input || std::filesystem::is_other(path, missing)) return {};
  return boost::algorithm::hex(job.listing.masked(std::filesystem::absolute(path, missing).string()));
}

}  // namespace

PastLoad PastLoad::of(const Json& detail) {
  PastLoad load{.causes = (detail.contains("causes") ? detail : detail["target"]).value("causes", std::vector<Cause>{}),
                .half_applied = detail.value("half_applied", std::vector<HalfApplied>{})};
  for (const Json& record : detail["imports"])
    load.imports.push_back(
        past_import(record, detail.contains("inputs") ? detail["inputs"].at(load.imports.size()) : Json()));
  return load;
}

Json notes_on_rejects(const LoadPlan& plan, const Outcome& outcome, const JobState& job) {
  Json notes(plan.targets.size(), Json::object());
  for (std::size_t i = 0; i < plan.targets.size(); ++i) {
    if (outcome.targets[i].acquisition_errors + outcome.targets[i].application_errors == 0) {
      // Only so that `--records` does not overwrite them.
      for (const Import& import : plan.imports) notes[i]["inputs"].push_back({{"path", path_note(import, job)}});
      continue;
    }
    notes[i]["half_applied"] = half_applied_to(plan, outcome, i);
    notes[i]["causes"] = causes_for(plan, outcome, i, Tally::records_noted);
    for (const Import& import : plan.imports) {
      notes[i]["inputs"].push_back({{"path", path_note(import, job)},
                                    {"format", import.format},
                                    {"layout", layout_note(import.layout)},
                                    {"last_record", import.last_record}});
    }
  }
  return notes;
}

}  // namespace mload
