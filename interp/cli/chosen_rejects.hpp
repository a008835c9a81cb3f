#pragma once

#include <deque>
#include <functional>

#include "interp/cli/error_rows.hpp"
#include "interp/cli/operator_commands.hpp"
#include "interp/cli/past_input.hpp"

namespace mload {

// The error rows of one load that the options choose, each with what the history knows of it.
class ChosenRejects {
 public:
  enum class Update : std::uint8_t { none, not_made, made, unknown };

  struct Reject {
    const Table& table;
    const StoredError& row;
    FoundCause found;
    std::vector<const Cause*> further;
    PastInput& input;
    Update update;  // by the upsert whose INSERT this ET row is for
  };

  ChosenRejects(Database& database, const Rejects& rejects, const OperatorOptions& options);

  // Those of the ET table or those of the UV table, in the order of the input. Returns how many have other codes.
  std::uint64_t read(bool early, const std::function<void(const Reject&)>& take);

  bool has_input_at(const std::string& path) const;

 private:
  Update update_for(const ErrorRow& row) const;

  Database& database_;
  const Rejects& rejects_;
  const OperatorOptions& options_;
  std::deque<PastInput> inputs_;
  PastInput unknown_input_{{.import = {.format = {.framing = Framing::text}}}, {}};
};

}  // namespace mload
