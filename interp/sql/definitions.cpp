#include "interp/sql/definitions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interp/bind/table_rules.hpp"
#include "interp/bind/views.hpp"
#include "interp/sql/scope.hpp"
#include "interp/sql/writes.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// What a table that has no rules would be on Teradata.
ast::CreateTable definition_from_catalogue(const Table& table) {
  ast::CreateTable definition{.multiset = true, .no_primary_index = table.primary_index.empty()};
  for (const Column& column : table.columns)
    definition.columns.emplace_back(definition_of(column.name, column.type)).not_null = !column.nullable;
  for (const UniqueKey& key : table.unique_keys) {
    ast::Index& index =
        definition.indexes.emplace_back(ast::Index{.primary = key.columns == table.primary_index, .unique = true});
    for (const std::size_t column : key.columns) index.columns.push_back({table.columns[column].name});
  }
  return definition;
}

std::shared_ptr<const ast::Query> all_rows_of(const ast::TableName& table) {
  const ast::Select select{.items = {{{.kind = ast::Expr::Kind::star}}}, .from = {{.table = table}}};
  return query_of(select, table.span);
}

std::vector<std::string> output_names(const Selection& selection, const ast::Names& given, Span span) {
  if (!given.empty() && given.size() != selection.outputs.size()) {
    throw BindError(Mistake::value_count, span,
                    fmt::format("there are {} names for {} columns", given.size(), selection.outputs.size()));
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < selection.outputs.size(); ++i) {
    names.push_back(given.empty() ? selection.outputs[i].name : given[i].text);
    if (names.back().empty())
      throw BindError(Mistake::bad_expression, span, fmt::format("column {} of the query needs a name", i + 1));
  }
  return names;
}

void require_countable(const Table& table, Product product, Span span) {
  const auto skips = [](const Column& column) { return column.identity_step != 1; };
  if ((product == Product::sqlite || product == Product::mariadb) && std::ranges::any_of(table.columns, skips))
    throw BindError(Mistake::unsupported, span, "on this database, an identity can only INCREMENT BY 1");
}

// As on Teradata, a view keeps the columns that * stood for when it was created.
std::string with_stars_expanded(std::string text, const Translation& translation) {
  for (auto star = translation.stars.rbegin(); star != translation.stars.rend(); ++star) {
    const auto& [span, columns] = star->second;
    text.replace(span.begin, span.end - span.begin, " " + columns + " ");
  }
  return text;
}

}  // namespace

void Definitions::require_free(const TableName& name) const {
  if (session_.catalog.find(name))
    throw DatabaseError(Fault::table_exists, fmt::format("Table '{}' already exists.", name.shown));
  if (!session_.database().is_rehearsing()) session_.require_database_of(name);
}

void Definitions::remember(const TableName& name, std::optional<Table> table, bool is_volatile) {
  if (session_.database().is_rehearsing() || (is_volatile && table))
    return session_.catalog.assume(name, std::move(table));
  session_.catalog.forget(name);
}

ast::CreateTable Definitions::with_copied_columns(const ast::CreateTable& create) {
  ast::CreateTable definition = create;
  const std::optional<Table> model = create.like ? std::optional(session_.catalog.require(*create.like)) : std::nullopt;
  if (model && !model->is_view) {
    const ast::CreateTable copied =
        model->rules.empty() ? definition_from_catalogue(*model) : parse_definition(model->rules);
    definition.columns = copied.columns;
    definition.constraints = copied.constraints;
    if (!definition.multiset) definition.multiset = copied.multiset;
    if (!create.indexes.empty() || create.no_primary_index) return definition;
    std::tie(definition.indexes, definition.no_primary_index, definition.partitioning) =
        std::tie(copied.indexes, copied.no_primary_index, copied.partitioning);
  } else if (create.like || create.query) {
    Translation translation(session_.database(), session_.catalog, session_.settings);
    const Selection selection = translate_query(create.like ? *all_rows_of(*create.like) : *create.query, translation);
    ast::Names given;
    for (const ast::ColumnDefinition& column : create.columns) given.push_back(column.name);
    const std::vector<std::string> names = output_names(selection, given, create.table.span);
    definition.columns.resize(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      const ast::ColumnDefinition selected = definition_of(names[i], selection.outputs[i].value->type);
      definition.columns[i].name = selected.name;
      if (!definition.columns[i].attributes.type) definition.columns[i].attributes = selected.attributes;
    }
  }
  return definition;
}

void Definitions::add_foreign_keys(Table& table, const ast::CreateTable& definition) const {
  for (const ast::Constraint& constraint : definition.constraints) {
    if (constraint.kind != ast::Constraint::Kind::foreign_key || !constraint.enforced) continue;
    const TableName name = session_.catalog.resolve(constraint.parent);
    const bool is_self = same_name(name.name, table.name.name) && same_name(name.schema, table.name.schema);
    Table parent = is_self ? table : session_.catalog.require(constraint.parent);
    Columns key = constraint.parent_columns.empty() ? parent.primary_index : Columns{};
    for (const ast::Name& column : constraint.parent_columns) key.push_back(require_column(parent, column));
    ForeignKey& foreign = table.foreign_keys.emplace_back(ForeignKey{.parent = is_self ? "" : parent.sql});
    for (const ast::Name& column : constraint.columns) foreign.columns.push_back(require_column(table, column));
    for (const std::size_t column : key) {
      // The database would compare the text exactly, and refuse children that Teradata takes.
      if (parent.columns[column].equality == Equality::folded) {
        throw BindError(Mistake::unsupported, constraint.span,
                        "a foreign key on a character column cannot be enforced by Teradata's rules",
                        "write REFERENCES WITH NO CHECK OPTION");
      }
      foreign.parent_columns.push_back(parent.columns[column].name);
    }
  }
}

void Definitions::run(const ast::CreateTable& create) {
  if (create.global_temporary)
    throw BindError(Mistake::unsupported, create.table.span, "GLOBAL TEMPORARY tables are not supported",
                    "a VOLATILE table does the same within one job");
  const TableName name =
      create.is_volatile ? Catalog::volatile_name(create.table.name.text) : session_.catalog.resolve(create.table);
  require_free(name);
  const ast::CreateTable definition = normalise(with_copied_columns(create), session_.settings);
  Table table = define_table(definition, name, session_.settings);
  table.keeps_rows = !create.is_volatile || create.preserves_rows;
  add_foreign_keys(table, definition);
  if (session_.site.database_url != Session::stand_in) require_countable(table, dialect().product(), create.table.span);
  before_change_();
  try {
    dialect().create_table(table);
    // MariaDB's catalogue does not list a temporary table.
    if (create.is_volatile && !session_.database().is_rehearsing()) table = described_if_possible(std::move(table));
    remember(name, table, create.is_volatile);
    if (create.with_data && table.keeps_rows)
      run_write(ast::Insert{.table = create.table, .query = create.like ? all_rows_of(*create.like) : create.query},
                session_);
  } catch (const std::exception&) {
    session_.catalog.forget(name);
    if (dialect().commits_ddl() && dialect().describe(name)) dialect().drop(table);
    throw;
  }
}

Table Definitions::described_if_possible(Table table) const {
  std::optional<Table> described = session_.catalog.find(table.name);
  if (described) described->keeps_rows = table.keeps_rows;
  if (!described && !table.locate_by_key()) table.locate_by_value();
  return described.value_or(std::move(table));
}

void Definitions::run(const ast::CreateView& create, const std::string& text) {
  const TableName name = session_.catalog.resolve(create.view);
  const std::optional<Table> old = create.replaces ? session_.catalog.find(name) : std::nullopt;
  if (!old || !old->is_view) require_free(name);
  Translation translation(session_.database(), session_.catalog, session_.settings);
  const std::vector<std::string> columns =
      output_names(translate_query(*create.query, translation), create.columns, create.view.span);

  // mload reads the view from its Teradata text. This is for other tools.
  std::string query;
  try {
    Translation portable(session_.database(), session_.catalog, session_.settings, true);
    query = typed_at(create.query->span, [&] {
      return make_relation(translate_query(*create.query, portable), Pushdown::all, *portable.printer, false).sql;
    });
  } catch (const BindError&) {
    if (dialect().product() != Product::sqlite) throw;
    query = "SELECT mload_eval()";
    for (std::size_t i = 1; i < columns.size(); ++i) query += ", NULL";
  }
  const std::string rules =
      ViewDefinition::rules(session_.catalog.default_database(), with_stars_expanded(text, translation));
  before_change_();
  if (old && !dialect().replaces_views()) dialect().drop(*old);
  dialect().create_view(name, columns, query, rules);
  remember(name, Table{.is_view = true, .rules = rules}, false);
}

void Definitions::run(const ast::Drop& drop) {
  const Table table = session_.catalog.require(drop.table);
  if (table.is_view != drop.view)
    throw DatabaseError(Fault::wrong_object,
                        fmt::format("'{}' is not a {}.", table.name.shown, drop.view ? "view" : "table"));
  before_change_();
  try {
    dialect().drop(table);
  } catch (const DatabaseError& error) {
    // Whatever holds the table, a job must not go on as if it had gone.
    throw DatabaseError(is_tolerated(error.fault()) ? Fault::database_failure : error.fault(), error.what());
  }
  remember(table.name, std::nullopt, table.is_temporary);
}

void Definitions::run(const ast::Rename& rename) {
  Table table = session_.catalog.require(rename.table);
  if (table.is_temporary)
    throw BindError(Mistake::unsupported, rename.table.span, "a volatile table cannot be renamed");
  const TableName name = session_.catalog.resolve(
      rename.to.database.text.empty() ? rename.table.database.text : rename.to.database.text, rename.to.name.text);
  require_free(name);
  before_change_();
  dialect().rename(table, name);
  remember(table.name, std::nullopt, false);
  table.sql = dialect().new_table_name(name);
  remember(name, std::move(table), false);
}

void Definitions::run(const ast::CreateDatabase& create) {
  const std::string schema = session_.site.schema_of(create.name.text);
  if (dialect().product() == Product::sqlite) return;  // one file holds every database
  if (dialect().product() != Product::standard && dialect().has_schema(schema)) {
    throw DatabaseError(Fault::database_exists, fmt::format("Database '{}' already exists.", create.name.text));
  }
  before_change_();
  dialect().create_schema(schema);
}

void Definitions::run(const ast::Comment& comment) {
  const bool on_column = comment.object == "COLUMN" || comment.path.size() == 3;
  const std::size_t parts = comment.path.size() - (on_column ? 1 : 0);
  if (!comment.text || parts == 0 || parts > 2 || comment.object == "DATABASE" || comment.object == "USER" ||
      comment.object == "MACRO")
    return;
  const Table table =
      session_.catalog.require({parts == 2 ? comment.path[0] : ast::Name{}, comment.path[parts - 1], comment.span});
  if (on_column && table.columns.empty()) return;
  const Column* column = on_column ? &table.columns[require_column(table, comment.path.back())] : nullptr;
  before_change_();
  dialect().comment(table, column, *comment.text);
}

void Definitions::run(const ast::CollectStatistics& collect) {
  const Table table = session_.catalog.require(collect.table);
  const bool is_rehearsing = session_.database().is_rehearsing();
  if (!is_rehearsing && !dialect().may_analyze(table))
    session_.warn(fmt::format("No statistics are collected on {}, as the user does not own it.", table.name.shown));
  if (!is_rehearsing || dialect().product() != Product::mariadb) dialect().analyze(table);
}

}  // namespace mload
