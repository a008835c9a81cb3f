#include "runtime/db/sqlite/row_table.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/db/sqlite/sqlite_values.hpp"

namespace mload {
namespace {

struct VirtualTable : sqlite3_vtab {
  RowTable* source;
};

struct Cursor : sqlite3_vtab_cursor {
  RowTable* source;
  const Slot* slots;
  const Row* row;
  const Row* end;
};

Cursor& as_cursor(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor); }

// The module's name ends in its number of columns.
int connect(sqlite3* connection, void* source, int /*count*/, const char* const* arguments, sqlite3_vtab** table,
            char** /*error*/) {
  const std::string name = arguments[0];
  std::string columns = "c0";
  for (int i = 1; i < std::stoi(name.substr(name.rfind('_') + 1)); ++i) columns += fmt::format(", c{}", i);
  const int status = sqlite3_declare_vtab(connection, fmt::format("CREATE TABLE x ({})", columns).c_str());
  if (status == SQLITE_OK) *table = new VirtualTable{{}, static_cast<RowTable*>(source)};
  return status;
}

sqlite3_module make_module() {
  sqlite3_module module{};
  module.xConnect = connect;
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<VirtualTable*>(table);
    return SQLITE_OK;
  };
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
    *cursor = new Cursor{{}, static_cast<VirtualTable*>(table)->source};
    return SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete &as_cursor(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* base, int, const char*, int, sqlite3_value**) {
    Cursor& cursor = as_cursor(base);
    cursor.slots = cursor.source->slots->data();
    cursor.row = cursor.source->rows.data();
    cursor.end = cursor.row + cursor.source->rows.size();
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    ++as_cursor(cursor).row;
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) { return as_cursor(cursor).row == as_cursor(cursor).end ? 1 : 0; };
  module.xColumn = [](sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
    const Cursor& cursor = as_cursor(base);
    const Slot& slot = cursor.slots[column];
    const Value& value = (*cursor.row)[slot.index];
    auto& [numbered, highest] = cursor.source->numbering;
    const bool is_highest = column == numbered && value.integer() > highest;
    if (is_highest && std::exchange(highest, value.integer()) + 1 == value.integer()) return SQLITE_OK;
    return_value(context, value, slot.column->type, cursor.source->scratch);
    return SQLITE_OK;
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
    *rowid = as_cursor(cursor).end - as_cursor(cursor).row;
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

std::string RowTable::show(sqlite3* connection, const Slots& shown_slots, Rows shown_rows) {
  static const sqlite3_module module = make_module();
  slots = &shown_slots;
  rows = shown_rows;
  numbering = {};
  std::string name = fmt::format("mload_rows_{}", shown_slots.size());
  if (widths_.insert(shown_slots.size()).second) sqlite3_create_module(connection, name.c_str(), &module, this);
  return name;
}

void RowTable::show_by_rowid(sqlite3* connection) {
  if (!by_rowid_)
    sqlite3_create_function(connection, "mload_value", 2, SQLITE_UTF8 | SQLITE_DIRECTONLY, this, give_value, nullptr,
                            nullptr);
  auto& by_rowid = by_rowid_.emplace(rows.size());
  for (const Row row : rows) by_rowid.emplace(row[slots->back().index].integer(), row);
}

void RowTable::give_value(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  auto& self = *static_cast<RowTable*>(sqlite3_user_data(context));
  const auto number = static_cast<std::size_t>(sqlite3_value_int(arguments[1]));
  const auto found = self.by_rowid_.value().find(sqlite3_value_int64(arguments[0]));
  if (found != self.by_rowid_.value().end()) {
    const Slot& slot = (*self.slots)[number];
    return_value(context, found->second[slot.index], slot.column->type, self.scratch);
  } else if (number + 1 < self.slots->size()) {
    sqlite3_result_error(context, "no value was given for this row", -1);
  }
}

}  // namespace mload
