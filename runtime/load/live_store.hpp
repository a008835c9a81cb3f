#pragma once

#include <map>
#include <optional>
#include <vector>

#include "runtime/load/player.hpp"
#include "runtime/load/write_order.hpp"
#include "runtime/load/writer.hpp"

namespace mload {

// The tables themselves. Writes wait until something might read them, and then go together where that is safe; a
// refusal can therefore never have influenced a later decision. Any change can be played here, if slowly.
class LiveStore final : public Store {
 public:
  LiveStore(Database& database, const LoadPlan& plan, Ledger& ledger, const Resources& resources);

  void visit(const Change& change, const std::function<void(Row)>& visitor) override;
  Fault find_repetition(const Statement& statement, Row row, Row replaced) override;
  void write(const Write& write) override;

  // Makes visit() give these rows, with their locators, in place of any that it would fetch.
  void supply(std::optional<Rows> rows) { supplied_ = rows; }
  // Must come before the changes played so far go away.
  void flush();

 private:
  // What a statement does with the columns.
  struct Usage {
    Columns looked_up;
    Columns fetched;
    Columns assigned;
  };

  const Usage& usage_of(const Statement& statement);
  void look_for(const Table& table, std::span<const Value> values, const std::function<void()>& fetch);
  bool holds(std::size_t target, const Columns& key, Row row);
  void send(std::size_t first, std::size_t count);
  bool goes_along(std::size_t leader, std::size_t item) const;
  void send_together(std::span<const std::size_t> items);

  Database& database_;
  const LoadPlan& plan_;
  Ledger& ledger_;
  Resources resources_;
  std::vector<Writer> writers_;
  std::map<const Statement*, Usage> usages_;
  std::vector<Write> pending_;
  std::vector<Turn> turns_;             // for each of them
  std::vector<bool> taken_by_trigger_;  // likewise, when it was last sent
  WriteOrder order_;
  Arena arena_;
  std::optional<Rows> supplied_;
  Row visited_ = nullptr;
};

}  // namespace mload
