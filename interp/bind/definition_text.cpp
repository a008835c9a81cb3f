// The normal form of a CREATE TABLE, which is what is stored with a table. Its version is in runtime/db/dialect.cpp.
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "grammar/parse.hpp"
#include "interp/bind/table_rules.hpp"
#include "interp/bind/types.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/value/time_picture.hpp"

namespace mload {
namespace {

using ConstraintKind = ast::Constraint::Kind;

std::string name_list(const ast::Names& names) {
  std::vector<std::string> parts;
  for (const ast::Name& name : names) parts.push_back(quoted_name(name.text));
  return fmt::format("({})", fmt::join(parts, ", "));
}

std::string print_attributes(const Type& type) {
  std::string text = to_string(type);
  if (type.is_text()) {
    if (type.repertoire != Repertoire::any)
      text += type.repertoire == Repertoire::latin ? " CHARACTER SET LATIN" : " CHARACTER SET UNICODE";
    if (type.case_specific) text += " CASESPECIFIC";
    if (type.uppercase) text += " UPPERCASE";
  }
  return type.format.empty() ? text : text + " FORMAT " + Dialect::string_literal(type.format);
}

std::string print_column(const ast::ColumnDefinition& column) {
  std::string text = quoted_name(column.name.text) + " " + print_attributes(bind_attributes(column.attributes, {}, {}));
  if (column.not_null.value_or(false)) text += " NOT NULL";
  if (column.with_default) text += " WITH DEFAULT";
  if (const auto& identity = column.identity) {
    text += fmt::format(" GENERATED {} AS IDENTITY (START WITH {} INCREMENT BY {})",
                        identity->always ? "ALWAYS" : "BY DEFAULT", identity->start, identity->step);
  }
  return column.default_value.value ? text + " DEFAULT " + column.default_value.text : text;
}

std::string print_index(const ast::Index& index) {
  return fmt::format("{}{}INDEX {}{}", index.unique ? "UNIQUE " : "", index.primary ? "PRIMARY " : "",
                     index.name.text.empty() ? "" : quoted_name(index.name.text) + " ", name_list(index.columns));
}

void normalise_column(ast::ColumnDefinition& column, const Settings& settings) {
  ast::Attributes& attributes = column.attributes;
  if (!attributes.type)
    throw BindError(Mistake::syntax, column.name.span, fmt::format("column {} needs a data type", column.name.text));
  const Type type = bind_attributes(attributes, {}, settings);
  if (type.is_text() && attributes.character_set.empty() && type.length != unlimited_length) {
    const bool unicode = settings.repertoire == Repertoire::unicode || attributes.type->name.ends_with("GRAPHIC");
    attributes.character_set = unicode ? "UNICODE" : "LATIN";
  }
  if (type.kind == Kind::date && !attributes.format) attributes.format = TimePicture::default_picture(type, settings);
}

// With no PRIMARY INDEX it is the primary key, else the first UNIQUE constraint, else the first column.
void choose_primary_index(ast::CreateTable& table, std::size_t first_key) {
  if (table.no_primary_index || std::ranges::any_of(table.indexes, &ast::Index::primary)) return;
  if (first_key < table.indexes.size()) {
    table.indexes[first_key].primary = true;
  } else if (!table.columns.empty()) {
    table.indexes.push_back({.primary = true, .columns = {table.columns.front().name}});
  }
}

}  // namespace

std::string quoted_name(const std::string& name) {
  return fmt::format("\"{}\"", boost::replace_all_copy(name, "\"", "\"\""));
}

ast::CreateTable normalise(ast::CreateTable definition, const Settings& settings) {
  std::vector<ast::Constraint> constraints;
  for (ast::ColumnDefinition& column : definition.columns) {
    normalise_column(column, settings);
    for (ast::Constraint& constraint : std::exchange(column.constraints, {})) {
      constraint.columns = {column.name};
      if (constraint.kind == ConstraintKind::primary_key) column.not_null = true;
      constraints.push_back(std::move(constraint));
    }
  }
  std::ranges::move(std::exchange(definition.constraints, {}), std::back_inserter(constraints));
  std::ranges::stable_partition(constraints,
                                [](const ast::Constraint& c) { return c.kind == ConstraintKind::primary_key; });
  const std::size_t first_key = definition.indexes.size();
  for (ast::Constraint& constraint : constraints) {
    if (constraint.kind == ConstraintKind::primary_key || constraint.kind == ConstraintKind::unique) {
      definition.indexes.push_back(
          {.unique = true, .name = constraint.name, .columns = constraint.columns, .span = constraint.span});
    } else {
      definition.constraints.push_back(std::move(constraint));
    }
  }
  choose_primary_index(definition, first_key);
  std::ranges::stable_partition(definition.indexes, &ast::Index::primary);
  definition.multiset = definition.no_primary_index || definition.multiset.value_or(false);
  return definition;
}

// Foreign keys are left out: the database holds those.
std::string print_definition(const ast::CreateTable& definition) {
  std::vector<std::string> elements;
  for (const ast::ColumnDefinition& column : definition.columns) elements.push_back(print_column(column));
  for (const ast::Constraint& constraint : definition.constraints) {
    if (constraint.kind != ConstraintKind::check) continue;
    elements.push_back(fmt::format(
        "{}CHECK ({})", constraint.name.text.empty() ? "" : "CONSTRAINT " + quoted_name(constraint.name.text) + " ",
        constraint.check.text));
  }
  std::string text = fmt::format("CREATE {} TABLE t ({})", definition.multiset.value_or(false) ? "MULTISET" : "SET",
                                 fmt::join(elements, ", "));
  if (definition.no_primary_index) text += " NO PRIMARY INDEX";
  for (const ast::Index& index : definition.indexes) text += " " + print_index(index);
  for (const ast::Quoted& level : definition.partitioning) text += " PARTITION BY " + level.text;
  return text;
}

ast::CreateTable parse_definition(const std::string& rules) {
  return std::get<ast::CreateTable>(grammar::parse_sql(rules));
}

ast::ColumnDefinition definition_of(const std::string& name, const Type& type) {
  const bool is_untyped = type.kind == Kind::null || type.kind == Kind::boolean;
  const std::string text = fmt::format("CREATE TABLE t ({} {})", quoted_name(name),
                                       print_attributes(is_untyped ? Type::of(Kind::integer) : type));
  return parse_definition(text).columns.front();
}

}  // namespace mload
