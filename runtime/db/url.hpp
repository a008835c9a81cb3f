#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/db/database.hpp"

namespace mload {

// Opens sqlite:PATH, postgresql://... or odbc:... The credentials count only if the URL names no user.
std::unique_ptr<Database> open_database(const std::string& url, const Credentials& credentials = {});

// Whether the URL names a SQLite file that opening it would create.
bool is_missing_file(const std::string& url);

// The passwords that a URL holds.
std::vector<std::string> secrets_in(const std::string& url);

// The registered spelling of an ODBC data source, if there is one of this name.
std::optional<std::string> find_data_source(std::string_view name);

}  // namespace mload
