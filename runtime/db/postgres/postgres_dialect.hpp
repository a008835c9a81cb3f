#pragma once

#include <memory>

#include "runtime/db/dialect.hpp"

namespace mload {

// The object identifiers of PostgreSQL's built-in types, as Column::native_type holds them.
namespace oid {
inline constexpr unsigned bytea = 17;
inline constexpr unsigned int8 = 20;
inline constexpr unsigned int2 = 21;
inline constexpr unsigned int4 = 23;
inline constexpr unsigned text = 25;
inline constexpr unsigned float4 = 700;
inline constexpr unsigned float8 = 701;
inline constexpr unsigned bpchar = 1042;
inline constexpr unsigned varchar = 1043;
inline constexpr unsigned date = 1082;
inline constexpr unsigned time = 1083;
inline constexpr unsigned timestamp = 1114;
inline constexpr unsigned timestamptz = 1184;
inline constexpr unsigned timetz = 1266;
inline constexpr unsigned numeric = 1700;
}  // namespace oid

// `native` is false behind an ODBC driver.
std::unique_ptr<Dialect> make_postgres_dialect(Database& database, bool native);

}  // namespace mload
