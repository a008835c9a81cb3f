#pragma once

#include <boost/algorithm/hex.hpp>

#include "interp/json.hpp"
#include "interp/listing/causes.hpp"
#include "runtime/load/outcome.hpp"
#include "runtime/load/plan.hpp"

// A task's result as JSON, for the restart log, the history and --report. Stored, so keys may be added but not changed.
namespace mload {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableName, schema, name, shown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ImportCounts, considered, satisfied, not_applied, rejected, skipped,
                                                empty_lines, padded_lines, overfull_lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TargetCounts, inserts, updates, deletes, acquisition_errors, application_errors,
                                   ignored_duplicates, ignored_missing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin, import, label, statement, apply)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cause, is_early, origin, code, column, first_records, text, label,
                                                columns, fields, may_be_partial, rows, is_further)
NLOHMANN_JSON_SERIALIZE_ENUM(Framing, {{Framing::fastload, "fastload"},
                                       {Framing::binary, "binary"},
                                       {Framing::text, "text"},
                                       {Framing::unformat, "unformat"},
                                       {Framing::vartext, "vartext"},
                                       {Framing::fixed, "fixed"},
                                       {Framing::variable, "variable"}})

inline void to_json(Json& json, const Envelope& envelope) {
  json = {{"byte_order_mark", boost::algorithm::hex(envelope.byte_order_mark)},
          {"line_end", boost::algorithm::hex(envelope.line_end)},
          {"continuation_position", envelope.continuation_position},
          {"last_part_marker", boost::algorithm::hex(envelope.last_part_marker)},
          {"unterminated_record", envelope.unterminated_record}};
}

inline void from_json(const Json& json, Envelope& envelope) {
  const auto bytes = [&json](const char* key) { return boost::algorithm::unhex(json.at(key).get<std::string>()); };
  envelope = {bytes("byte_order_mark"), bytes("line_end"), json.at("continuation_position"), bytes("last_part_marker"),
              json.at("unterminated_record")};
}

// `outcome` is one of: loaded, rejects, paused, failed, rehearsed, and unknown for a COMMIT with no answer.
inline Json task_record(const LoadPlan& plan, const Outcome& counts, std::string_view outcome, double seconds) {
  Json record{{"outcome", outcome}, {"seconds", seconds}, {"imports", Json::array()}, {"targets", Json::array()}};
  for (std::size_t i = 0; i < counts.imports.size(); ++i) {
    const Import& import = plan.imports[i];
    record["imports"].push_back({{"file", import.name},
                                 {"fingerprint", i < counts.fingerprints.size() ? counts.fingerprints[i] : ""},
                                 {"format", import.format.framing},
                                 {"charset", import.format.charset.name},
                                 {"mainframe", import.format.mainframe},
                                 {"envelope", i < counts.envelopes.size() ? counts.envelopes[i] : Envelope{}},
                                 {"counts", counts.imports[i]}});
  }
  for (std::size_t i = 0; i < counts.targets.size(); ++i) {
    const Target& target = plan.targets[i];
    std::vector<Cause> causes = causes_for(plan, counts, i, Tally::records_named);
    std::erase_if(causes, [](const Cause& cause) { return cause.is_further; });
    record["targets"].push_back({{"table", target.table.name},
                                 {"et_table", target.acquisition_errors},
                                 {"uv_table", target.application_errors},
                                 {"counts", counts.targets[i]},
                                 {"causes", causes}});
  }
  return record;
}

}  // namespace mload
