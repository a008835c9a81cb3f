// Runs the cases in tests/jobs on every backend, and those in tests/databases on their own. tests/README.md has the
// format.
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <sstream>

#include "runtime/value/text.hpp"
#include "support/scratch.hpp"

namespace mload::test {
namespace {

namespace fs = std::filesystem;

struct Step {
  int line = 0;
  std::string verb;
  std::string argument;
  std::string body;
};

std::vector<Step> read_steps(const fs::path& path) {
  std::vector<Step> steps;
  std::istringstream text(read_file(path));
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    if (line.starts_with("== ")) {
      const std::size_t end = std::min(line.find(' ', 3), line.size());
      steps.push_back({number, line.substr(3, end - 3), std::string(trim(line.substr(end)))});
    } else if (!steps.empty() && !line.starts_with("# ")) {
      steps.back().body += line + "\n";
    }
  }
  for (Step& step : steps) {
    while (step.body.ends_with("\n\n") || step.body == "\n") step.body.pop_back();
  }
  return steps;
}

std::string squeezed(const std::string& text) {
  std::istringstream words(text);
  std::string joined;
  for (std::string word; words >> word;) joined += word + " ";
  return std::string(trim(joined));
}

class CaseTest : public testing::Test {
 public:
  CaseTest(fs::path path, std::string backend) : path_(std::move(path)), backend_(std::move(backend)) {}

  void TestBody() override {
    Scratch scratch(backend_);
    for (const Step& step : read_steps(path_)) {
      SCOPED_TRACE(fmt::format("{}:{}: == {} {}", path_.string(), step.line, step.verb, step.argument));
      ASSERT_NO_THROW(act(step, scratch));
      if (HasFailure()) return;
    }
  }

 private:
  void act(const Step& step, Scratch& scratch) {
    if (step.verb == "file") return scratch.write(step.argument, boost::replace_all_copy(step.body, "·", " "));
    if (step.verb == "hex")
      return scratch.write(step.argument,
                           boost::algorithm::unhex(boost::replace_all_copy(squeezed(step.body), " ", "")));
    if (step.verb == "sql") return scratch.sql(step.body);
    if (step.verb == "native") return run_native(step.body, scratch);
    if (step.verb == "job" || step.verb == "shell") return run(step, scratch);
    check(step, scratch);
  }

  static void run_native(const std::string& body, Scratch& scratch) {
    for (std::size_t at = 0, end = 0; (end = body.find(";\n", at)) != std::string::npos; at = end + 2)
      scratch.database().execute(body.substr(at, end - at));
  }

  void run(const Step& step, const Scratch& scratch) {
    std::size_t digits = 0;
    const int expected = std::stoi(step.argument, &digits);
    if (step.verb == "job" && !step.body.empty()) script_ = step.body;
    const Result result =
        step.verb == "job" ? scratch.job(script_, step.argument.substr(digits)) : scratch.shell(step.body);
    output_ = result.output;
    EXPECT_EQ(result.status, expected) << output_;
  }

  void check(const Step& step, Scratch& scratch) const {
    const std::string expected = boost::replace_all_copy(step.body, "·", " ");
    if (step.verb == "query") {
      EXPECT_EQ(scratch.query(step.argument), expected);
    } else if (step.verb == "stored") {
      EXPECT_EQ(stored(step, scratch), expected);
    } else if (step.verb == "output") {
      EXPECT_EQ(output_, expected);
    } else if (step.verb == "shows" || step.verb == "hides") {
      check_output(step.body, step.verb == "shows");
    } else {
      ASSERT_TRUE(step.verb == "present" || step.verb == "absent") << "unknown step";
      std::istringstream names(step.argument);
      for (std::string name; names >> name;) EXPECT_EQ(scratch.has_table(name), step.verb == "present") << name;
    }
  }

  static std::string stored(const Step& step, Scratch& scratch) {
    const auto width = static_cast<std::size_t>(std::ranges::count(step.body.substr(0, step.body.find('\n')), '|') + 1);
    std::string rows;
    for (const auto& row : scratch.database().ask(step.argument, width))
      rows += fmt::format("{}\n", fmt::join(row, "|"));
    return rows;
  }

  void check_output(const std::string& lines, bool wanted) const {
    std::istringstream text(lines);
    for (std::string line; std::getline(text, line);) {
      EXPECT_EQ(squeezed(output_).find(squeezed(line)) != std::string::npos, wanted) << line << "\nin:\n" << output_;
    }
  }

  fs::path path_;
  std::string backend_;
  std::string script_;
  std::string output_;
};

void register_cases(const fs::path& folder, const std::string& backend) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (path.extension() != ".case") continue;
    const std::string name = fmt::format("{}/{}", path.stem().string(), backend);
    testing::RegisterTest("Case", name.c_str(), nullptr, nullptr, path.c_str(), 1,
                          [path, backend]() -> CaseTest* { return new CaseTest(path, backend); });
  }
}

}  // namespace
}  // namespace mload::test

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  const std::filesystem::path tests = MLOAD_SOURCE_DIR "/tests";
  for (const std::string& backend : mload::test::backends()) {
    mload::test::register_cases(tests / "jobs", backend);
    const std::string product = mload::test::is_citus() ? "citus" : backend.substr(backend.find('_') + 1);
    if (product != "given") mload::test::register_cases(tests / "databases" / product, backend);
  }
  return RUN_ALL_TESTS();
}
