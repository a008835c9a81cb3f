#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/load/live_store.hpp"
#include "runtime/load/strategy.hpp"

namespace mload {

// Applies changes in input order to the live tables. As long as no change concerns the rows of an earlier one, their
// rows are fetched together beforehand, and so their writes can wait and go together too.
class OrderedApplier {
 public:
  OrderedApplier(Database& database, const LoadPlan& plan, const Stream& stream, Ledger& ledger,
                 const Resources& resources);

  void apply(std::span<const Change> changes);

 private:
  struct Fetched {
    std::size_t change;
    Row row;
  };

  // Consecutive changes, which are known by their places in it.
  struct Window {
    std::span<const Change> changes;
    std::vector<std::size_t> readers;  // those whose rows are fetched beforehand
    boost::unordered_flat_map<std::string_view, std::size_t> first_with_likeness;
    std::vector<Fetched> fetched;
  };

  Window next_window(std::span<const Change> rest);
  bool admit(Window& window, const Change& change, std::size_t place);
  bool fetch(Window& window);
  bool fetch_for(const Statement& statement, std::span<const std::size_t> readers, Window& window);
  void play(const Window& window);
  template <typename ValueOf>
  bool find_likeness(std::size_t target, const ValueOf& value_of);

  Database& database_;
  const LoadPlan& plan_;
  Ledger& ledger_;
  std::size_t memory_;
  LiveStore live_;
  Player player_;
  std::vector<Columns> keys_;   // for each target; empty if its rows cannot be fetched beforehand
  std::vector<bool> cascades_;  // for each statement
  std::size_t window_size_;
  Arena arena_;
  std::string likeness_;
};

}  // namespace mload
