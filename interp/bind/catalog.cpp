#include "interp/bind/catalog.hpp"

#include <fmt/format.h>

#include "grammar/lexis.hpp"
#include "grammar/parse.hpp"
#include "interp/bind/table_rules.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/value/text.hpp"

namespace mload {

ViewDefinition::ViewDefinition(const std::string& rules)
    : default_database(rules.substr(0, rules.find('\n'))),
      tree(std::get<ast::CreateView>(grammar::parse_sql(rules.substr(default_database.size() + 1)))) {}

std::string ViewDefinition::rules(const std::string& default_database, const std::string& statement) {
  return default_database + "\n" + statement;
}

std::string Catalog::key(const TableName& name) { return to_upper(name.schema + '\0' + name.name); }

bool Catalog::is_volatile(const ast::TableName& name) const {
  const auto assumed = name.database.text.empty() ? assumed_.find(key(volatile_name(name.name.text))) : assumed_.end();
  return assumed != assumed_.end() && assumed->second && assumed->second->is_temporary;
}

TableName Catalog::resolve(const ast::TableName& name) const {
  return is_volatile(name) ? volatile_name(name.name.text) : resolve(name.database.text, name.name.text);
}

TableName Catalog::resolve(const std::string& database, const std::string& table) const {
  const std::string& owner = database.empty() ? default_database_ : database;
  return {owner.empty() ? "" : site_.schema_of(owner), table, database.empty() ? table : database + "." + table};
}

std::optional<Table> Catalog::find(const TableName& name) const {
  if (const auto assumed = assumed_.find(key(name)); assumed != assumed_.end()) return assumed->second;
  std::optional<Table> table = database_ == nullptr ? std::nullopt : database_->dialect().describe(name);
  if (table && !table->rules.empty() && !table->is_view) apply_rules(*table, database_->dialect(), settings_);
  return table;
}

Table Catalog::require(const ast::TableName& name) const {
  if (std::optional<Table> table = find(resolve(name))) return std::move(*table);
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
  const ViewDefinition definition(view.rules);
  const ast::Query& query = *definition.tree.query;
  const ast::Select& select = query.terms.front().select;
  const bool is_plain = query.terms.size() == 1 && query.with.empty() && select.from.size() == 1 &&
                        !select.from[0].table.name.text.empty() && !select.where && select.group_by.empty() &&
                        !select.distinct && !select.qualify && !select.top;
  const ast::TableName base = is_plain ? select.from[0].table : ast::TableName{};
  std::optional<Table> table =
      is_plain
          ? find(resolve(base.database.text.empty() ? definition.default_database : base.database.text, base.name.text))
          : std::nullopt;
  const auto shows = [](const ast::SelectItem& item, const Column& column) {
    return item.value.kind == ast::Expr::Kind::name && same_name(item.value.path.back().text, column.name) &&
           (item.alias.text.empty() || same_name(item.alias.text, column.name));
  };
  const auto names = [](const ast::Name& given, const Column& column) { return same_name(given.text, column.name); };
  const bool whole =
      table && !table->is_view &&
      (definition.tree.columns.empty() || std::ranges::equal(definition.tree.columns, table->columns, names)) &&
      ((select.items.size() == 1 && select.items[0].value.kind == ast::Expr::Kind::star) ||
       std::ranges::equal(select.items, table->columns, shows));
  if (!whole)
    throw BindError(Mistake::unsupported, name.span,
                    fmt::format("view {} cannot be changed, because it does not show one table whole", name.text()),
                    "name the table instead");
  table->name.shown = view.name.shown;
  table->is_behind_view = true;
  return std::move(*table);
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
