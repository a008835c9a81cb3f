#include "interp/cli/error_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "interp/script/history.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/db/row_sql.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

std::string key_of(const TableName& name) { return to_upper(name.schema + "." + name.name); }

std::vector<TableName> error_tables_of(const Json& detail) {
  return {detail["target"]["et_table"], detail["target"]["uv_table"]};
}

// The history's details, the oldest first. A load that wrote nothing counts as older than all that did.
std::vector<Json> past_loads(Database& database) {
  std::vector<Json> details;
  std::ptrdiff_t unwritten = 0;
  Arena arena;
  for (const Row row : History::read_all(database, arena)) {
    const std::string_view outcome = row[History::outcome].text();
    const bool wrote = (outcome != "failed" && outcome != "paused") || row[History::et_rows].integer() > 0;
    details.insert(wrote ? details.end() : details.begin() + unwritten++, Json::parse(row[History::detail].text()));
  }
  return details;
}

// The history knows the names that the last load gave the error tables.
std::vector<TableName> error_tables_for(Session& session, const ast::TableName& asked, const std::vector<Json>& loads) {
  const TableName name = session.catalog.resolve(asked);
  const bool exists = session.catalog.find(name).has_value();
  const auto is_asked = [&](const TableName& other) {
    return same_name(other.shown, name.shown) || key_of(other) == key_of(name) ||
           (asked.database.text.empty() && !exists && same_name(other.name, name.name));
  };
  for (auto load = loads.rbegin(); load != loads.rend(); ++load) {
    std::vector<TableName> tables = error_tables_of(*load);
    if (!is_asked((*load)["target"]["table"])) std::erase_if(tables, std::not_fn(is_asked));
    if (!tables.empty()) return tables;
  }
  if (!exists) throw JobError(fmt::format("there is no table {}", name.shown));
  return {name, session.catalog.resolve(asked.database.text, "ET_" + name.name),
          session.catalog.resolve(asked.database.text, "UV_" + name.name)};
}

}  // namespace

std::vector<Rejects> find_rejects(Session& session, const std::optional<ast::TableName>& asked) {
  const std::vector<Json> loads = past_loads(session.database());
  // Several jobs may use one name, and the rows are those of the last.
  std::map<std::string, std::pair<TableName, const Json*>> last_users;
  for (const Json& load : loads) {
    for (const TableName& name : error_tables_of(load)) last_users[key_of(name)] = {name, &load};
  }
  std::vector<TableName> names = asked ? error_tables_for(session, *asked, loads) : std::vector<TableName>{};
  for (const Json& load : asked ? std::span<const Json>{} : loads) {
    std::ranges::copy_if(error_tables_of(load), std::back_inserter(names),
                         [&](const TableName& name) { return last_users[key_of(name)].second == &load; });
  }
  std::vector<Rejects> found;
  const Json* previous = nullptr;
  for (const TableName& name : names) {
    std::optional<Table> table = session.database().dialect().describe(name);
    const bool is_error_table = table && table->find("ImportSeq") && table->find("SourceSeq");
    const Json* const load = last_users[key_of(name)].second;
    // What was asked for has its inputs known even when it has no error tables, so that none is overwritten.
    if (!is_error_table && !(asked && found.empty())) continue;
    if (std::exchange(previous, load) != load || found.empty())
      found.push_back({.load = load == nullptr ? PastLoad{} : PastLoad::of(*load)});
    if (is_error_table) found.back().tables.push_back(std::move(*table));
  }
  if (found.size() > 1 && found.front().tables.empty()) found.erase(found.begin());
  return found;
}

void read_error_rows(Database& database, const Table& table, const std::function<void(const StoredError&)>& take) {
  const std::size_t first = table.find("ImportSeq").value();
  const bool is_early = table.find("HostData").has_value();
  std::vector<const Column*> columns;
  for (const Column& column : table.columns) columns.push_back(&column);
  const Dialect& dialect = database.dialect();
  std::vector<std::string> order;
  for (const std::size_t offset : {0U, 4U, 3U, 2U, 5U})
    order.push_back("t." + dialect.quote(table.columns.at(first + offset).name));
  const std::string query = fmt::format("SELECT {} FROM {} t ORDER BY {}", select_list(dialect, columns, "t."),
                                        table.sql, fmt::join(order, ", "));
  database.query(query, types_of(columns), [&](std::span<const Value> row) {
    const auto number = [&](std::size_t i) { return static_cast<int>(row[first + i].integer()); };
    const auto text = [&](std::size_t i) { return row[first + i].is_present() ? row[first + i].text() : ""; };
    const std::size_t code = is_early ? 5 : 6;  // a UV table has Uniqueness before it
    take({{is_early,
           {number(0), number(1), number(2), number(3)},
           static_cast<std::uint64_t>(row[first + 4].integer()),
           number(code),
           text(code + 1)},
          is_early ? text(7) : "",
          row.first(first)});
    return true;
  });
}

}  // namespace mload
