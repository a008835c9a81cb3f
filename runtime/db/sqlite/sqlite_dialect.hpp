#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "runtime/db/dialect.hpp"

namespace mload {

// `embedded` is false behind an ODBC driver.
std::unique_ptr<Dialect> make_sqlite_dialect(Database& database, bool embedded);

// SQLite holds an exact number as an integer or a double if that loses nothing, and otherwise as text (monostate).
std::variant<std::monostate, std::int64_t, double> sqlite_number(const Value& number);

}  // namespace mload
