#include "runtime/load/ledger.hpp"

#include <array>
#include <utility>

#include "runtime/load/error_tables.hpp"
#include "runtime/load/writer.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

Value ascii_only(const Value& text, Arena& arena) {
  std::string kept;
  for (const char32_t character : to_code_points(text.text()))
    kept += character < 0x80 ? static_cast<char>(character) : '?';
  return Value::text(arena.copy(kept));
}

}  // namespace

Ledger::Ledger(Database& database, const LoadPlan& plan, Outcome& outcome, const Resources& resources)
    : database_(database),
      plan_(plan),
      outcome_(outcome),
      memory_(resources.batch_memory() / 2),
      tables_(plan.targets.size()) {}

void Ledger::reject(const Rejection& rejection) {
  const Statement& statement = *rejection.statement;
  const Table& table = plan_.targets[statement.target].table;
  if (plan_.targets[statement.target].application_errors.name.empty()) throw as_error(rejection, table);
  row_.assign(table.is_or_has_view() ? 0 : table.columns.size(), Value());
  for (std::size_t i = 0; rejection.image != nullptr && i < row_.size(); ++i) {
    if (rejection.image[i].is_present()) row_[i] = rejection.image[i];
  }
  add_sequence_numbers(row_, statement.origin, rejection.record);
  row_.push_back(Value::exact(rejection.uniqueness));
  row_.push_back(Value::exact(describe(rejection.fault).application_code));
  row_.push_back(error_field(table, rejection.column));
  pending_.push_back({statement.target, arena_.keep(row_)});
  ++counts(statement).application_errors;
  tentative_.add({Tally::Stage::application, plan_.number_of(statement), rejection.column, rejection.fault, no_field,
                  rejection.check},
                 rejection.record);
}

void Ledger::count_cut(const Statement& statement, std::uint64_t record, std::size_t column) {
  tentative_.add({Tally::Stage::cut, plan_.number_of(statement), column, Fault::none}, record);
}

void Ledger::count_taken_by_trigger(const Statement& statement, std::uint64_t record) {
  tentative_.add({Tally::Stage::taken_by_trigger, plan_.number_of(statement), no_column, Fault::none}, record);
}

void Ledger::count_half(const Write& write) {
  tentative_.add({Tally::Stage::half_applied, plan_.number_of(*write.statement), no_column, Fault::none}, write.record);
}

void Ledger::mark() {
  outcome_.tally.add(std::exchange(tentative_, {}));
  marked_counts_ = outcome_.targets;
  marked_rows_ = pending_.size();
}

void Ledger::undo() {
  tentative_ = {};
  outcome_.targets = marked_counts_;
  pending_.resize(marked_rows_);
}

void Ledger::settle() {
  if (arena_.used() > memory_) flush();
}

void Ledger::flush() {
  outcome_.tally.add(std::exchange(tentative_, {}));
  for (std::size_t target = 0; target < tables_.size(); ++target) {
    std::vector<Row> rows;
    for (const Pending& pending : pending_) {
      if (pending.target == target) rows.push_back(pending.row);
    }
    if (!rows.empty()) write(target, rows);
  }
  pending_.clear();
  arena_.reset();
}

// A character that the database's encoding lacks is refused here too, and is then written as '?'.
void Ledger::write(std::size_t target, Rows rows) {
  std::optional<Table>& table = tables_[target];
  if (!table)
    table = describe_as(database_,
                        application_error_table(plan_.targets[target].table, plan_.targets[target].application_errors));
  const Writer writer(database_, *table);
  const auto write_part = [&](std::size_t first, std::size_t count) { writer.insert(rows.subspan(first, count)); };
  write_around_refusals(database_, rows.size(), write_part, [&](std::size_t refused, const DatabaseError&) {
    std::vector<Value> row(rows[refused], rows[refused] + table->columns.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i].is_present() && table->columns[i].type.is_text()) row[i] = ascii_only(row[i], arena_);
    }
    writer.insert(std::array<Row, 1>{row.data()});
  });
}

}  // namespace mload
