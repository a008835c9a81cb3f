#pragma once

#include <memory>

#include "runtime/db/dialect.hpp"

namespace mload {

std::unique_ptr<Dialect> make_mariadb_dialect(Database& database);

}  // namespace mload
