#pragma once

#include <map>
#include <vector>

#include "runtime/load/player.hpp"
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

  // Makes visit() give this row, with its locator, in place of any that it would fetch.
  void supply(Row row) { supplied_ = row; }
  // Must come before the changes played so far go away.
  void flush();

 private:
  struct Habits {
    Columns looked_up;
    Columns fetched;
    Columns assigned;
    bool row_by_row = false;  // the database must see each row's write end before the next begins
  };

  const Habits& habits_of(const Statement& statement);
  void look_for(const Table& table, std::span<const Value> values, const std::function<void()>& fetch);
  bool holds(std::size_t target, const Columns& key, Row row);
  void send(std::span<const Write> writes);

  Database& database_;
  const LoadPlan& plan_;
  Ledger& ledger_;
  Resources resources_;
  std::vector<Writer> writers_;
  std::map<const Statement*, Habits> habits_;
  std::vector<Write> pending_;
  std::vector<bool> taken_by_trigger_;  // for each of them, when it was last sent
  Arena arena_;
  Row supplied_ = nullptr;
  Row visited_ = nullptr;
};

}  // namespace mload
