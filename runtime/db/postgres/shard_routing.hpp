#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/db/dialect.hpp"

// Citus gives each shard that a statement reaches all of its batch. These keep down what that costs.
namespace mload {

// The slot by which a match decides a row's shard, if any.
const Slot* shard_slot(const Table& table, const Match& match);

// Passes the shard of each row in turn to the sink.
using ShardFinder = std::function<void(const Slot&, const RowSink&)>;
// The rows of a few shards at a time. Empty if they had better go together.
std::vector<std::vector<Row>> divide_by_shards(const Table& table, const Match& match, Rows rows,
                                               const ShardFinder& find_shards);

// Terms to add to a WHERE clause on `t`, or nothing. The first has a shard go through only its own rows of the keys'
// range. The second leaves out the shards that no key reaches; `skipped` parameters come before those of the match.
std::string within_range(const Dialect& dialect, const Table& table, const Match& match, Rows rows);
std::string within_shards(const Dialect& dialect, const Table& table, const Match& match, std::size_t skipped);

}  // namespace mload
