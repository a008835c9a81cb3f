#pragma once

#include <memory>

#include "runtime/load/spool.hpp"
#include "runtime/load/strategy.hpp"

namespace mload {

// Inserts are rivals if they share a value of some unique key, and only then does their order matter. Takes inserts
// that are sorted by the stream's key. If there are rivals among them, returns the same with those last, in input
// order.
std::unique_ptr<Sorter> put_rivals_in_order(Spool& inserts, const LoadPlan& plan, const Stream& stream,
                                            const Resources& resources);

}  // namespace mload
