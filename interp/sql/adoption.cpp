// The part of Definitions that gives existing tables the rules of their original DDL.
#include <fmt/format.h>

#include "interp/bind/table_rules.hpp"
#include "interp/sql/definitions.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

std::vector<std::string> disagreements(const Table& native, const Table& stated, const Table& adopted) {
  std::vector<std::string> notes;
  for (const Column& column : stated.columns) {
    const std::optional<std::size_t> index = native.find(column.name);
    if (!index) {
      notes.push_back(fmt::format("column {} is in the DDL, but not in the table", column.name));
      continue;
    }
    const Column& found = native.columns[*index];
    if (to_string(adopted.columns[*index].type) != to_string(column.type)) {
      notes.push_back(fmt::format("column {} is {} in the DDL, but {} in the table, which is what counts", column.name,
                                  to_string(column.type), found.declared));
    }
    const bool is_sized =
        found.type.kind == Kind::decimal || (found.type.is_text() && found.type.length != unlimited_length);
    if (is_sized && to_string(adopted.columns[*index].type) == to_string(column.type) &&
        to_string(found.type) != to_string(column.type))
      notes.push_back(fmt::format("column {} is {} in the table, but {} in the DDL, which is what counts", column.name,
                                  found.declared, to_string(column.type)));
    if (found.nullable != column.nullable)
      notes.push_back(
          fmt::format("column {} is NOT NULL only in the {}", column.name, found.nullable ? "DDL" : "table"));
    if (*index != stated.find(column.name) && native.columns.size() == stated.columns.size()) {
      notes.push_back(fmt::format("column {} is in another position, which matters to an INSERT without column names",
                                  column.name));
    }
  }
  for (const Column& column : native.columns) {
    if (!stated.find(column.name))
      notes.push_back(fmt::format("column {} is in the table, but not in the DDL", column.name));
  }
  for (const UniqueKey& key : adopted.unique_keys) {
    if (!key.teradata)
      notes.push_back(fmt::format("the table has a unique key on {} that the DDL does not",
                                  adopted.columns[key.columns.front()].name));
  }
  return notes;
}

void note_foreign_keys(const Table& adopted, const ast::CreateTable& definition, std::vector<std::string>& notes) {
  for (const ForeignKey& key : adopted.foreign_keys) {
    if (key.columns.empty()) continue;
    const std::string& name = adopted.columns[key.columns.front()].name;
    const auto is_enforced = [&](const ast::Constraint& constraint) {
      return constraint.kind == ast::Constraint::Kind::foreign_key && constraint.enforced &&
             std::ranges::any_of(constraint.columns,
                                 [&name](const ast::Name& column) { return same_name(column.text, name); });
    };
    if (std::ranges::none_of(definition.constraints, is_enforced))
      notes.push_back(
          fmt::format("the table enforces a foreign key on {} that the DDL does not, so orphans go to UV", name));
    if (std::ranges::any_of(key.columns,
                            [&](std::size_t i) { return adopted.columns[i].equality == Equality::folded; }))
      notes.push_back(
          fmt::format("the foreign key on {} compares text by the database's rules, which may heed case", name));
  }
}

}  // namespace

void Definitions::adopt(const ast::CreateIndex& original) {
  const Table table = session_.catalog.require(original.table);
  require_rules(table, original.table.span);
  ast::CreateTable definition = parse_definition(table.rules);
  definition.indexes.insert(definition.indexes.end(), original.indexes.begin(), original.indexes.end());
  redefine(table, definition);
}

std::vector<std::string> Definitions::adopt(const ast::CreateTable& original) {
  const TableName name = session_.catalog.resolve(original.table);
  const Table native = dialect().require(name);
  if (native.is_view || dialect().product() == Product::standard)
    throw JobError(fmt::format("{} has nowhere to keep its rules", name.shown));
  ast::CreateTable definition = normalise(with_copied_columns(original), session_.settings);
  const Table stated = define_table(definition, name, session_.settings);
  for (const ast::Index& index : definition.indexes) {
    for (const ast::Name& column : index.columns) require_column(native, column);
  }
  // The table's own way of generating numbers stays.
  for (ast::ColumnDefinition& column : definition.columns) {
    const std::optional<std::size_t> found = native.find(column.name.text);
    if (!found || (native.columns[*found].generated == Generated::no && !native.columns[*found].has_database_default))
      column.identity.reset();
  }
  try {
    redefine(native, definition);
  } catch (const DatabaseError& error) {
    if (error.fault() == Fault::no_privilege)
      throw DatabaseError(error.fault(), error.what(), "adopting alters the table, so its owner has to do it");
    if (error.fault() != Fault::unique_key) throw;
    throw DatabaseError(error.fault(), fmt::format("{} has rows that repeat a unique key of the DDL", name.shown),
                        "Teradata takes text that differs only in case or in trailing blanks for the same");
  }
  const Table adopted = session_.catalog.require(original.table);
  std::vector<std::string> notes = disagreements(native, stated, adopted);
  note_foreign_keys(adopted, definition, notes);
  return notes;
}

}  // namespace mload
