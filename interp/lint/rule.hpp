#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "interp/lint/analysis.hpp"

namespace mload::lint {

enum class Level : std::uint8_t { error, warning, advice };
std::string_view name_of(Level level);

struct Remark {
  Place place;
  std::string message;
  std::string help;
  std::optional<std::string> replacement;  // for the place
  bool is_safe = false;                    // the replacement cannot change what the job does
};

using Flag = std::function<void(Remark)>;

// A sound job and its input. A rule's examples are changes to a piece of one of them.
extern const std::string_view example_job;
extern const std::string_view example_input;

struct Example {
  std::string_view piece;
  std::string_view flagged;
  std::string_view clean = piece;
  std::string_view options = {};  // of the command line
};

struct Rule {
  std::string_view code;
  Level level;
  std::string_view title;
  std::string_view reason;
  Example example;
  std::function<void(const Analysis&, const Flag&)> check;
  bool reads_data = false;
};

// In the order of their codes.
const std::vector<Rule>& rules();
// Throws JobError.
const Rule& find_rule(const std::string& code);
std::vector<Rule> structure_rules();
std::vector<Rule> meaning_rules();
std::vector<Rule> hazard_rules();
std::vector<Rule> advice_rules();
std::vector<Rule> helper_rules();
std::vector<Rule> table_rules();
std::vector<Rule> data_rules();

// The rule's entry in the manual, in Markdown.
std::string explanation(const Rule& rule);

// A check that looks at each task, or at each that is wholly bound.
template <typename Check>
auto each_task(Check check, bool only_bound = false) {
  return [=](const Analysis& analysis, const Flag& flag) {
    for (const Task& task : analysis.tasks) {
      if (task.is_bound || !only_bound) check(task, flag);
    }
  };
}

// A check that looks at each command of one kind.
template <typename Tree, typename Check>
auto each_command(Check check) {
  return [=](const Analysis& analysis, const Flag& flag) {
    for (const Step& step : analysis.steps) {
      if (const Tree* tree = step.command<Tree>()) check(*tree, *step.origin, flag);
    }
  };
}

// Where a statement of a task's plan is written.
Place place_of(const Statement& statement, const Task& task);

}  // namespace mload::lint
