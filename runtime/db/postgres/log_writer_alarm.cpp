#include "runtime/db/postgres/log_writer_alarm.hpp"

#include <utility>

namespace mload {

LogWriterAlarm::LogWriterAlarm(Connection connection) : connection_(std::move(connection)) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) connection_.reset();
}

void LogWriterAlarm::ring() {
  // There is no row if some other job might need the connection.
  constexpr const char* empty_transaction = R"(
SELECT txid_current() FROM pg_roles, pg_database
WHERE rolname = session_user AND rolconnlimit < 0 AND datname = current_database() AND datconnlimit < 0
  AND (SELECT sum(numbackends) FROM pg_stat_database) < current_setting('max_connections')::int / 2)";
  if (!connection_) return;
  bool goes_on = PQconsumeInput(connection_.get()) == 1;
  while (goes_on) {
    if (PQisBusy(connection_.get()) == 1) return;
    const Result result(PQgetResult(connection_.get()), PQclear);
    if (!result) break;
    goes_on = PQntuples(result.get()) == 1;
  }
  if (!goes_on || PQsendQuery(connection_.get(), empty_transaction) != 1) connection_.reset();
}

}  // namespace mload
