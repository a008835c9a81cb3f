#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// MultiLoad done the naive way: one record at a time, on a list of rows. It shares no code with the product.
namespace mload::test {

using Cell = std::optional<int>;

struct ModelRow {
  Cell k, a, b;
  auto operator<=>(const ModelRow&) const = default;
};

struct TableRules {
  bool set = false;       // no two rows alike
  bool unique_k = false;  // NULL repeats NULL
  bool unique_b = false;
  bool a_below_6 = false;     // a CHECK, or a foreign key to a table of 0 to 5
  bool a_names_a_k = false;   // a foreign key to the table itself
  bool nulls_differ = false;  // in b
};

enum class Action : std::uint8_t { insert, assign, increase, conditional, rekey, erase, upsert };

struct ModelLabel {
  std::vector<Action> statements;
  bool mark_duplicates;
  bool mark_missing;
};

struct ModelRecord {
  std::size_t label;
  ModelRow values;
  bool bad_b;  // the field holds no number
};

class LoadModel {
 public:
  LoadModel(TableRules rules, std::vector<ModelLabel> labels) : rules_(rules), labels_(std::move(labels)) {}

  void load(const std::vector<ModelRecord>& records);

  // Of the last load. An error is "record|statement".
  struct Outcome {
    int inserts = 0, updates = 0, deletes = 0;
    std::vector<std::string> acquisition_errors, application_errors;
  } outcome;
  std::vector<ModelRow> rows;

 private:
  void play(Action action, const ModelRecord& record);
  void insert(const ModelRow& row);
  void update(Action action, std::size_t index, const ModelRow& given);
  void erase(const std::vector<std::size_t>& matches);
  std::vector<std::size_t> find(Action action, const ModelRow& given);
  bool admits(const ModelRow& row, const ModelRow* replaced);
  bool is_referenced(const ModelRow& row) const;
  void reject() { outcome.application_errors.push_back(place()); }
  std::string place() const { return std::to_string(record_) + "|" + std::to_string(statement_); }

  TableRules rules_;
  std::vector<ModelLabel> labels_;
  const ModelLabel* label_ = nullptr;
  int record_ = 0;
  int statement_ = 0;
};

}  // namespace mload::test
