#pragma once

#include <memory>
#include <string>

#include "runtime/db/database.hpp"

namespace mload {

std::unique_ptr<Database> open_odbc(const std::string& connection_string, const Credentials& credentials);

}  // namespace mload
