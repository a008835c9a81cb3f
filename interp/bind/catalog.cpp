#include "interp/bind/catalog.hpp"

#include <fmt/format.h>

#include "grammar/lexis.hpp"
#include "interp/bind/table_rules.hpp"
#include "interp/bind/views.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/fingerprint.hpp"
#include "runtime/value/text.hpp"

namespace mload {

std::string Catalog::key(const TableName& name) { return to_upper(name.schema + '\0' + name.name); }

bool Catalog::is_volatile(const ast::TableName& name) const {
  const auto assumed = name.database.text.empty() ? assumed_.find(key(volatile_name(name.name.text))) : assumed_.end();
  return assumed != assumed_.end() && assumed->second && assumed->second->is_temporary;
}

TableName Catalog::resolve(const ast::TableName& name) const {
  return is_volatile(name) ? volatile_name(name.name.text) : resolve(name.database.text, name.name.text);
}

TableName Catalog::resolve(const std::string& database, const std::string& table) const {
  return resolve_under(default_database_, {{database}, {table}});
}

TableName Catalog::resolve_under(const std::string& default_database, const ast::TableName& name) const {
  const std::string& owner = name.database.text.empty() ? default_database : name.database.text;
  return {owner.empty() ? "" : site_.schema_of(owner), stored_name(name.name.text), name.text()};
}

// One of them may spell out the connection's own schema.
bool Catalog::are_same(const TableName& left, const TableName& right) const {
  if (!same_name(left.name, right.name)) return false;
  return same_name(left.schema, right.schema) ||
         (database_ != nullptr &&
          same_name(database_->dialect().full_name(left), database_->dialect().full_name(right)));
}

// Teradata's names may be twice as long as a server's, and two must not become one.
std::string Catalog::stored_name(const std::string& table) const {
  constexpr std::size_t digest_size = 10;
  const std::size_t limit = database_ == nullptr ? table.size() : database_->dialect().longest_name();
  if (table.size() <= limit) return table;
  std::string_view start = table;
  while (start.size() + 1 + digest_size > limit) start = first_characters(start, character_count(start) - 1);
  return fmt::format("{}_{}", start, Fingerprint::of(to_upper(table)).substr(0, digest_size));
}

// PostgreSQL cuts a name that is too long, so another tool may have left the table under the start of its name.
void Catalog::refuse_cut_name(const TableName& name) const {
  const std::size_t limit = database_->dialect().longest_name();
  const std::string_view written = std::string_view(name.shown).substr(name.shown.rfind('.') + 1);
  const std::string cut(written.substr(0, limit));
  if (written.size() <= limit || !is_valid_utf8(cut) || !database_->dialect().describe({name.schema, cut, cut})) return;
  throw JobError(fmt::format("the name {} is longer than the database's limit of {} bytes, and a table has its start",
                             written, limit),
                 fmt::format("if that table is meant, rename it to {}; otherwise choose a shorter name", name.name));
}

std::optional<Table> Catalog::find(const TableName& name) const {
  if (const auto assumed = assumed_.find(key(name)); assumed != assumed_.end()) return assumed->second;
  std::optional<Table> table = database_ == nullptr ? std::nullopt : database_->dialect().describe(name);
  if (!table && database_ != nullptr) refuse_cut_name(name);
  if (table && !table->rules.empty() && !table->is_view) apply_rules(*table, database_->dialect(), settings_);
  return table;
}

Table Catalog::require(const ast::TableName& name, const TableName& resolved) const {
  if (std::optional<Table> table = find(resolved)) return std::move(*table);
  require_not_system_view(name);
  const bool elsewhere = name.database.text.empty() && !default_database_.empty();
  throw BindError(Mistake::unknown_table, name.span, fmt::format("Object '{}' does not exist.", name.text()),
                  elsewhere ? fmt::format("it was sought in the default database, {}", default_database_) : "");
}

// On Teradata it would exist, so a job must not go on as after a missing table.
void Catalog::require_not_system_view(const ast::TableName& name) const {
  if (!grammar::is_among(to_upper(name.database.text), "DBC|SYS_CALENDAR") || find(resolve(name))) return;
  throw BindError(Mistake::unsupported, name.span, fmt::format("Teradata's own table {} is not provided", name.text()),
                  "create a table or view of that name");
}

Table Catalog::require_target(const ast::TableName& name) const {
  Table view = require(name);
  if (!view.is_view || view.rules.empty()) return view;
  if (std::optional<Table> table = table_behind(view, *this, settings_)) return std::move(*table);
  throw BindError(
      Mistake::unsupported, name.span,
      fmt::format("view {} cannot be changed, because it shows more than columns of one table", name.text()),
      "name the table instead");
}

void Catalog::assume(const TableName& name, std::optional<Table> table) {
  if (table) table->name = name;
  assumed_[key(name)] = std::move(table);
}

void Catalog::restore(Assumptions assumptions) {
  default_database_ = std::move(assumptions.default_database);
  assumed_ = std::move(assumptions.tables);
}

void Catalog::forget(const TableName& name) { assumed_.erase(key(name)); }

}  // namespace mload
