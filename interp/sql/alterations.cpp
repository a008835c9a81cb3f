// The statements of Definitions that change an existing table's definition.
#include <fmt/format.h>

#include <algorithm>

#include "grammar/lexis.hpp"
#include "interp/bind/table_rules.hpp"
#include "interp/bind/types.hpp"
#include "interp/sql/definitions.hpp"
#include "interp/sql/scope.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Action = ast::AlterTable::Action;
using Node = ast::Expr::Kind;

auto named(const std::string& name) {
  return [name](const auto& item) { return same_name(item.name.text, name); };
}

bool same_names(const ast::Names& left, const ast::Names& right) {
  return std::ranges::equal(left, right,
                            [](const ast::Name& a, const ast::Name& b) { return same_name(a.text, b.text); });
}

// The rules keep these as text, so a column that they name cannot be dropped or renamed.
void require_unconstrained(const ast::CreateTable& definition, const ast::Name& column) {
  const auto check = [&column](const ast::Expr& node) {
    if (node.kind != Node::name || !same_name(node.path.back().text, column.text)) return;
    throw BindError(Mistake::unsupported, column.span,
                    fmt::format("a CHECK or the partitioning uses column {}", column.text));
  };
  for (const ast::Constraint& constraint : definition.constraints) ast::for_each_node(constraint.check.value, check);
  for (const ast::Quoted& level : definition.partitioning) ast::for_each_node(level.value, check);
}

ast::CreateTable stored_definition(const Table& table) {
  return table.rules.empty() ? ast::CreateTable{} : parse_definition(table.rules);
}

// Partitions are only a constraint here, so the order of their ranges does not matter.
ast::CreateTable with_ranges(ast::CreateTable definition, const Action& action) {
  if (definition.partitioning.empty() || definition.partitioning.front().value.text != "RANGE_N")
    throw BindError(Mistake::unsupported, action.span, "only a table that is partitioned by RANGE_N can gain a range");
  ast::Quoted& level = definition.partitioning.front();
  const std::size_t between =
      grammar::skip_space(level.text, level.value.arguments.front().span.end - level.value.span.begin);
  level.text.insert(grammar::skip_word(level.text, between), " " + action.ranges.text + ",");
  return definition;
}

// Teradata only lets a type grow.
bool is_widening(const Type& from, const Type& to) {
  if (from.is_integer()) return to.is_integer() && to.kind >= from.kind;
  return from.kind == to.kind && to.length >= from.length && to.precision >= from.precision && to.scale == from.scale &&
         (from.kind != Kind::byte || to.length == from.length) && from.zoned == to.zoned &&
         from.first_unit == to.first_unit && from.last_unit == to.last_unit;
}

}  // namespace

void Definitions::require_rules(const Table& table, Span span) {
  if (!table.rules.empty()) return;
  throw BindError(Mistake::unsupported, span, fmt::format("{} has no Teradata rules to change", table.name.shown),
                  "give it its rules with `mload adopt` first");
}

void Definitions::redefine(const Table& table, const ast::CreateTable& definition) {
  const std::string rules = print_definition(definition);
  std::optional<Table> described = dialect().describe(table.name);
  if (!described) described = define_table(definition, table.name, session_.settings);
  described->sql = table.sql;
  described->rules = rules;
  apply_rules(*described, dialect(), session_.settings);
  before_change_();
  dialect().match_indexes_to_rules(*described);
  dialect().store_rules(*described);
  if (table.is_temporary) session_.catalog.forget(table.name);
  described->keeps_rows = table.keeps_rows;
  described->is_temporary = table.is_temporary;
  remember(table.name, table.is_temporary ? described_if_possible(std::move(*described)) : std::move(*described),
           table.is_temporary);
}

void Definitions::run(const ast::AlterTable& statement) {
  session_.catalog.require(statement.table);
  for (const Action& action : statement.actions) alter(action, statement.table);
}

void Definitions::alter(const Action& action, const ast::TableName& name) {
  const Table table = session_.catalog.require(name);
  if (action.kind == Action::Kind::add_constraint) return add_constraint(action.constraint, name, table);
  if (action.kind == Action::Kind::add_column) {
    add_column(action.column, table);
    for (ast::Constraint constraint : action.column.constraints) {
      constraint.columns = {action.column.name};
      add_constraint(constraint, name, session_.catalog.require(name));
    }
    return;
  }
  ast::CreateTable definition = stored_definition(table);
  if (action.kind == Action::Kind::add_range) return redefine(table, with_ranges(std::move(definition), action));
  if (action.kind == Action::Kind::drop_constraint) {
    require_rules(table, action.span);
    if (std::erase_if(definition.constraints, named(action.name.text)) +
            std::erase_if(definition.indexes, named(action.name.text)) ==
        0) {
      if (!table.foreign_keys.empty())
        throw BindError(Mistake::unsupported, action.span, "a foreign key cannot be dropped");
      throw DatabaseError(Fault::no_such_index, fmt::format("Constraint '{}' does not exist.", action.name.text));
    }
    return redefine(table, definition);
  }
  const std::size_t index = require_column(table, action.name);
  require_unconstrained(definition, action.name);
  if (action.kind == Action::Kind::drop_column) {
    if (std::ranges::any_of(table.indexes, [index](const Columns& columns) { return includes(columns, index); })) {
      throw BindError(Mistake::unsupported, action.name.span, fmt::format("an index uses column {}", action.name.text),
                      "drop the index first");
    }
    std::erase_if(definition.columns, named(action.name.text));
    before_change_();
    dialect().drop_column(table, table.columns[index]);
  } else {
    if (table.find(action.new_name.text))
      throw DatabaseError(Fault::column_exists, fmt::format("Column '{}' already exists.", action.new_name.text));
    const auto rename = [&action](ast::Name& old) {
      old = same_name(old.text, action.name.text) ? action.new_name : old;
    };
    for (ast::ColumnDefinition& column : definition.columns) rename(column.name);
    for (ast::Index& each : definition.indexes) std::ranges::for_each(each.columns, rename);
    before_change_();
    dialect().rename_column(table, table.columns[index], action.new_name.text);
  }
  if (!table.rules.empty()) redefine(table, definition);
}

// ADD of a column that exists changes its attributes.
void Definitions::add_column(const ast::ColumnDefinition& column, const Table& table) {
  const std::optional<std::size_t> existing = table.find(column.name.text);
  if (existing) require_rules(table, column.span);
  ast::CreateTable definition = stored_definition(table);
  auto stated = std::ranges::find_if(definition.columns, named(column.name.text));
  if (stated == definition.columns.end()) stated = definition.columns.insert(stated, column);
  if (column.attributes.type) stated->attributes.type = column.attributes.type;
  if (column.attributes.format) stated->attributes.format = column.attributes.format;
  if (column.default_value.value) stated->default_value = column.default_value;
  stated->constraints.clear();
  const bool changes_rule = existing && (column.attributes.case_specific ||
                                         (column.attributes.uppercase && !table.columns[*existing].type.uppercase) ||
                                         (column.not_null && *column.not_null == table.columns[*existing].nullable));
  if (column.identity || changes_rule)
    throw BindError(Mistake::unsupported, column.span,
                    "ALTER TABLE cannot add an identity, or change NOT NULL, CASESPECIFIC or UPPERCASE");
  definition = normalise(std::move(definition), session_.settings);
  const Table defined = define_table(definition, table.name, session_.settings);
  Column changed = defined.columns[require_column(defined, column.name)];
  if (existing && !is_widening(table.columns[*existing].type, changed.type))
    throw BindError(Mistake::unsupported, column.span, "a column's type can only be widened");
  before_change_();
  if (!existing) {
    changed.name = dialect().new_name(changed.name);
    changed.defaults_to_now = false;  // the rows that exist get this moment
    dialect().add_column(table, changed);
  } else if (column.attributes.type) {
    std::tie(changed.name, changed.key_column) =
        std::tie(table.columns[*existing].name, table.columns[*existing].key_column);
    dialect().change_type(table, changed);
  }
  if (!table.rules.empty()) redefine(table, definition);
}

void Definitions::add_constraint(const ast::Constraint& constraint, const ast::TableName& name, const Table& table) {
  using Kind = ast::Constraint::Kind;
  if (constraint.kind == Kind::foreign_key && !constraint.enforced) return;
  if (constraint.kind == Kind::foreign_key)
    throw BindError(Mistake::unsupported, constraint.span, "a foreign key cannot be added to an existing table");
  if (constraint.kind != Kind::check)
    return run(ast::CreateIndex{{{.unique = true, .name = constraint.name, .columns = constraint.columns}}, name});
  require_rules(table, constraint.span);
  const ast::Select violations{
      .items = {{{.kind = Node::null}}},
      .from = {{.table = name}},
      .where = {
          .kind = Node::operation, .text = "NOT", .arguments = {constraint.check.value}, .span = constraint.span}};
  Translation translation(session_.database(), session_.catalog, session_.settings);
  const Relation relation = make_relation(translate_query({.terms = {{.select = violations}}}, translation),
                                          Pushdown::least, *translation.printer, true);
  if (!session_.database().is_rehearsing()) {
    relation.rows(session_.database())([&table](std::span<const Value>) {
      throw DatabaseError(Fault::check, fmt::format("{}: a row violates the new CHECK.", table.name.shown));
    });
  }
  ast::CreateTable definition = parse_definition(table.rules);
  definition.constraints.push_back(constraint);
  redefine(table, definition);
}

void Definitions::run(const ast::CreateIndex& create) {
  for (const ast::Index& index : create.indexes) {
    Table table = session_.catalog.require(create.table);
    Columns columns;
    for (const ast::Name& name : index.columns) columns.push_back(require_column(table, name));
    ast::CreateTable definition = stored_definition(table);
    const bool name_taken = !index.name.text.empty() && std::ranges::any_of(definition.indexes, named(index.name.text));
    const bool exists = index.unique && columns == table.primary_index
                            ? std::ranges::count(table.unique_keys, columns, &UniqueKey::columns) > 0
                            : std::ranges::count(table.indexes, columns) > 0;
    if (name_taken || exists)
      throw DatabaseError(Fault::index_exists, fmt::format("{} has this index already.", table.name.shown));
    if (table.rules.empty()) {
      before_change_();
      dialect().create_index(table, columns, index.unique,
                             index.name.text.empty() ? Dialect::new_index_name() : dialect().new_name(index.name.text));
    } else {
      definition.indexes.push_back(index);
      redefine(table, definition);
    }
  }
}

void Definitions::run(const ast::DropIndex& drop) {
  const Table table = session_.catalog.require(drop.table);
  const ast::Index& wanted = drop.index;
  ast::CreateTable definition = stored_definition(table);
  const auto is_wanted = [&wanted](const ast::Index& index) {
    return !index.primary && (wanted.columns.empty() ? same_name(index.name.text, wanted.name.text)
                                                     : same_names(index.columns, wanted.columns));
  };
  if (std::erase_if(definition.indexes, is_wanted) > 0) return redefine(table, definition);
  Columns columns;
  for (const ast::Name& name : wanted.columns) columns.push_back(require_column(table, name));
  for (const auto& [name, indexed] : table.index_names) {
    if (columns.empty() ? !same_name(name, wanted.name.text) : indexed != columns || columns == table.primary_index)
      continue;
    before_change_();
    return dialect().drop_index(table, name);
  }
  throw DatabaseError(Fault::no_such_index, fmt::format("{} has no such index.", table.name.shown));
}

}  // namespace mload
