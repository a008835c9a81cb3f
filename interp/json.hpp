#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace mload {

using Json = nlohmann::json;

// ASCII, so that any database can hold it.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace mload
