#include "runtime/db/database.hpp"

#include <utility>

#include "runtime/db/dialect.hpp"

namespace mload {

Database::Database() = default;
Database::~Database() = default;

void Database::set_dialect(std::unique_ptr<Dialect> dialect) {
  dialect_ = std::move(dialect);
  dialect_->start_session();
}

std::uint64_t Database::execute(const std::string& sql) {
  if (!show_) return run(sql);
  show_(sql);
  return 0;
}

void Database::set_patience(Patience patience) {
  patience_ = std::move(patience);
  dialect_->limit_lock_wait(patience_.limit);
}

RowSink text_collector(std::vector<std::vector<std::string>>& rows) {
  return [&rows](std::span<const Value> values) {
    auto& row = rows.emplace_back();
    for (const Value& value : values) row.emplace_back(value.is_present() ? value.text() : "");
    return true;
  };
}

std::vector<std::vector<std::string>> Database::ask(const std::string& sql, std::size_t width) {
  std::vector<std::vector<std::string>> rows;
  query(sql, std::vector(width, Type::varchar()), text_collector(rows));
  return rows;
}

std::vector<std::uint64_t> Database::insert_each(const Table& table, const Slots& values, Rows rows) {
  std::vector<std::uint64_t> counts;
  for (const Row& row : rows) counts.push_back(insert(table, values, {&row, 1}));
  return counts;
}

Transaction::~Transaction() {
  try {
    if (open_) database_.rollback();
  } catch (const DatabaseError&) {  // NOLINT(bugprone-empty-catch): the database has ended the transaction itself
  }
}

void Transaction::commit() try {
  database_.commit();
  open_ = false;
  database_.dialect().await_commit();
} catch (const DatabaseError& error) {
  throw DatabaseError(is_tolerated(error.fault()) ? Fault::database_failure : error.fault(),
                      std::string("COMMIT failed: ") + error.what());
}

Savepoint::Savepoint(Database& database, std::string name) : database_(database), name_(std::move(name)) {
  database_.execute("SAVEPOINT " + name_);
}

void Savepoint::keep() {
  if (database_.dialect().releases_savepoints()) database_.execute("RELEASE SAVEPOINT " + name_);
}

void Savepoint::undo() {
  database_.execute("ROLLBACK TO SAVEPOINT " + name_);
  keep();
}

std::optional<DatabaseError> try_writes(Database& database, const std::function<void()>& writes) {
  if (database.is_hasty()) {
    writes();
    return std::nullopt;
  }
  Savepoint savepoint(database, "mload");
  try {
    writes();
  } catch (const DatabaseError& refusal) {
    if (!concerns_a_row(refusal.fault())) throw;
    try {
      savepoint.undo();
    } catch (const DatabaseError&) {
      throw DatabaseError(Fault::database_failure,
                          std::string("the database ended the transaction: ") + refusal.what());
    }
    return refusal;
  }
  savepoint.keep();
  return std::nullopt;
}

}  // namespace mload
