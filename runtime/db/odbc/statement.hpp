#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/db/odbc/handles.hpp"
#include "runtime/value/arena.hpp"

namespace mload::odbc {

// A statement handle, with the buffers of its parameters and results.
class Statement : public Handle {
 public:
  Statement(const Connection& connection, const Dialect& dialect);

  void prepare(const std::string& sql);
  // Binds, for each pass, its slots of each row in turn, and executes what was prepared.
  void execute(const std::vector<Slots>& passes, Rows rows);
  void execute(const std::string& sql);

  std::uint64_t rows_changed() const;
  // Returns false if the sink stopped early.
  bool read(std::span<const Type> types, const RowSink& sink);

  SQLRETURN check(SQLRETURN status) const { return Handle::check(status, &dialect_); }

 private:
  // MariaDB's driver miscounts wide text, taking Ø and its like for half of a pair. Its narrow text is UTF-8.
  bool has_wide_data() const { return is_wide_ && dialect_.product() != Product::mariadb; }

  template <typename Narrow, typename Wide>
  void send(std::string sql, Narrow narrow_call, Wide wide_call);
  void bind(SQLUSMALLINT number, const Value& value, const Type& type);
  template <typename Number>
  void bind_number(SQLUSMALLINT number, Number value);
  void bind_bytes(SQLUSMALLINT number, SQLSMALLINT c_type, SQLSMALLINT sql_type, std::string_view bytes);
  Value read_value(SQLUSMALLINT column, const Type& type);

  const Dialect& dialect_;
  bool is_wide_;
  Arena arena_{0};
  std::vector<SQLLEN> lengths_;
  std::vector<std::uint64_t> numbers_;
  std::string scratch_;
};

}  // namespace mload::odbc
