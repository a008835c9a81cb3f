// The benchmark's ODBC peer: inserts the claims CSV on standard input with plain parameter arrays, in one transaction.
//
//   odbc_arrays CONNECTION_STRING

#include <sql.h>
#include <sqlext.h>

#include <array>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include "runtime/db/odbc/handles.hpp"

namespace {

using namespace mload::odbc;

constexpr std::size_t array_rows = 1000;
constexpr std::array<SQLSMALLINT, 8> types{SQL_INTEGER, SQL_CHAR,     SQL_TYPE_DATE, SQL_DECIMAL,
                                           SQL_CHAR,    SQL_SMALLINT, SQL_VARCHAR,   SQL_VARCHAR};
using Cell = std::array<char, 48>;
using Columns = std::array<std::array<Cell, array_rows>, types.size()>;

std::size_t read_rows(Columns& columns) {
  std::size_t rows = 0;
  for (; rows < array_rows && std::cin.peek() != EOF; ++rows) {
    for (auto& column : columns)
      std::cin.getline(column[rows].data(), sizeof(Cell), &column == &columns.back() ? '\n' : ',');
  }
  return rows;
}

void load(const Connection& connection) {
  connection.check(SQLSetConnectAttr(connection.get(), SQL_ATTR_AUTOCOMMIT, as_pointer(SQL_AUTOCOMMIT_OFF), 0));
  const Handle insert(SQL_HANDLE_STMT, connection.get());
  std::u16string sql = u"INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
  insert.check(SQLPrepareW(insert.get(), wide(sql), SQL_NTS));
  static Columns columns;
  for (std::size_t i = 0; i < types.size(); ++i) {
    insert.check(SQLBindParameter(insert.get(), static_cast<SQLUSMALLINT>(i + 1), SQL_PARAM_INPUT, SQL_C_CHAR, types[i],
                                  40, 2, columns[i].data(), sizeof(Cell), nullptr));
  }
  while (const std::size_t rows = read_rows(columns)) {
    insert.check(SQLSetStmtAttr(insert.get(), SQL_ATTR_PARAMSET_SIZE, as_pointer(rows), 0));
    insert.check(SQLExecute(insert.get()));
  }
  connection.check(SQLEndTran(SQL_HANDLE_DBC, connection.get(), SQL_COMMIT));
}

}  // namespace

int main(int count, char** arguments) try {
  std::ios::sync_with_stdio(false);
  const Environment environment;
  load(Connection(environment, std::vector<std::string>(arguments, arguments + count).at(1)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "odbc_arrays: %s\n", error.what());
  return 1;
}
