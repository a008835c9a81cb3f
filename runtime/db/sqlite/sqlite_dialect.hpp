#pragma once

#include <memory>

#include "runtime/db/dialect.hpp"

namespace mload {

// `embedded` is false behind an ODBC driver.
std::unique_ptr<Dialect> make_sqlite_dialect(Database& database, bool embedded);

}  // namespace mload
