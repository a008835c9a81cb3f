#pragma once

#include <memory>
#include <string>

#include "runtime/db/database.hpp"

namespace mload {

std::unique_ptr<Database> open_postgres(const std::string& url, const Credentials& credentials);

}  // namespace mload
