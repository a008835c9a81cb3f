#include "grammar/parse.hpp"

#include <fmt/format.h>

#include <span>

#include "grammar/cutter.hpp"
#include "grammar/lexis.hpp"
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

constexpr std::string_view dml_words = "INSERT|INS|UPDATE|UPD|DELETE|DEL|MERGE|SELECT|SEL|WITH|LOCK|LOCKING";
constexpr std::string_view ddl_words =
    "CREATE|CT|CV|REPLACE|ALTER|DROP|RENAME|DATABASE|COLLECT|COMMENT|RELEASE|GRANT|REVOKE|GIVE|CHECKPOINT|MODIFY|"
    "DIAGNOSTIC|SS";
constexpr std::string_view unsupported_words =
    "ABORT|BEGIN|BT|CALL|CM|COMMIT|DUMP|ECHO|END|ET|EXEC|EXECUTE|EXPLAIN|FLUSH|HELP|INITIATE|LOGGING|NONSEQUENCED|"
    "NONTEMPORAL|RESTART|ROLLBACK|SEQUENCED|SHOW|USING|VALIDTIME|CURRENT";
constexpr std::string_view unsupported_objects =
    "MACRO|PROCEDURE|TRIGGER|FUNCTION|JOIN|HASH|USER|ROLE|PROFILE|ERROR|TYPE|RECURSIVE|FOREIGN|TEMPORARY|AUTHORIZATION";

template <typename Tree, typename Rule>
Tree parse(std::string_view text, std::size_t start, const Rule& rule) {
  Scanner scanner(text);
  Iterator first = text.data() + start;
  Tree tree;
  if (!rule.parse(first, text.data() + text.size(), Context(scanner), x3::unused, tree) || !scanner.at_end(first))
    throw scanner.failure();
  return tree;
}

// Teradata's SQL that mload lacks stops the parser at one of its words, or soon after.
void refuse_by_name(std::string_view text, Span failure) {
  constexpr std::pair<std::string_view, std::string_view> constructs[]{{"SAMPLE", "SAMPLE"},
                                                                       {"TIES", "TOP WITH TIES"},
                                                                       {"PERCENT", "TOP PERCENT"},
                                                                       {"SETS", "GROUPING SETS"},
                                                                       {"OVERLAPS", "OVERLAPS"},
                                                                       {"RESET", "RESET WHEN"},
                                                                       {"IGNORE", "IGNORE NULLS"},
                                                                       {"LOGGING", "LOGGING ERRORS"},
                                                                       {"AT", "AT LOCAL or AT TIME ZONE"},
                                                                       {"TRYCAST", "TRYCAST"},
                                                                       {"TRANSLATE", "TRANSLATE"},
                                                                       {"TRANSLATE_CHK", "TRANSLATE_CHK"},
                                                                       {"MODIFY", "any MODIFY but ADD RANGE"},
                                                                       {"EXPAND", "EXPAND ON"},
                                                                       {"PIVOT", "PIVOT"},
                                                                       {"UNPIVOT", "UNPIVOT"}};
  constexpr std::size_t reach = 3;
  std::vector<Span> words;
  for (std::size_t at = skip_space(text, 0);
       at < text.size() && (words.size() < 2 || words[words.size() - 2].begin < failure.begin);) {
    const std::size_t end = skip_token(text, at);
    if (skip_word(text, at) > at) words.push_back(Span::of(at, end));
    at = skip_space(text, end);
  }
  for (const Span word : std::span(words).last(std::min(words.size(), reach + 2))) {
    for (const auto& [spelling, construct] : constructs) {
      if (word_at(text, word.begin) == spelling) throw Unsupported(word, fmt::format("{} is not supported", construct));
    }
  }
}

template <typename Rule>
ast::Sql parse_statement(std::string_view text, std::size_t start, const Rule& rule) try {
  return parse<ast::Sql>(text, start, rule);
} catch (const SpanError& error) {
  refuse_by_name(text, error.span());
  throw;
}

std::string utility_of(const std::string& word, const std::string& next) {
  if (is_among(word, "BEGIN|END"))
    return next == "LOAD" ? "TPump" : next == "EXPORT" ? "FastExport" : next == "LOADING" ? "FastLoad" : "";
  if (is_among(word, "QUIT|EXIT|EXPORT|GOTO|LABEL|OS|REMARK|REPEAT|HANG|SHOW")) return "BTEQ";
  if (is_among(word, "NAME|PARTITION")) return "TPump";
  return is_among(word, "DEFINE|RECORD|ERRLIMIT|SESSIONS") ? "FastLoad" : "";
}

}  // namespace

ast::Command parse_command(std::string_view text) {
  std::size_t start = skip_space(text, 0);
  if (text.substr(start).starts_with('.')) start = skip_space(text, start + 1);
  const std::string word = word_at(text, start);
  const Span span = Span::of(start, std::min(std::max(start + word.size(), start + 1), text.size()));
  if (const std::string utility = utility_of(word, word_at(text, skip_space(text, span.end))); !utility.empty()) {
    throw SpanError(span, fmt::format("this is a command of {}, not of MultiLoad", utility));
  }
  if (!is_among(word, command_words)) throw SpanError(span, "expected the name of a MultiLoad command");
  const bool declares = is_among(word, task_command_words);
  return declares ? parse<ast::Command>(text, start, task_command) : parse<ast::Command>(text, start, support_command);
}

bool encloses_statements(std::string_view text) {
  const std::size_t at = skip_space(text, 0);
  return is_among(word_at(text, at), "BT|BEGIN|CM") ||
         (is_among(word_at(text, at), "CREATE|REPLACE") &&
          is_among(word_at(text, next_word(text, at)), "MACRO|PROCEDURE|TRIGGER|FUNCTION"));
}

bool bears_on_tables(std::string_view text) {
  std::size_t at = skip_space(text, 0);
  if (word_at(text, at) != "CREATE") return is_among(word_at(text, at), "CT|DATABASE");
  while (is_among(word_at(text, at), "CREATE|SET|MULTISET|UNIQUE")) at = next_word(text, at);
  return is_among(word_at(text, at), "TABLE|INDEX");
}

ast::Sql parse_sql(std::string_view text) {
  const std::size_t start = skip_space(text, 0);
  const std::string word = word_at(text, start);
  const std::size_t second = skip_space(text, start + word.size());
  const std::string next = word_at(text, second);
  const bool sets_session = word == "SET" && is_among(next, "QUERY_BAND|SESSION|ROLE");
  const bool names_object = is_among(word, "CREATE|REPLACE|DROP|ALTER|RENAME") && is_among(next, unsupported_objects);
  // None of these can have been created here.
  if (word == "DROP" && is_among(next, "MACRO|JOIN|HASH|ERROR")) return ast::DropOfNothing{};
  if (names_object || (word == "SET" && next == "TIME") ||
      (is_among(word, "DROP|DELETE|DEL") && is_among(next, "DATABASE|USER"))) {
    const std::size_t end = is_among(next, "JOIN|HASH|ERROR|TIME|RECURSIVE|FOREIGN|TEMPORARY")
                                ? skip_word(text, skip_space(text, second + next.size()))
                                : second + next.size();
    const std::string last =
        end > second + next.size() ? " " + word_at(text, skip_space(text, second + next.size())) : "";
    throw Unsupported(Span::of(start, end), fmt::format("{} {}{} is not supported", word, next, last));
  }
  if (is_among(word, unsupported_words) && !is_among(next, "LOADING")) {
    throw Unsupported(Span::of(start, start + word.size()), fmt::format("the statement {} is not supported", word));
  }
  if (is_among(word, dml_words) || text.substr(start).starts_with('('))
    return parse_statement(text, start, dml_statement);
  if (is_among(word, ddl_words) || sets_session) return parse_statement(text, start, ddl_statement);
  return ast::NotSql{};
}

}  // namespace mload::grammar
