// Rules that read the start of each input, as a dry run does.

#include <filesystem>

#include "interp/lint/rule.hpp"
#include "interp/listing/task_messages.hpp"
#include "interp/script/dry_run.hpp"

namespace mload::lint {
namespace {

constexpr std::uint64_t sample_records = 1000;

struct Sample {
  std::string failure;
  std::string help;
  std::vector<std::string> troubles;
};

// Empty for a pipe, which could be read only once, and for a file that is not there yet.
Sample take_sample(const Task& task, std::size_t number) {
  LoadPlan plan = task.plan;
  Import& import = plan.imports[number];
  if (std::error_code error; !std::filesystem::is_regular_file(import.path, error)) return {};
  import.last_record = std::min(import.last_record, import.first_record + sample_records);
  plan.error_limit = {};
  Sample sample;
  try {
    const auto is_known = [](const Target& target) { return !target.table.columns.empty(); };
    if (task.declared.begin.tree.deletes || !std::ranges::all_of(plan.targets, is_known)) {
      read_first_records(import, false, [&import](std::uint64_t record, const Cutter&, Frame&) {
        return record < import.last_record;
      });
      return {};
    }
    Acquisition acquired(plan, {});
    acquired.read(number, {});
    foresee_rejects(plan, acquired, {});
    for (const auto& [kind, entry] : acquired.outcome().tally.entries())
      sample.troubles.push_back(trouble_text(plan, kind, entry));
  } catch (const JobError& error) {
    return {error.what(), error.help()};
  }
  return sample;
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

}  // namespace

std::vector<Rule> data_rules() {
  return {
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
       "The input has a header, values that do not convert or fit, or repeated keys.",
       {"2|Eastside", "1|Eastside"},
       each_sample(check_troubles),
       true},
  };
}

}  // namespace mload::lint
