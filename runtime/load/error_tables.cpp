#include "runtime/load/error_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/db/dialect.hpp"
#include "runtime/load/writer.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr int error_field_length = 128;

// Wider than Teradata's BYTEINT and INTEGER, because neither statements nor records are limited here.
void add_sequence_columns(Table& table) {
  for (const char* name : {"ImportSeq", "DMLSeq", "SMTSeq", "ApplySeq"})
    table.columns.push_back({.name = name, .type = Type::of(Kind::smallint)});
  table.columns.push_back({.name = "SourceSeq", .type = Type::of(Kind::bigint)});
}

}  // namespace

void add_sequence_numbers(std::vector<Value>& row, const Origin& origin, std::uint64_t record) {
  for (const int number : {origin.import, origin.label, origin.statement, origin.apply})
    row.push_back(Value::exact(number));
  row.push_back(Value::exact(record));
}

Value error_field(const Table& table, std::size_t column) {
  return Value::text(column == no_column ? "" : first_characters(table.columns[column].shown(), error_field_length));
}

Table describe_as(Database& database, const Table& definition) {
  Table table = database.dialect().require(definition.name);
  if (!has_columns_of(table, definition))
    throw JobError(fmt::format("error table {} changed while the task ran", definition.name.shown));
  for (std::size_t i = 0; i < table.columns.size(); ++i) table.columns[i].type = definition.columns[i].type;
  return table;
}

Table acquisition_error_table(const TableName& name) {
  Table table{.name = name};
  add_sequence_columns(table);
  table.columns.push_back({.name = "ErrorCode", .type = Type::of(Kind::integer)});
  table.columns.push_back({.name = "ErrorField", .type = Type::varchar(error_field_length)});
  table.columns.push_back({.name = "HostData", .type = Type::text(Kind::varbyte, unlimited_length)});
  return table;
}

Table application_error_table(const Table& target, const TableName& name) {
  Table table{.name = name};
  add_sequence_columns(table);
  table.columns.push_back({.name = "Uniqueness", .type = Type::of(Kind::integer)});
  table.columns.push_back({.name = "DBCErrorCode", .type = Type::of(Kind::integer)});
  table.columns.push_back({.name = "DBCErrorField", .type = Type::varchar(error_field_length)});
  if (target.is_or_has_view()) return table;
  std::vector<Column> copies;
  for (const Column& column : target.columns) {
    if (table.find(column.name)) {
      throw DatabaseError(Fault::reserved_column, fmt::format("column {} of {} has a name that its UV table needs",
                                                              column.shown(), target.name.shown));
    }
    // Text holds even a value that the database refused for its type.
    copies.push_back(
        {.name = column.shown(), .type = column.type.kind == Kind::opaque ? Type::varchar() : column.type});
  }
  table.columns.insert(table.columns.begin(), copies.begin(), copies.end());
  return table;
}

bool has_columns_of(const Table& existing, const Table& definition) {
  return std::ranges::equal(existing.columns, definition.columns, [](const Column& found, const Column& wanted) {
    const bool holds_it = found.type.is_text() || found.type.is_numeric() == wanted.type.is_numeric();
    return same_name(found.name, wanted.name) && holds_it;
  });
}

void write_acquisition_errors(Database& database, const LoadPlan& plan, Spool& rows, const Outcome& outcome,
                              const Resources& resources) {
  for (std::size_t target = 0; target < plan.targets.size(); ++target) {
    std::uint64_t unwritten = outcome.targets[target].acquisition_errors;
    if (unwritten == 0) continue;
    const Table table = describe_as(database, acquisition_error_table(plan.targets[target].acquisition_errors));
    SpoolReader reader = rows.read();
    Batch batch(0);
    Arena arena;
    std::vector<Value> row;
    for (bool more = true; more && unwritten > 0; arena.reset()) {
      more = batch.fill(reader, plan, resources.batch_rows, resources.batch_memory());
      std::vector<Row> written;
      for (const Change& error : batch.changes()) {
        if (error.statement->target != target || unwritten == 0) continue;
        --unwritten;
        row.clear();
        add_sequence_numbers(row, error.statement->origin, error.record);
        row.push_back(Value::exact(describe(error.parameters[1].fault()).acquisition_code));
        row.push_back(error_field(plan.targets[target].table, static_cast<std::size_t>(error.parameters[0].integer())));
        row.push_back(error.parameters[2]);
        written.push_back(arena.copy(row));
      }
      Writer(database, table).insert(written);
    }
  }
}

}  // namespace mload
