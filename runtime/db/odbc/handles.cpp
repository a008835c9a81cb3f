#include "runtime/db/odbc/handles.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <array>
#include <clocale>
#include <regex>
#include <tuple>

#include "runtime/value/text.hpp"

namespace mload::odbc {
namespace {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));

constexpr std::uintptr_t logon_seconds = 10;

// What a driver has written to a buffer.
std::string read_back(std::u16string_view buffer) { return narrow(buffer.substr(0, buffer.find(u'\0'))); }

}  // namespace

bool has_attribute(const std::string& connection_string, const std::string& pattern) {
  return std::regex_search(connection_string, std::regex("(^|;)\\s*(" + pattern + ")", std::regex::icase));
}

SQLPOINTER as_pointer(std::uintptr_t number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr): how ODBC passes integers
}

std::u16string widen(std::string_view utf8) {
  return boost::locale::conv::utf_to_utf<char16_t>(utf8.data(), utf8.data() + utf8.size());
}

std::string narrow(std::u16string_view utf16) {
  return boost::locale::conv::utf_to_utf<char>(utf16.data(), utf16.data() + utf16.size());
}

Handle::Handle(SQLSMALLINT type, SQLHANDLE parent) : type_(type) {
  if (!SQL_SUCCEEDED(SQLAllocHandle(type, parent, &handle_))) {
    throw DatabaseError(Fault::database_failure, "the ODBC connection is lost, or out of handles");
  }
}

Handle::~Handle() { SQLFreeHandle(type_, handle_); }

SQLRETURN Handle::check(SQLRETURN status, const Dialect* dialect) const {
  // MariaDB gives some errors, such as a bad ENUM value, the SQLSTATE of a warning, and its driver takes them for one.
  const bool is_suspect =
      status == SQL_SUCCESS_WITH_INFO && dialect != nullptr && dialect->product() == Product::mariadb;
  if ((SQL_SUCCEEDED(status) && !is_suspect) || status == SQL_NO_DATA) return status;
  std::u16string state(SQL_SQLSTATE_SIZE + 1, u'\0');
  std::u16string text(2048, u'\0');
  SQLINTEGER native_code = 0;
  SQLSMALLINT length = 0;
  SQLGetDiagRecW(type_, handle_, 1, wide(state), &native_code, wide(text), static_cast<SQLSMALLINT>(text.size()),
                 &length);
  if (is_suspect && native_code <= 0) return status;
  const std::string sql_state = read_back(state);
  std::string message = read_back(text);
  // PostgreSQL's later lines quote the row.
  if (dialect != nullptr) message.resize(std::min(message.find('\n'), message.size()));
  if (message.empty()) message = "the ODBC driver failed and gave no reason";
  if (dialect != nullptr) throw DatabaseError(dialect->classify(sql_state, native_code, message), message);
  const bool lacks_driver = sql_state == "IM002" || sql_state == "01000";
  throw DatabaseError(
      sql_state.starts_with("28") ? Fault::bad_logon : Fault::database_failure,
      std::string(strip(message, "\n", false, true)),
      lacks_driver ? "`odbcinst -q -d` lists the installed drivers, and `odbcinst -q -s` the data sources" : "");
}

// The driver manager and drivers without wide calls take the encoding of narrow text from the locale.
Environment::Environment() : Handle(SQL_HANDLE_ENV, SQL_NULL_HANDLE) {
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
  check(SQLSetEnvAttr(get(), SQL_ATTR_ODBC_VERSION, as_pointer(SQL_OV_ODBC3), 0));
}

Connection::Connection(const Environment& environment, const std::string& connection_string)
    : Handle(SQL_HANDLE_DBC, environment.get()) {
  SQLSetConnectAttrW(get(), SQL_ATTR_LOGIN_TIMEOUT, as_pointer(logon_seconds), 0);
  // Whatever the locale, the driver manager would cut each character of a file's name to a byte for SQLite's driver.
  if (std::string bytes = connection_string; has_attribute(bytes, "driver\\s*=[^;]*sqlite")) {
    check(SQLDriverConnect(get(), nullptr, reinterpret_cast<SQLCHAR*>(bytes.data()), SQL_NTS, nullptr, 0, nullptr,
                           SQL_DRIVER_NOPROMPT));
  } else {
    std::u16string text = widen(connection_string);
    check(SQLDriverConnectW(get(), nullptr, wide(text), SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT));
  }
  // It does the same to SQL with a character that takes two wide ones, for any driver that has only narrow calls.
  std::u16string sent = u"SELECT '\U0001F600'";
  std::u16string echoed(64, u'\0');
  SQLINTEGER length = 0;
  const SQLRETURN status =
      SQLNativeSqlW(get(), wide(sent), SQL_NTS, wide(echoed), static_cast<SQLINTEGER>(echoed.size()), &length);
  is_wide_ = !SQL_SUCCEEDED(status) || echoed.find(u"\U0001F600") != std::u16string::npos;
}

Connection::~Connection() { SQLDisconnect(get()); }

std::string Connection::info(SQLUSMALLINT what) const {
  std::u16string text(256, u'\0');
  SQLGetInfoW(get(), what, text.data(), static_cast<SQLSMALLINT>(text.size()), nullptr);
  return read_back(text);
}

SQLUSMALLINT Connection::small_info(SQLUSMALLINT what) const {
  SQLUSMALLINT number = 0;
  check(SQLGetInfoW(get(), what, &number, sizeof number, nullptr));
  return number;
}

}  // namespace mload::odbc
