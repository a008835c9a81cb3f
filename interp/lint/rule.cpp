#include "interp/lint/rule.hpp"

#include <fmt/format.h>

#include <array>

#include "runtime/value/text.hpp"

namespace mload::lint {

const std::string_view example_job = R"(.LOGTABLE shop_log;
CREATE TABLE shops (id INTEGER NOT NULL, name VARCHAR(20)) UNIQUE PRIMARY INDEX (id);
.BEGIN IMPORT MLOAD TABLES shops ERRLIMIT 9;
.LAYOUT shop;
.FIELD id * VARCHAR(9);
.FIELD name * VARCHAR(20);
.DML LABEL add_shop;
INSERT INTO shops VALUES (:id, :name);
.IMPORT INFILE shops.txt FORMAT VARTEXT '|' LAYOUT shop APPLY add_shop;
.END MLOAD;
.IF &SYSETCNT + &SYSUVCNT > 0 THEN; .LOGOFF 21; .ENDIF;
)";

const std::string_view example_input = "1|Harbour\n2|Eastside\n";

std::string_view name_of(Level level) {
  return std::array{"error", "warning", "advice"}.at(static_cast<std::size_t>(level));
}

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all = [] {
    std::vector<Rule> joined;
    for (const auto& group : {structure_rules(), meaning_rules(), hazard_rules(), advice_rules(), helper_rules(),
                              table_rules(), data_rules()})
      joined.insert(joined.end(), group.begin(), group.end());
    std::ranges::sort(joined, {}, [](const Rule& rule) { return std::pair(rule.code.size(), rule.code); });
    return joined;
  }();
  return all;
}

const Rule& find_rule(const std::string& code) {
  const auto rule = std::ranges::find(rules(), to_upper(code), &Rule::code);
  if (rule == rules().end()) throw JobError("there is no rule " + code, "--explain all lists them");
  return *rule;
}

std::string explanation(const Rule& rule) {
  const auto shown = [](std::string_view text) {
    std::string lines(text.empty() ? "(nothing)" : text);
    for (std::size_t at = lines.find('\n'); at != std::string::npos; at = lines.find('\n', at + 1))
      lines.insert(at + 1, 13, ' ');
    return lines;
  };
  return fmt::format("### {}: {} ({})\n\n{}{}\n\n    flagged: {}\n    clean:   {}\n", rule.code, rule.title,
                     name_of(rule.level), rule.reason,
                     rule.example.options.empty() ? "" : fmt::format(" The example takes `{}`.", rule.example.options),
                     shown(rule.example.flagged), shown(rule.example.clean));
}

Place place_of(const Statement& statement, const Task& task) {
  const auto index = [](int number) { return static_cast<std::size_t>(number - 1); };
  const Declared<Dml>& declared =
      task.declared.labels[index(statement.origin.label)].statements[index(statement.origin.statement)];
  return declared.origin->place(table_of(declared.tree).span);
}

}  // namespace mload::lint
