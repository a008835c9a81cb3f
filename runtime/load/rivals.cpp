#include "runtime/load/rivals.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "runtime/load/change.hpp"
#include "runtime/value/key.hpp"

namespace mload {
namespace {

const Type number = Type::of(Kind::bigint);

// Notes the places of the inserts whose keys equal the one before, given the keys in order.
class RivalFinder {
 public:
  explicit RivalFinder(std::vector<bool>& is_rival) : is_rival_(is_rival) {}

  void add(std::string_view key, std::size_t place) {
    if (key == last_key_) is_rival_[place] = is_rival_[last_place_] = true;
    last_key_ = key;
    last_place_ = place;
  }

 private:
  std::vector<bool>& is_rival_;
  std::string last_key_;
  std::size_t last_place_ = 0;
};

// False if the row cannot collide by this key.
bool append_unique_key(std::string& bytes, const UniqueKey& key, const Table& table, Row row) {
  return std::ranges::all_of(key.columns, [&](std::size_t column) {
    if (!row[column].is_present() && !(row[column].is_null() && key.teradata)) return false;
    append_key(bytes, row[column], table.columns[column].type);
    return true;
  });
}

// A bit for each insert, in the spool's order.
std::vector<bool> find_rivals(Spool& inserts, const Table& table, const Columns& sorted_by, std::size_t memory) {
  std::vector<bool> is_rival;
  RivalFinder by_sorted_key(is_rival);
  Sorter other_keys(memory);
  std::vector<Value> values;
  std::string bytes;
  for (SpoolReader reader = inserts.read(); const Entry* entry = reader.next(); values.clear()) {
    const std::size_t place = is_rival.size();
    is_rival.push_back(false);
    unpack(entry->packed, values);
    for (std::size_t i = 0; i < table.unique_keys.size(); ++i) {
      bytes.assign(1, static_cast<char>(i));
      if (!append_unique_key(bytes, table.unique_keys[i], table, &values[Change::header_values])) continue;
      if (table.unique_keys[i].columns == sorted_by) {
        by_sorted_key.add(bytes, place);
      } else {
        other_keys.add(bytes, std::array{Value::exact(place)});
      }
    }
  }
  RivalFinder by_other_key(is_rival);
  for (SpoolReader reader = other_keys.read(); const Entry* entry = reader.next(); values.clear()) {
    unpack(entry->packed, values);
    by_other_key.add(entry->key, static_cast<std::size_t>(values.front().integer()));
  }
  return is_rival;
}

}  // namespace

std::unique_ptr<Sorter> put_rivals_in_order(Spool& inserts, const LoadPlan& plan, const Stream& stream,
                                            const Resources& resources) {
  const std::size_t memory = 2 * resources.batch_memory();
  const std::vector<bool> is_rival =
      find_rivals(inserts, plan.targets[stream.targets.front()].table, stream.key, memory);
  if (std::find(is_rival.begin(), is_rival.end(), true) == is_rival.end()) return nullptr;

  auto ordered = std::make_unique<Sorter>(memory);
  auto rival = is_rival.begin();
  std::vector<Value> values;
  std::string key;
  for (SpoolReader reader = inserts.read(); const Entry* entry = reader.next(); values.clear(), key.clear()) {
    unpack(entry->packed, values);
    if (*rival++) {
      const Change change = Change::of(values, plan);
      append_key(key, Value::exact(change.statement->origin.import), number);
      append_key(key, Value::exact(change.record), number);
      append_key(key, Value::exact(plan.number_of(*change.statement)), number);
    }
    ordered->add(key, values);
  }
  return ordered;
}

}  // namespace mload
