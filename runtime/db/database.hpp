#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/db/table.hpp"
#include "runtime/job_error.hpp"
#include "runtime/value/value.hpp"

namespace mload {

class Dialect;

class DatabaseError : public JobError {
 public:
  DatabaseError(Fault fault, const std::string& message, std::string help = {})
      : JobError(message, std::move(help)), fault_(fault) {}

  explicit DatabaseError(Fault fault) : DatabaseError(fault, std::string(describe(fault).cause) + ".") {}

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

// How a value is compared with a column's, where it selects rows.
enum class Comparison : std::uint8_t {
  plain,      // by SQL's =
  as_key,     // by the column's Equality
  identical,  // by its very characters
};

// Where a column's value stands in each of some rows.
struct Slot {
  const Column* column;
  std::size_t index;
  Comparison comparison = Comparison::plain;
};
using Slots = std::vector<Slot>;

// Selects the table's rows whose columns equal the values in a given row, or are NULL.
struct Match {
  Slots equal;
  Slots null;
  bool by_value = false;  // it stands in for a row's address, and so selects any identical row too
  bool indexed = true;
};

using Rows = std::span<const Row>;
// Takes one row of a result, whose text lasts until it returns, and says whether to go on. It must not use the
// database.
using RowSink = std::function<bool(std::span<const Value>)>;

// A sink that keeps rows of text, with NULL as an empty string.
RowSink text_collector(std::vector<std::vector<std::string>>& rows);

// How long to wait for another session's lock.
struct Patience {
  std::chrono::milliseconds limit{0};
  std::function<void()> on_wait = [] {};
};

// A connection: it moves SQL and rows, and leaves the rest to its Dialect. It knows nothing of Teradata's semantics.
// Failures throw DatabaseError.
class Database {
 public:
  Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database();

  Dialect& dialect() const { return *dialect_; }
  // For the listing; without secrets.
  virtual std::string description() const = 0;

  // Returns the number of rows changed.
  std::uint64_t execute(const std::string& sql);
  // From now on, execute() gives its SQL to `show` and not to the database.
  void rehearse(std::function<void(const std::string&)> show) { show_ = std::move(show); }
  bool is_rehearsing() const { return show_ != nullptr; }

  virtual void query(const std::string& sql, std::span<const Type> types, const RowSink& sink) = 0;
  // A small result as text.
  std::vector<std::vector<std::string>> ask(const std::string& sql, std::size_t width);

  virtual void begin() { execute("BEGIN"); }
  virtual void commit() { execute("COMMIT"); }
  virtual void rollback() { execute("ROLLBACK"); }

  // These take many rows at once, and return how many rows of the table they changed. No two of the rows given
  // match the same row of the table, unless they match by value.
  virtual void fetch(const Table& table, std::span<const Column* const> wanted, const Match& match, Rows keys,
                     const RowSink& sink) = 0;
  virtual std::uint64_t insert(const Table& table, const Slots& values, Rows rows) = 0;
  virtual std::uint64_t update(const Table& table, const Slots& values, const Match& match, Rows rows) = 0;
  virtual std::uint64_t erase(const Table& table, const Match& match, Rows rows) = 0;
  // One statement for each row, in order. Returns the count of each.
  virtual std::vector<std::uint64_t> insert_each(const Table& table, const Slots& values, Rows rows);
  // Called every few milliseconds of a long load, by a thread other than the one that is writing.
  virtual void assist_writes() {}
  // See Haste.
  bool is_hasty() const { return is_hasty_; }

  const Patience& patience() const { return patience_; }
  void set_patience(Patience patience);

 protected:
  virtual std::uint64_t run(const std::string& sql) = 0;
  void set_dialect(std::unique_ptr<Dialect> dialect);

 private:
  friend class Haste;

  bool is_hasty_ = false;
  std::unique_ptr<Dialect> dialect_;
  Patience patience_;
  std::function<void(const std::string&)> show_;
};

// Rolls back unless committed.
class Transaction {
 public:
  explicit Transaction(Database& database) : database_(database) { database.begin(); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  // A failure is never a row's fault, even if a deferred constraint is behind it.
  void commit();

 private:
  Database& database_;
  bool open_ = true;
};

// A point in a transaction to go back to. One that is neither kept nor undone ends with the transaction.
class Savepoint {
 public:
  Savepoint(Database& database, std::string name);

  void keep();
  void undo();

 private:
  Database& database_;
  std::string name_;
};

// One savepoint for many writes, none of which is expected to be refused. While it lasts, try_writes() takes none of
// its own and throws a refusal, and an insert may be left under way, so that a later call throws its refusal.
class Haste {
 public:
  explicit Haste(Database& database) : database_(database), start_(database, "mload_haste") {
    database_.is_hasty_ = true;
  }
  Haste(const Haste&) = delete;
  Haste& operator=(const Haste&) = delete;
  ~Haste() { database_.is_hasty_ = false; }

  void keep() { start_.keep(); }
  void undo() { start_.undo(); }

 private:
  Database& database_;
  Savepoint start_;
};

// Runs `writes` under a savepoint. If the database refuses a row, undoes them all and returns the refusal.
std::optional<DatabaseError> try_writes(Database& database, const std::function<void()>& writes);

struct Credentials {
  std::string user;
  std::string password;
};

}  // namespace mload
