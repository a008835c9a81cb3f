#include "runtime/load/rejection.hpp"

#include <fmt/format.h>

namespace mload {

DatabaseError as_error(const Rejection& rejection, const Table& table) {
  const std::string place =
      table.name.shown + (rejection.column == no_column ? "" : "." + table.columns[rejection.column].shown());
  const std::string refusal = rejection.fault == Fault::refused ? fmt::format(" ({})", rejection.refusal) : "";
  // A job that went on after a blocked DELETE would load on top of rows that should have gone.
  const bool blocked = rejection.statement->verb == Verb::erase && !rejection.refusal.empty();
  return {blocked ? Fault::database_failure : rejection.fault,
          fmt::format("{}: {}{}.", place, describe(rejection.fault).cause, refusal)};
}

}  // namespace mload
