#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/value/expression.hpp"
#include "runtime/value/type.hpp"

namespace mload {

// Names ignore case. An empty schema is the connection's own.
struct TableName {
  std::string schema;
  std::string name;
  std::string shown;  // as the script spells it
};

// Positions in Table::columns.
using Columns = std::vector<std::size_t>;

enum class Generated : std::uint8_t { no, by_default, always, computed };

// How a lookup finds equal values in a column.
enum class Equality : std::uint8_t {
  plain,    // by SQL's =, which agrees with the column's Type
  folded,   // by Teradata's rules, through Dialect::key()
  unknown,  // by SQL's =, under a collation or type that the evaluator does not implement
};

struct Column {
  std::string name;
  std::string ddl_name;  // its spelling in the rules, where the database folds names
  Type type;
  bool nullable = true;
  Generated generated = Generated::no;
  std::int64_t identity_start = 1;
  std::int64_t identity_step = 1;
  bool has_database_default = false;  // which only the database can compute
  bool draws_fresh_values = false;    // that default is from a sequence, or random
  bool is_plain_rowid = false;        // SQLite takes NULL there for one more than the highest
  ExprPtr default_value;              // a default that the evaluator can compute
  bool defaults_to_now = false;
  Equality equality = Equality::plain;
  bool is_enumerated = false;  // its values are labels, and it refuses to be compared with any other
  bool keeps_letters = false;  // its equality is unknown, but equal ASCII has the same letters and digits, in any case

  std::string declared;    // the database's name for its type
  std::string cast_type;   // the same without its length, to which a cast would cut a value silently
  std::string reader;      // where a cast would misread its text: SQL that reads it, with {} for the text
  std::string adapter;     // SQL that makes other text comparable by its own equality, with {} for the text
  std::string key_column;  // a hidden column that holds its folded value
  unsigned native_type = 0;

  const std::string& shown() const { return ddl_name.empty() ? name : ddl_name; }
};

struct Check {
  ExprPtr condition;
  std::string shown;  // its name, or else its text
};

struct UniqueKey {
  Columns columns;
  bool teradata = false;   // NULL equals NULL, and the database's own index may miss a repetition
  bool is_native = false;  // the table has an index for it besides any that mload adds for its rules
};

struct Table;

struct ForeignKey {
  std::string name;    // in the catalogue
  Columns columns;     // none, if the catalogue does not tell
  std::string parent;  // as SQL
  std::vector<std::string> parent_columns;

  bool references(const Table& table) const;
};

// The names of the indexes that carry out a table's rules begin so.
inline constexpr std::string_view own_index_prefix = "mload_i";

struct Table {
  TableName name;
  std::string sql;  // the quoted name
  bool is_view = false;
  std::vector<Column> columns;
  // Of a table that is reached by the name of a view: the columns and the rows that the view shows.
  Columns view_columns;
  ExprPtr view_condition;

  Columns primary_index;
  std::vector<UniqueKey> unique_keys;
  std::vector<Columns> indexes;                // unique or not, as far as lookups can use them
  std::map<std::string, Columns> index_names;  // without columns if lookups cannot use it
  std::vector<ForeignKey> foreign_keys;

  // What finds one row again: a key, or the database's row address. Failing both it is every column.
  std::vector<Column> locator;
  bool located_by_value = false;
  std::optional<std::size_t> distribution_column;  // decides a row's shard, so no UPDATE can change it

  // Every shard that a statement goes to gets all its rows, so with many shards it goes to only so many. 0 is all.
  std::size_t shards_at_once = 0;

  // Teradata's rules, which the evaluator enforces. `rules` is the DDL that they come from, kept with the table.
  std::string rules;
  bool is_set = false;
  std::vector<Check> checks;
  ExprPtr partition;  // true for a row that has one

  // What only the database can enforce.
  bool has_triggers = false;
  bool has_insert_triggers = false;
  bool has_row_checks = false;    // on each row alone: CHECK, a domain, an unknown type
  bool has_cross_checks = false;  // between rows: a partial or expression index that is unique, an exclusion
  bool is_referenced = false;     // by a foreign key
  bool takes_bulk_copy = true;
  bool is_temporary = false;
  bool keeps_rows = true;  // beyond the end of a statement, as a volatile table need not
  std::string not_atomic;  // why a failed load could not be undone, if that is so

  bool is_or_has_view() const { return is_view || !view_columns.empty(); }
  // Those that a script can name, in the order in which it sees them.
  Columns visible_columns() const;
  std::optional<std::size_t> find(std::string_view column_name) const;
  // Whether two rows may be identical, with nothing but their values to locate them.
  bool may_confuse_rows() const;
  // Whether an update that assigns some columns can change any of others.
  bool may_change(const Columns& assigned, const Columns& others) const;
  bool references(const Table& parent) const;
  bool has_index_on(const Columns& known) const;

  // Adds an index that the catalogue lists, by the names of its columns.
  // Those that carry out its rules are only named, since the rules will say what they are.
  void add_index(const std::string& index_name, const std::vector<std::string>& column_names, bool unique,
                 bool primary);
  // The same from rows of text, one for each column of each index, in order: the index's name, the column's, and
  // whether the index is unique and is the primary key, each as "1" or not.
  void add_indexes(const std::vector<std::vector<std::string>>& rows);
  // Adds one pair of columns of a foreign key that the catalogue lists.
  void add_reference(const std::string& key_name, const std::string& column_name, const std::string& parent,
                     const std::string& parent_column);
  // Locates rows by a unique key that cannot be NULL. False if there is none.
  bool locate_by_key();
  void locate_by_value();
};

Columns all_columns(const Table& table);
bool moves_between_shards(const Table& table, const Columns& assigned);

bool includes(const Columns& all, const Columns& some);
bool includes(const Columns& all, std::size_t column);

}  // namespace mload
