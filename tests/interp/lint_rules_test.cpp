// Each lint rule flags its flagged example, and finds nothing in its clean one.

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "interp/lint/formats.hpp"
#include "support/scratch.hpp"

namespace mload::test {
namespace {

std::string findings(const Scratch& scratch, const lint::Rule& rule, std::string_view example) {
  const auto changed = [&](std::string_view text) {
    return boost::replace_first_copy(std::string(text), rule.example.piece, example);
  };
  scratch.write("job.mload", changed(lint::example_job));
  scratch.write("shops.txt", changed(lint::example_input));
  return scratch
      .shell(fmt::format("mload lint --format gcc {} {} job.mload", rule.reads_data ? "--sample" : "",
                         rule.example.options))
      .output;
}

TEST(LintRules, FlagTheirExamples) {
  const Scratch scratch("sqlite");
  for (const lint::Rule& rule : lint::rules()) {
    const std::string code = fmt::format("[{}]", rule.code);
    EXPECT_THAT(findings(scratch, rule, rule.example.flagged), testing::HasSubstr(code));
    const std::string clean = findings(scratch, rule, rule.example.clean);
    EXPECT_THAT(clean, testing::Not(testing::ContainsRegex("error|warning|\\" + code))) << code;
  }
}

TEST(LintRules, AreAllInTheManual) { EXPECT_EQ(read_file(MLOAD_SOURCE_DIR "/docs/lint-rules.md"), lint::manual()); }

}  // namespace
}  // namespace mload::test
