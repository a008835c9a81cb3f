#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "interp/script/past_load.hpp"
#include "interp/sql/session.hpp"

// Finding error tables, and reading them.
namespace mload {

// The error tables of one load. There are none of its details if the history does not know it.
struct Rejects {
  std::vector<Table> tables;
  PastLoad load;
};

// Those of a target, or one that is named itself; with no name, all that the history knows.
std::vector<Rejects> find_rejects(Session& session, const std::optional<ast::TableName>& asked);

struct StoredError : ErrorRow {
  std::string_view host_data;    // of an ET row
  std::span<const Value> image;  // of a UV row
};

// In the order of the input.
void read_error_rows(Database& database, const Table& table, const std::function<void(const StoredError&)>& take);

}  // namespace mload
