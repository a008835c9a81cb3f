// Rules that read the start of each input, as a dry run does.

#include <fmt/format.h>

#include <filesystem>

#include "interp/lint/rule.hpp"
#include "interp/listing/task_messages.hpp"
#include "interp/script/dry_run.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t sample_records = 1000;
constexpr std::size_t sample_bytes = 256 << 10;

struct Sample {
  std::string failure;
  std::string help;
  std::vector<std::string> troubles;
  bool loads_header = false;
};

// Empty for a pipe, which could be read only once, and for a file that is not there yet.
Sample take_sample(const Task& task, std::size_t number) {
  LoadPlan plan = task.plan;
  Import& import = plan.imports[number];
  if (std::error_code error; task.reads_by_guess || !fs::is_regular_file(import.path, error)) return {};
  import.last_record = std::min(import.last_record, import.first_record + sample_records);
  plan.error_limit = {};
  Sample sample;
  try {
    read_first_records(import, import.layout, false, [&](std::uint64_t record, const Cutter& cutter, Frame&) {
      sample.loads_header |=
          record == 1 && !task.declared.imports[number].import.tree.from &&
          std::ranges::none_of(import.applies, [](const Apply& apply) { return apply.condition != nullptr; }) &&
          spells_field_names(cutter, import, plan);
      return record < import.last_record;
    });
    const auto is_known = [](const Target& target) { return !target.table.columns.empty(); };
    if (task.declared.begin.tree.deletes || task.writes_by_guess || !std::ranges::all_of(plan.targets, is_known))
      return sample;
    Acquisition acquired(plan, {});
    acquired.read(number, {});
    foresee_rejects(plan, acquired, {});
    for (const auto& [kind, entry] : acquired.outcome().tally.entries()) {
      if (kind.stage != Tally::Stage::blank_number) sample.troubles.push_back(trouble_text(plan, kind, entry));
    }
  } catch (const JobError& error) {
    return {error.what(), error.help()};
  }
  return sample;
}

// Empty unless the input is a regular file that can be read.
std::string start_of(const Import& import) try {
  std::string start(fs::is_regular_file(import.path) ? sample_bytes : 0, '\0');
  if (!start.empty()) start.resize(import.open()->fill(start));
  return start;
} catch (const std::exception&) {
  return {};
}

template <typename Check>
auto each_sample(Check check) {
  return each_task(
      [check](const Task& task, const Flag& flag) {
        for (std::size_t i = 0; i < task.plan.imports.size(); ++i) {
          const auto& [tree, origin] = task.declared.imports[i].import;
          check(take_sample(task, i), origin->place(tree.file.span), flag);
        }
      },
      true);
}

void check_failure(const Sample& sample, const Place& place, const Flag& flag) {
  if (!sample.failure.empty()) flag({place, sample.failure, sample.help});
}

void check_troubles(const Sample& sample, const Place& place, const Flag& flag) {
  for (std::string trouble : sample.troubles) {
    std::ranges::replace(trouble, '\n', ' ');
    flag({place, trouble});
  }
}

void check_header(const Sample& sample, const Place& place, const Flag& flag) {
  if (sample.loads_header) flag({place, "record 1 spells the names of its fields", "FROM 2 skips a header"});
}

void check_charset(const Task& task, const Flag& flag) {
  for (std::size_t i = 0; i < task.plan.imports.size(); ++i) {
    const Import& import = task.plan.imports[i];
    const Charset& charset = import.format.charset;
    if (charset.family != Charset::Family::single_byte || charset.ebcdic || !import.format.has_lines()) continue;
    const std::string start = start_of(import);
    const std::string_view lines = std::string_view(start).substr(0, start.rfind('\n'));
    const auto& [tree, origin] = task.declared.imports[i].import;
    if (is_valid_utf8(lines) && character_count(lines) < lines.size())
      flag({origin->place(tree.file.span), fmt::format("this file is UTF-8, but is read as {}", charset.name),
            "leave out -c"});
  }
}

// A SYSTEM command may yet write the file.
void check_emptied_target(const Analysis& analysis, const Flag& flag) {
  for (const Task& task : analysis.tasks) {
    const auto before = std::span(analysis.steps).first(task.ends_at);
    const auto empties_a_target = [&task](const Step& step) {
      const auto* erase = step.sql<ast::Delete>();
      const auto* drop = step.sql<ast::Drop>();
      const ast::TableName* table = erase != nullptr && !erase->where ? &erase->table
                                    : drop != nullptr                 ? &drop->table
                                                                      : nullptr;
      return table != nullptr &&
             std::ranges::any_of(task.declared.begin.tree.tables, [table](const ast::TableName& target) {
               return same_name(target.text(), table->text());
             });
    };
    const auto runs_command = [](const Step& step) { return step.command<ast::System>() != nullptr; };
    if (!task.is_bound || std::ranges::none_of(before, empties_a_target) || std::ranges::any_of(before, runs_command))
      continue;
    for (std::size_t i = 0; i < task.plan.imports.size(); ++i) {
      const auto& [tree, origin] = task.declared.imports[i].import;
      const std::string& path = task.plan.imports[i].path;
      std::error_code error;
      const bool is_empty = fs::is_regular_file(path, error) ? fs::is_empty(path, error) : !fs::exists(path, error);
      if (is_empty && path != standard_input && !origin->substituted.touches_variable(tree.file.span))
        flag({origin->place(tree.file.span), "this file is missing or empty, and the job empties its target first"});
    }
  }
}

}  // namespace

std::vector<Rule> data_rules() {
  return {
      {"L42",
       Level::warning,
       "Header loaded as data",
       "It would become a row, or a reject every night.",
       {"1|Harbour", "id|name\n1|Harbour"},
       each_sample(check_header),
       true},
      {"L47",
       Level::warning,
       "UTF-8 read as single bytes",
       "Each character beyond ASCII would be stored as two or three wrong ones.",
       {"Harbour", "Café", "Harbour", "-c LATIN1_0A"},
       each_task(check_charset, true),
       true},
      {"L50",
       Level::warning,
       "Emptying the target for nothing",
       "The old rows would be gone, with none to take their place.",
       {".END MLOAD;",
        ".END MLOAD;\nDELETE shops;\n.BEGIN IMPORT MLOAD TABLES shops;\n.DML LABEL again;\nINSERT shops.*;\n.IMPORT "
        "INFILE missing.txt FORMAT VARTEXT LAYOUT shop APPLY again;\n.END MLOAD;"},
       check_emptied_target,
       true},
      {"L43",
       Level::error,
       "The input does not fit",
       "Its delimiter, quotes, encoding or field lengths are not what the script says.",
       {"1|Harbour", "1;Harbour"},
       each_sample(check_failure),
       true},
      {"L48",
       Level::warning,
       "Rejects ahead",
       "The input has values that do not convert or fit, or repeated keys.",
       {"2|Eastside", "1|Eastside"},
       each_sample(check_troubles),
       true},
  };
}

}  // namespace mload::lint
