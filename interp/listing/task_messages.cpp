#include "interp/listing/task_messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "interp/listing/causes.hpp"
#include "runtime/load/strategy.hpp"

namespace mload {
namespace {

constexpr std::size_t most_troubles_listed = 40;

std::string records_text(const std::vector<std::uint64_t>& first, std::uint64_t count) {
  return fmt::format("record{} {}{}", first.size() > 1 ? "s" : "", fmt::join(first, ", "),
                     count > first.size() ? ", ..." : "");
}

// Otherwise two lines would read the same.
std::string which_statement(const LoadPlan& plan, const Tally::Kind& kind) {
  const Statement& statement = plan.statements[kind.statement];
  const auto is_rival = [&statement](const Statement& other) {
    return other.target == statement.target && other.origin.import == statement.origin.import;
  };
  return std::ranges::count_if(plan.statements, is_rival) > 1
             ? fmt::format(", from the {} of {}", name_of(statement.verb), statement.label)
             : "";
}

}  // namespace

std::string trouble_text(const LoadPlan& plan, const Tally::Kind& kind, const Tally::Entry& entry) {
  const Statement& statement = plan.statements[kind.statement];
  const Target& target = plan.targets[statement.target];
  const std::string records =
      records_text(entry.first(Tally::records_named), kind.is_error() ? entry.first_records.size() : entry.count) +
      (plan.imports.size() > 1 ? fmt::format(" of IMPORT {}", statement.origin.import) : "");
  if (kind.stage == Tally::Stage::cut) {
    const Column& column = target.table.columns[kind.column];
    return fmt::format("{} cut to fit {}.{}, a {} ({}){}.", counted(entry.count, "value"), target.table.name.shown,
                       column.shown(), to_string(column.type), records, which_statement(plan, kind));
  }
  if (kind.stage == Tally::Stage::further) {
    return fmt::format("{} for {} also {} this fault ({}):\n{}.", counted(entry.count, "record"),
                       target.acquisition_errors.shown, entry.count == 1 ? "has" : "have", records,
                       cause_of(plan, kind, entry));
  }
  if (kind.stage == Tally::Stage::blank_number) {
    const Layout& layout = plan.imports[static_cast<std::size_t>(statement.origin.import - 1)].layout;
    return fmt::format("{} of field {} read as 0 ({}); a NULLIF on it would give NULL.",
                       counted(entry.count, "blank value"), layout.fields[kind.field].name, records);
  }
  if (kind.stage == Tally::Stage::half_applied) {
    return fmt::format("{} of {} made by an upsert whose INSERT went to ET ({}).", counted(entry.count, "update"),
                       target.table.name.shown, records);
  }
  if (kind.stage == Tally::Stage::taken_by_trigger) {
    return fmt::format("{} to {} counted as made, but a trigger discarded or redirected {} ({}).",
                       counted(entry.count, "change"), target.table.name.shown, entry.count == 1 ? "it" : "them",
                       records);
  }
  const bool early = kind.stage == Tally::Stage::acquisition;
  return fmt::format("{} for {}, code {} ({}){}:\n{}.", counted(entry.count, "row"),
                     (early ? target.acquisition_errors : target.application_errors).shown, kind.code(), records,
                     which_statement(plan, kind), cause_of(plan, kind, entry));
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void list_options(Listing& listing, const ast::Begin& begin, std::size_t threads) {
  const std::int64_t checkpoint = begin.checkpoint;
  const std::int64_t limit = begin.error_limit.value_or(0);
  const bool sessions_given = begin.most_sessions > 0;
  listing.message(
      829, fmt::format(
               "Options in effect for this MultiLoad {} task:\n.       Sessions:    {}\n.       Checkpoint:  {}\n"
               ".       Tenacity:    {} hour limit to successfully connect load sessions.\n.       Errlimit:    "
               "{}\n.       AmpCheck:    {}",
               begin.deletes ? "delete" : "import",
               sessions_given ? fmt::format("{} session(s).", begin.most_sessions.value_or(0))
                              : "One session per available processor.",
               checkpoint == 0 ? "No checkpoints in effect."
                               : fmt::format("{} {}(s).", checkpoint,
                                             checkpoint < ast::Begin::least_checkpoint_records ? "minute" : "record"),
               begin.tenacity,
               begin.error_percent ? fmt::format("{} percent, after {} record(s).", *begin.error_percent, limit)
               : limit == 0        ? "No limit in effect."
                                   : fmt::format("{} rejected record(s).", limit),
               begin.amp_check == "NONE"  ? "Not in effect."
               : begin.amp_check == "ALL" ? "In effect for all phase transitions."
                                          : "In effect for apply phase transitions."));
  listing.message(812,
                  fmt::format("MLOAD session(s) requested: {}.",
                              sessions_given ? static_cast<std::size_t>(begin.most_sessions.value_or(0)) : threads));
  listing.message(815, fmt::format("MLOAD session(s) connected: {}.", threads));
}

void list_target_notes(Listing& listing, const LoadPlan& plan) {
  for (std::size_t i = 0; i < plan.targets.size(); ++i) {
    const Table& table = plan.targets[i].table;
    Columns keys = table.primary_index;
    bool scans = false;
    for (const Statement& statement : plan.statements) {
      if (statement.target != i || statement.verb == Verb::insert) continue;
      Columns sought;
      for (const Lookup& lookup : statement.lookups) sought.push_back(lookup.column);
      scans |= !sought.empty() && !table.is_view && !table.has_index_on(sought);
      std::ranges::copy_if(sought, std::back_inserter(keys),
                           [&keys](std::size_t column) { return !includes(keys, column); });
    }
    if (scans)
      listing.note(fmt::format("No index of {} has the key that its rows are sought by, so it will be scanned.",
                               table.name.shown));
    for (const std::size_t key : keys) {
      const Column& column = table.columns[key];
      if (!column.type.is_text() || column.type.kind == Kind::opaque || column.equality == Equality::folded) continue;
      listing.note(
          fmt::format("Key column {}.{} compares by the database's rules, not Teradata's; `mload adopt` changes that.",
                      table.name.shown, column.shown()));
    }
    for (const Column& column : table.columns) {
      if (column.generated == Generated::always)
        listing.note(fmt::format("{}.{} is GENERATED ALWAYS, so any value given for it is replaced.", table.name.shown,
                                 column.shown()));
    }
  }
}

void list_import(Listing& listing, const Outcome& outcome, std::size_t import) {
  const ImportCounts& own = outcome.imports[import];
  ImportCounts total;
  for (std::size_t i = 0; i <= import; ++i) total += outcome.imports[i];
  const auto row = [&](std::string_view label, std::uint64_t ImportCounts::* count) {
    return fmt::format("\n{:.<37}{:>12}.......{:>12}", label, own.*count, total.*count);
  };
  listing.message(
      1803, fmt::format("Import processing statistics\n.{:>45}{:>3}     Total thus far\n.{:>48}     ==============",
                        "IMPORT", import + 1, "=========") +
                row("Candidate records considered:", &ImportCounts::considered) +
                row("Apply conditions satisfied:", &ImportCounts::satisfied) +
                row("Candidate records not applied:", &ImportCounts::not_applied) +
                row("Candidate records rejected:", &ImportCounts::rejected));
  if (own.skipped > 0) listing.note(fmt::format("{} came before FROM.", counted(own.skipped, "record")));
  if (own.empty_lines > 0) listing.note(fmt::format("{} passed over.", counted(own.empty_lines, "empty line")));
  const auto note = [&listing](std::uint64_t count, const FirstRecords& first, std::string_view noun,
                               std::string_view fate) {
    if (count > 0)
      listing.note(fmt::format("{} {} ({}).", counted(count, noun), fate, records_text(first.numbers, count)));
  };
  note(own.not_applied, own.first_not_applied, "record", "met no APPLY condition");
  note(own.padded_lines, own.first_padded, "short line", "read as if padded with blanks");
  note(own.overfull_lines, own.first_overfull, "line", "had data beyond the layout's last field, which was ignored");
}

void list_changes(Listing& listing, const LoadPlan& plan, const Outcome& outcome) {
  for (std::size_t i = 0; i < plan.targets.size(); ++i) {
    const TargetCounts& counts = outcome.targets[i];
    listing.message(818,
                    fmt::format("Statistics for table {}:\n   Inserts: {:>20}\n   Updates: {:>20}\n   Deletes: {:>20}",
                                plan.targets[i].table.name.shown, counts.inserts, counts.updates, counts.deletes));
    if (counts.ignored_duplicates > 0)
      listing.note(fmt::format("{} ignored.", counted(counts.ignored_duplicates, "duplicate row")));
    if (counts.ignored_missing > 0 && !plan.imports.empty() && !plan.imports.front().applies.empty()) {
      listing.note(fmt::format("{} ignored.", counted(counts.ignored_missing, "missing row")));
    }
  }
}

void list_error_tables(Listing& listing, const LoadPlan& plan, const Outcome& outcome, bool has_acquisition) {
  std::string grid;
  for (std::size_t i = 0; i < plan.targets.size(); ++i) {
    const Target& target = plan.targets[i];
    grid += fmt::format(
        "\n     Target table {}: {}\n\n     Number of Rows        Error Table Name\n     {:=<20}  {:=<50}\n", i + 1,
        target.table.name.shown, "", "");
    const auto list = [&](const TableName& name, std::uint64_t rows) {
      listing.message(rows == 0 ? 821 : 820, rows == 0
                                                 ? fmt::format("Error table {} is EMPTY, dropping table.", name.shown)
                                                 : fmt::format("Error table {} contains {} rows.", name.shown, rows));
      grid += fmt::format("     {:>20}  {}\n", rows, name.shown);
    };
    if (has_acquisition) list(target.acquisition_errors, outcome.targets[i].acquisition_errors);
    list(target.application_errors, outcome.targets[i].application_errors);
  }
  listing.message(825, "Error table statistics for:");
  listing.raw(grid + "\n");
}

void list_troubles(Listing& listing, const LoadPlan& plan, const Outcome& outcome) {
  std::size_t listed = 0;
  for (const auto& [kind, entry] : outcome.tally.entries()) {
    if (kind.stage > Tally::Stage::further || ++listed <= most_troubles_listed)
      listing.note(trouble_text(plan, kind, entry));
  }
  if (listed > most_troubles_listed)
    listing.note(fmt::format("{} more not listed; `mload rejects` shows them all.",
                             counted(listed - most_troubles_listed, "kind")));
}

std::string reject_summary(const LoadPlan& plan, const Outcome& outcome) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < plan.targets.size(); ++i) {
    const TargetCounts& counts = outcome.targets[i];
    if (counts.acquisition_errors > 0)
      parts.push_back(
          fmt::format("{} in {}", counted(counts.acquisition_errors, "row"), plan.targets[i].acquisition_errors.shown));
    if (counts.application_errors > 0)
      parts.push_back(
          fmt::format("{} in {}", counted(counts.application_errors, "row"), plan.targets[i].application_errors.shown));
  }
  const auto& entries = outcome.tally.entries();
  const auto commonest = std::ranges::max_element(
      entries, {}, [](const auto& entry) { return entry.first.is_error() ? entry.second.count : 0; });
  if (parts.empty() || commonest == entries.end()) return fmt::format("{}", fmt::join(parts, ", "));
  return fmt::format("{}; such as record {}, {}", fmt::join(parts, ", "), commonest->second.first_records.front(),
                     cause_of(plan, commonest->first, commonest->second));
}

}  // namespace mload
