// Preloaded into mload, this spoils its FAULT_CALL-th call to a database library, and then creates the file "injected".
// FAULT_KIND says how: "fail" reports an error instead of making the call; "lose" makes it, but reports an error for it
// and every later one, as when a connection is lost; and "kill" dies as soon as it is made.

#include <dlfcn.h>
#include <libpq-fe.h>
#include <sql.h>
#include <sqlite3.h>
#include <sqlucode.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>

namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  return value == nullptr ? "0" : value;
}

int calls = 0;
bool is_lost = false;

// The libraries' calls to themselves and to each other do not count.
bool is_own(const void* caller) {
  Dl_info library{};
  ::dladdr(caller, &library);
  return std::string_view(library.dli_fname).find(".so") == std::string_view::npos;
}

template <typename Result, typename... Arguments>
[[gnu::always_inline]] inline Result intercept(const char* name, Result failure, Arguments... arguments) {
  // Where an ODBC driver has loaded libpq, it is not among the program's own libraries.
  void* const library = std::string_view(name).starts_with("PQ") ? ::dlopen("libpq.so.5", RTLD_LAZY) : RTLD_NEXT;
  const auto real = reinterpret_cast<Result (*)(Arguments...)>(::dlsym(library, name));
  if (!is_own(__builtin_return_address(0))) return real(arguments...);
  const bool spoiled = ++calls == std::stoi(setting("FAULT_CALL"));
  if (spoiled) std::ofstream("injected") << name;
  if (is_lost || (spoiled && setting("FAULT_KIND") == "fail")) return failure;
  const Result result = real(arguments...);
  if (spoiled && setting("FAULT_KIND") == "kill") std::raise(SIGKILL);
  is_lost |= spoiled;
  return spoiled ? failure : result;
}

}  // namespace

int sqlite3_step(sqlite3_stmt* statement) { return intercept(__func__, SQLITE_IOERR, statement); }

int PQsendQuery(PGconn* connection, const char* sql) { return intercept(__func__, 0, connection, sql); }

int PQsendQueryParams(PGconn* connection, const char* sql, int count, const Oid* types, const char* const* values,
                      const int* lengths, const int* formats, int result_format) {
  return intercept(__func__, 0, connection, sql, count, types, values, lengths, formats, result_format);
}

int PQsendQueryPrepared(PGconn* connection, const char* name, int count, const char* const* values, const int* lengths,
                        const int* formats, int result_format) {
  return intercept(__func__, 0, connection, name, count, values, lengths, formats, result_format);
}

SQLRETURN SQLExecute(SQLHSTMT statement) { return intercept<SQLRETURN>(__func__, SQL_ERROR, statement); }

SQLRETURN SQLExecDirect(SQLHSTMT statement, SQLCHAR* sql, SQLINTEGER length) {
  return intercept<SQLRETURN>(__func__, SQL_ERROR, statement, sql, length);
}

SQLRETURN SQLExecDirectW(SQLHSTMT statement, SQLWCHAR* sql, SQLINTEGER length) {
  return intercept<SQLRETURN>(__func__, SQL_ERROR, statement, sql, length);
}

SQLRETURN SQLEndTran(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT completion) {
  return intercept<SQLRETURN>(__func__, SQL_ERROR, type, handle, completion);
}
