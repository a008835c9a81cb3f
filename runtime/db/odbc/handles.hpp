#pragma once

#include <sql.h>
#include <sqlext.h>

#include <memory>
#include <string>
#include <string_view>

#include "runtime/db/dialect.hpp"

// ODBC's handles, text and errors.
namespace mload::odbc {

// Wide calls carry any character, whatever the locale and the driver's own encoding.
std::u16string widen(std::string_view utf8);
std::string narrow(std::u16string_view utf16);
inline SQLWCHAR* wide(std::u16string& text) { return reinterpret_cast<SQLWCHAR*>(text.data()); }

// Whether one begins with a match for the regular expression.
bool has_attribute(const std::string& connection_string, const std::string& pattern);

SQLPOINTER as_pointer(std::uintptr_t number);

class Handle {
 public:
  Handle(SQLSMALLINT type, SQLHANDLE parent);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  SQLHANDLE get() const { return handle_; }

  // Throws DatabaseError unless `status` is a success or SQL_NO_DATA. The dialect, if any, names the fault.
  SQLRETURN check(SQLRETURN status, const Dialect* dialect = nullptr) const;

 private:
  SQLSMALLINT type_;
  SQLHANDLE handle_ = SQL_NULL_HANDLE;
};

class Environment : public Handle {
 public:
  Environment();
};

class Connection : public Handle {
 public:
  Connection(const Environment& environment, const std::string& connection_string);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  std::string info(SQLUSMALLINT what) const;
  SQLUSMALLINT small_info(SQLUSMALLINT what) const;
  // False if the driver has only narrow calls. Text then goes to and from it as UTF-8.
  bool is_wide() const { return is_wide_; }

 private:
  bool is_wide_ = true;
};

}  // namespace mload::odbc
