// Rules on a job's log table and error tables.

#include <fmt/format.h>

#include "interp/lint/rule.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

bool is_named(const ast::TableName& written, const TableName& table) {
  return same_name(written.name.text, table.name);
}

// Calls `visit` with each error table that a task may fill.
void for_each_error_table(const Task& task, const std::function<void(const TableName&)>& visit) {
  for (const Target& target : task.plan.targets) {
    if (!task.declared.begin.tree.deletes) visit(target.acquisition_errors);
    visit(target.application_errors);
  }
}

bool removes(const Step& step, const TableName& table) {
  const auto* drop = step.sql<ast::Drop>();
  const auto* rename = step.sql<ast::Rename>();
  const auto* erase = step.sql<ast::Delete>();
  return (drop != nullptr && is_named(drop->table, table)) || (rename != nullptr && is_named(rename->table, table)) ||
         (erase != nullptr && is_named(erase->table, table));
}

void check_log_table(const Analysis& analysis, const Flag& flag) {
  std::string log;
  for (const Step& step : analysis.steps) {
    if (const auto* logtable = step.command<ast::Logtable>()) log = logtable->table.text();
    if (const auto* drop = step.sql<ast::Drop>(); drop != nullptr && same_name(drop->table.text(), log))
      flag({step.origin->place(drop->table.span), "the job drops its own log table",
            "mload drops it when the job ends"});
  }
}

// Anything between END MLOAD and the DROP that names the table, tests a value or runs a command may have read it.
void check_dropped_unread(const Analysis& analysis, const Flag& flag) {
  for (const Task& task : analysis.tasks) {
    for_each_error_table(task, [&](const TableName& table) {
      for (const Step& step : std::span(analysis.steps).subspan(task.ends_at)) {
        const auto* drop = step.sql<ast::Drop>();
        if (drop != nullptr && is_named(drop->table, table))
          return flag({step.origin->place(drop->table.span), "this drops the task's rejects unread",
                       "drop it before the task; mload drops an empty error table itself"});
        if (step.command<ast::If>() != nullptr || step.command<ast::System>() != nullptr ||
            to_upper(step.origin->text()).find(to_upper(table.name)) != std::string::npos)
          return;
      }
    });
  }
}

void check_shared_error_tables(const Analysis& analysis, const Flag& flag) {
  std::map<std::string, std::size_t> filled_at;
  for (const Task& task : analysis.tasks) {
    const bool is_conditional = analysis.steps[task.ends_at - 1].is_conditional;
    for_each_error_table(task, [&](const TableName& table) {
      if (is_conditional || !analysis.is_whole) return;
      const std::size_t last = std::exchange(filled_at[to_upper(table.schema + "." + table.name)], task.ends_at);
      const auto settles = [&table](const Step& step) {
        return removes(step, table) || step.command<ast::If>() != nullptr;
      };
      if (last > 0 && std::ranges::none_of(std::span(analysis.steps).subspan(last, task.ends_at - last), settles))
        flag({task.declared.begin.origin->place(),
              fmt::format("this task stops if an earlier one leaves rows in {}", table.shown),
              "give each task its own ERRORTABLES"});
    });
  }
}

void check_shared_log_table(const Analysis& analysis, const Flag& flag) {
  if (analysis.log_table_user.empty()) return;
  const auto logtable =
      std::ranges::find_if(analysis.steps, [](const Step& step) { return step.command<ast::Logtable>() != nullptr; });
  flag({logtable->origin->place(), fmt::format("{} has this log table too", analysis.log_table_user),
        "while one of them is running or has failed, the other cannot start"});
}

void check_leftovers(const Analysis& analysis, const Flag& flag) {
  for (const Task& task : analysis.tasks) {
    for (const TableName& table : task.tables_in_the_way) {
      const auto empties = [&table](const Step& step) {
        return step.sql<ast::Delete>() != nullptr && removes(step, table);
      };
      if (analysis.is_whole && std::ranges::none_of(std::span(analysis.steps).first(task.ends_at), empties))
        flag({task.declared.begin.origin->place(),
              fmt::format("the error table {} exists, and will stop this task", table.shown),
              "drop it, or have the script drop it before the task"});
    }
  }
}

}  // namespace

std::vector<Rule> helper_rules() {
  using enum Level;
  return {
      {"L21",
       warning,
       "Dropping the log table",
       "Without its log table, a job cannot go on or restart.",
       {".BEGIN", "DROP TABLE shop_log;\n.BEGIN"},
       check_log_table},
      {"L22",
       advice,
       "Rejects dropped unread",
       "An error table is the only record of the rows that did not load.",
       {".END MLOAD;", ".END MLOAD;\nDROP TABLE ET_shops;"},
       check_dropped_unread},
      {"L23",
       advice,
       "Shared log or error table",
       "Two tasks that share an error table, or two scripts a log table, work only until one fails or leaves error "
       "rows.",
       {".END MLOAD;", ".END MLOAD;\n.BEGIN DELETE MLOAD TABLES shops;\nDELETE shops WHERE id < 0;\n.END MLOAD;",
        ".END MLOAD;\n.BEGIN DELETE MLOAD TABLES shops ERRORTABLES bad;\nDELETE shops WHERE id < 0;\n.END MLOAD;"},
       [](const Analysis& analysis, const Flag& flag) {
         check_shared_error_tables(analysis, flag);
         check_shared_log_table(analysis, flag);
       }},
      {"L40",
       warning,
       "Error table in the way",
       "A task does not start while one of its error tables has rows, or other columns.",
       {".BEGIN", "CREATE TABLE ET_shops (note VARCHAR(9));\n.BEGIN"},
       check_leftovers},
  };
}

}  // namespace mload::lint
