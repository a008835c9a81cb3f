#pragma once

#include <memory>

#include "runtime/db/dialect.hpp"
#include "runtime/db/odbc/handles.hpp"

namespace mload {

// For any other ODBC driver: standard SQL, and ODBC's catalogue calls.
std::unique_ptr<Dialect> make_standard_dialect(Database& database, const odbc::Connection& connection);

}  // namespace mload
