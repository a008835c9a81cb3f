#pragma once

#include "runtime/db/postgres/libpq.hpp"

namespace mload {

// The server's WAL writer sleeps until some transaction commits, so the process that takes a long load would write and
// sync all of its log itself. This commits empty transactions on a second connection, which hands that work to another
// core. It is only for speed: it never waits for an answer, and gives up at the first trouble.
class LogWriterAlarm : private Libpq {
 public:
  explicit LogWriterAlarm(Connection connection);

  void ring();

 private:
  Connection connection_;
};

}  // namespace mload
