#pragma once

#include <memory>
#include <string>

#include "runtime/db/database.hpp"

namespace mload {

// Creates the file if it is missing.
std::unique_ptr<Database> open_sqlite(const std::string& path);

}  // namespace mload
