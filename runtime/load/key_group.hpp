#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "runtime/load/player.hpp"
#include "runtime/load/strategy.hpp"
#include "runtime/load/writer.hpp"

namespace mload {

// The rows of one key at a time, in memory, and the net writes that the keys so far have come to.
class KeyGroup final : public Store {
 public:
  KeyGroup(const Table& table, const Stream& stream, Ledger& ledger, Arena& arena);

  // Adds a row that the database holds. It must have been copied to the arena.
  void add_stored(Value* row);
  // The same for a row known only to equal the one about to be inserted.
  void add_twin() { has_twin_ = true; }
  bool has_rows() const { return has_twin_ || !rows_.empty(); }
  // Ends this key, and begins the next with no rows.
  void close();

  void visit(const Change& change, const std::function<void(Row)>& visitor) override;
  Fault find_repetition(const Statement& statement, Row row, Row replaced) override;
  void write(const Write& write) override;

  std::size_t stored_rows_written() const;
  void send(const Writer& writer) const;
  void clear();

 private:
  struct Member {
    Row values;
    Value* own_values;  // the same, once they may be changed in place
    bool stored;        // otherwise this task inserts it
    const Columns* changed = nullptr;
    bool erased = false;
  };

  void update(Member& member, const Write& write);
  const Columns* with_assigned(const Columns* changed, const Statement& statement);
  void sort_rows();
  bool holds(Row row);

  const Table& table_;
  const Stream& stream_;
  Ledger& ledger_;
  Arena& arena_;

  std::vector<Member> rows_;
  Member* visited_ = nullptr;
  bool has_twin_ = false;
  std::optional<std::unordered_multiset<std::string>> row_keys_;  // of a SET table, once they are needed

  std::vector<Row> inserts_;
  std::map<const Columns*, std::vector<Row>> updates_;
  std::vector<Row> deletes_;
  std::set<Columns> column_sets_;
  std::map<std::pair<const Columns*, const Statement*>, const Columns*> unions_;
};

}  // namespace mload
