#include "interp/script/target_claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <thread>

#include "runtime/db/dialect.hpp"
#include "runtime/stop_request.hpp"
#include "runtime/value/text.hpp"

namespace mload {

TargetClaims::TargetClaims(const LoadPlan& plan, const ast::Begin& begin, JobState& job, const RestartLog& log)
    : dialect_(job.session.database().dialect()) {
  using namespace std::chrono_literals;
  const std::chrono::hours limit(std::min<std::int64_t>(begin.table_wait.value_or(begin.tenacity), 100000));
  // A killed job's connection takes a moment to end.
  const auto deadline = std::chrono::steady_clock::now() + std::max<std::chrono::seconds>(limit, 2s);
  job.session.database().set_patience(
      {limit, [&job] { job.listing.warn("Waiting for another session that is writing to the database."); }});

  // One order for all jobs, so that two cannot each hold what the other wants.
  std::map<std::string, std::string> wanted;
  for (const Target& target : plan.targets)
    wanted.emplace("target " + to_upper(target.table.sql), target.table.name.shown);
  for (const auto& [name, shown] : wanted) {
    if (!dialect_.claim(name)) {
      job.listing.warn(fmt::format("Waiting for another job that is loading {}.", shown));
      dialect_.claim(log.claim_name(true));
      while (!dialect_.claim(name)) {
        if (std::chrono::steady_clock::now() > deadline) {
          throw DatabaseError(Fault::lock_timeout, fmt::format("another job is still loading {}", shown),
                              "TABLEWAIT gives the hours to wait");
        }
        heed_stop_request();
        std::this_thread::sleep_for(50ms);
      }
      dialect_.release(log.claim_name(true));
    }
    held_.push_back(name);
  }
}

TargetClaims::~TargetClaims() {
  try {
    for (const std::string& name : held_) dialect_.release(name);
  } catch (const DatabaseError&) {  // NOLINT(bugprone-empty-catch): they went with the connection
  }
}

}  // namespace mload
