#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/db/database.hpp"
#include "runtime/db/table.hpp"

namespace mload {

enum class Product : std::uint8_t { sqlite, postgresql, mariadb, standard };

// What one database product needs said differently, whether it is reached by its own library or through ODBC.
// The defaults are standard SQL.
class Dialect {
 public:
  explicit Dialect(Database& database) : database_(database) {}
  Dialect(const Dialect&) = delete;
  Dialect& operator=(const Dialect&) = delete;
  virtual ~Dialect() = default;

  virtual Product product() const = 0;
  virtual void start_session() {}
  virtual Fault classify(std::string_view sql_state, int native_code, std::string_view message) const;

  // ---- The catalogue

  virtual std::optional<Table> describe(const TableName& name) = 0;
  // Throws Fault::no_such_table.
  Table require(const TableName& name);
  virtual bool has_schema(const std::string& schema) = 0;
  // `right` is SELECT, INSERT, UPDATE or DELETE. These are true where the database does not say.
  virtual bool has_right(const Table& /*table*/, std::string_view /*right*/) { return true; }
  virtual bool may_create_in(const std::string& /*schema*/) { return true; }
  virtual bool may_analyze(const Table& /*table*/) { return true; }
  // Tables that have a column of this name.
  virtual std::vector<TableName> tables_with_column(const std::string& column) = 0;

  // ---- Words

  virtual std::string quote(std::string_view name) const;
  virtual std::size_t longest_name() const { return std::numeric_limits<std::size_t>::max(); }  // in bytes
  // The spelling that a new object's name gets.
  virtual std::string new_name(std::string_view name) const { return std::string(name); }
  virtual std::string new_table_name(const TableName& name);
  // One spelling, but for case, for all the names of a table.
  std::string full_name(const TableName& name) {
    return new_table_name({name.schema.empty() ? own_schema() : name.schema, name.name});
  }
  static std::string string_literal(std::string_view text);
  // Rules as text that is safe in any SQL string or comment, and back again from any text that holds them.
  static std::string encode_rules(std::string_view rules);
  static std::string decode_rules(std::string_view text);
  // A stored value, as SQL.
  virtual std::string literal(const Value& value, const Type& type) const;
  virtual std::string column_type(const Type& type) const = 0;
  // The form in which a result column reaches the client whole.
  virtual std::string readable(const std::string& sql, const Type& /*type*/) const { return sql; }

  // The expression by which text compares as on Teradata, and which the tables that mload creates are indexed on.
  virtual std::string key(const std::string& sql, const Type& type) const;
  // The expression by which a located row's value equals only itself.
  virtual std::string identical(const Column& /*column*/, const std::string& sql) const { return sql; }
  // A parameter as it must be given to find the rows that hold its value.
  virtual std::string sought(const Column& /*column*/, const std::string& sql) const { return sql; }
  // Whether key() folds the case of more than the ASCII letters.
  virtual bool folds_all_letters() const { return true; }
  std::string key_of_column(const Column& column, std::string_view qualifier) const;

  // ---- Definitions

  virtual bool commits_ddl() const { return true; }
  virtual void create_schema(const std::string& schema);
  // Fills in the table's SQL name, and stores its rules with it.
  void create_table(Table& table);
  virtual void create_index(Table& table, const Columns& columns, bool unique, const std::string& name);
  virtual void drop_index(const Table& table, const std::string& name);
  // Creates the indexes that the table's rules need and it lacks, and drops those of mload's that they do not.
  void match_indexes_to_rules(Table& table);
  // The name of one that is not part of any rules.
  static std::string new_index_name() { return "mload_" + random_suffix(); }
  virtual void store_rules(const Table& /*table*/) {}
  virtual void rename(const Table& table, const TableName& to);
  virtual void drop(const Table& table);
  virtual void analyze(const Table& /*table*/) {}
  virtual void comment(const Table& /*table*/, const Column* /*column*/, const std::string& /*text*/) {}
  void add_column(const Table& table, const Column& column);
  virtual void change_type(const Table& table, const Column& column);
  virtual void drop_column(const Table& table, const Column& column);
  virtual void rename_column(const Table& table, const Column& column, const std::string& name);
  virtual void create_view(const TableName& name, const std::vector<std::string>& columns, const std::string& query,
                           const std::string& rules);
  // Whether create_view() takes the place of an existing view, with its grants.
  virtual bool replaces_views() const { return false; }

  // ---- Statements

  virtual bool releases_savepoints() const { return true; }
  // Whether an UPDATE counts the rows that it finds but leaves as they were.
  virtual bool counts_unchanged_rows() const { return true; }
  // Whether a row that mends one violation of a foreign key lets another pass in the same statement.
  virtual bool nets_foreign_key_violations() const { return false; }
  // What follows INSERT INTO and a table, for a row that is given no value.
  virtual std::string_view default_row() const { return "DEFAULT VALUES"; }
  // Runs work that translates and runs one whole statement, a second time if as_source() has another form to offer.
  virtual void run_statement(const std::function<void()>& work) { work(); }
  // A table that a statement only reads, for its FROM clause.
  virtual std::string as_source(const Table& table) const { return table.sql; }
  // What follows a table in FROM, so that its rows are sought through an index.
  virtual std::string index_hint(const Table& /*table*/) const { return ""; }
  // Returns once every part of the database shows what was committed.
  virtual void await_commit() {}
  // A database that runs in this process can be let cache so many bytes more than it usually does.
  virtual bool borrows_memory() const { return false; }
  virtual void lend_memory(std::size_t /*bytes*/) {}
  // Starts the disk on what has been written so far, so that COMMIT waits less. Any thread may call it at any time.
  virtual void write_behind() const {}
  // Throws if the last query met a bad value and the database let it pass.
  virtual void check_last_query() {}

  // ---- Locks

  virtual void limit_lock_wait(std::chrono::milliseconds /*limit*/) {}
  // Whether the server gives up on a lock early, undoing only the statement, which is then to be sent again.
  virtual bool waits_briefly() const { return false; }
  // Keeps other writers from the tables, but not readers, until the transaction ends.
  virtual void lock(std::span<const Table* const> /*tables*/) {}
  // What follows a SELECT whose rows are about to be changed.
  virtual std::string_view for_update() const { return ""; }
  // What limits a statement to one of several identical rows, if anything does.
  virtual std::string_view one_row_only() const { return ""; }
  // Takes a name until release() or the end of the process. False if another process has it.
  virtual bool claim(const std::string& /*name*/) { return true; }
  virtual void release(const std::string& /*name*/) {}

  bool is_empty(const Table& table);
  // A digest of the number of rows and of the first one.
  std::string sample(const Table& table);

 protected:
  // Between two of the mark, which is doubled within.
  static std::string enclose(std::string_view text, char mark);
  // Picks among names that differ only in case.
  static std::optional<std::size_t> best_spelling(const std::vector<std::vector<std::string>>& rows,
                                                  const TableName& name);

  // For the names of indexes, which stay as they are when their table is renamed.
  static std::string random_suffix();

  std::string name_list(const std::vector<std::string>& names) const;
  std::string column_list(const Table& table, const Columns& columns) const;
  std::string column_definition(const Table& table, const Column& column) const;
  virtual std::string own_schema() { return {}; }
  // The columns to declare as PRIMARY KEY.
  virtual Columns primary_key(const Table& table) const;
  virtual std::string stored_type(const Table& /*table*/, const Column& column) const {
    return column_type(column.type);
  }
  virtual std::string primary_key_phrase() const { return "PRIMARY KEY"; }
  virtual std::string identity(const Column& column) const;
  virtual std::string create_statement(const Table& table, const std::string& body) const;
  virtual void finish_table(const Table& table) { store_rules(table); }
  virtual std::string_view first_row_only() const { return " LIMIT 1"; }

  Database& database_;
};

}  // namespace mload
