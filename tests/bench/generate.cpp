// Writes a benchmark's records: claims as 120-byte lines, or as the clean CSV that the databases' own loaders get.
//
//   generate ordered|shuffled|dirty|upsert|one-key|all-bad COUNT text|csv

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr std::array statuses{"PD", "DN", "PN", "RJ"};
constexpr std::array words{"north", "clinic", "dental", "general", "labs", "review", "pending", "family", "care"};

std::vector<std::size_t> keys_for(std::string_view workload, std::size_t count, std::mt19937_64& random) {
  std::vector<std::size_t> keys(count);
  std::iota(keys.begin(), keys.end(), 1);
  if (workload == "ordered") return keys;
  // For a table of keys 1 to 2 * count: half are spread all over it, and half are new.
  if (workload == "upsert") {
    for (std::size_t& key : keys) key = key % 2 == 0 ? key * 2 : count * 2 + key;
  }
  if (workload == "one-key") std::ranges::fill(keys, 1);
  std::ranges::shuffle(keys, random);
  if (workload == "dirty") {
    for (std::size_t i = 50; i < count; i += 100) keys[i] = keys[i - 7];
  }
  return keys;
}

std::string phrase(std::mt19937_64& random, std::size_t most_words) {
  std::string text = words[random() % words.size()];
  for (std::size_t more = random() % most_words; more > 0; --more)
    text.append(" ").append(words[random() % words.size()]);
  return text;
}

void print_claim(std::size_t key, bool bad_date, bool csv, std::mt19937_64& random) {
  const auto member = fmt::format("M{:011}", random() % 100'000'000'000);
  const auto year = 2000 + random() % 30;
  const auto month = bad_date ? 2 : 1 + random() % 12;
  const auto day = bad_date ? 30 : 1 + random() % 28;
  const auto cents = random() % 10'000'000;
  const auto amount = fmt::format("{}.{:02}", cents / 100, cents % 100);
  const char* status = statuses[random() % statuses.size()];
  const auto units = random() % 1000;
  const std::string provider = phrase(random, 3);
  const std::string remark = phrase(random, 5);
  fmt::print(
      fmt::runtime(csv ? "{},{},{}-{:02}-{:02},{},{},{},{},{}\n" : "{:010}{}{}{:02}{:02}{:>12}{}{:>5}{:30}{:40}\n"),
      key, member, year, month, day, amount, status, units, provider, remark);
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> given(arguments, arguments + count);
  const std::string& workload = given.at(1);
  std::mt19937_64 random(workload.size());
  std::size_t number = 0;
  for (const std::size_t key : keys_for(workload, std::stoul(given.at(2)), random)) {
    ++number;
    print_claim(key, workload == "all-bad" || (workload == "dirty" && number % 100 == 0), given.at(3) == "csv", random);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "generate: %s\n", error.what());
  return 1;
}
