#include "runtime/db/odbc/statement.hpp"

#include <bit>

#include "runtime/db/sqlite/sqlite_values.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload::odbc {

Statement::Statement(const Connection& connection, const Dialect& dialect)
    : Handle(SQL_HANDLE_STMT, connection.get()), dialect_(dialect), is_wide_(connection.is_wide()) {}

template <typename Narrow, typename Wide>
void Statement::send(std::string sql, Narrow narrow_call, Wide wide_call) {
  if (!is_wide_) {
    check(narrow_call(get(), reinterpret_cast<SQLCHAR*>(sql.data()), SQL_NTS));
  } else {
    std::u16string text = widen(sql);
    check(wide_call(get(), wide(text), static_cast<SQLINTEGER>(text.size())));
  }
}

void Statement::prepare(const std::string& sql) { send(sql, SQLPrepare, SQLPrepareW); }

void Statement::execute(const std::string& sql) { send(sql, SQLExecDirect, SQLExecDirectW); }

void Statement::execute(const std::vector<Slots>& passes, Rows rows) {
  SQLFreeStmt(get(), SQL_CLOSE);
  arena_.reset();
  std::size_t count = 0;
  for (const Slots& slots : passes) count += slots.size() * rows.size();
  lengths_.resize(count + 1);
  numbers_.resize(count + 1);
  SQLUSMALLINT number = 0;
  for (const Slots& slots : passes) {
    for (const Row row : rows) {
      for (const Slot& slot : slots) bind(++number, row[slot.index], slot.column->type);
    }
  }
  check(SQLExecute(get()));
}

std::uint64_t Statement::rows_changed() const {
  SQLLEN count = 0;
  SQLRowCount(get(), &count);
  return count < 0 ? 0 : static_cast<std::uint64_t>(count);
}

// Decimals, dates and times go as text: every database reads ISO text, and no driver rounds it.
void Statement::bind(SQLUSMALLINT number, const Value& value, const Type& type) {
  if (!value.is_present()) {
    bind_bytes(number, type.is_bytes() ? SQL_C_BINARY : SQL_C_CHAR, type.is_bytes() ? SQL_VARBINARY : SQL_VARCHAR, "");
    lengths_[number] = SQL_NULL_DATA;
    return;
  }
  if (type.is_bytes()) return bind_bytes(number, SQL_C_BINARY, SQL_VARBINARY, value.text());
  if (type.is_integer()) return bind_number(number, value.integer());
  const Product product = dialect_.product();
  if (type.kind == Kind::floating && product != Product::postgresql) return bind_number(number, value.real());
  if (type.is_exact() && product == Product::sqlite) {
    const auto stored = sqlite_number(value);
    if (const auto* integer = std::get_if<std::int64_t>(&stored)) return bind_number(number, *integer);
    if (const auto* real = std::get_if<double>(&stored)) return bind_number(number, *real);
  }
  std::string_view text = value.text();
  if (value.state() != Value::State::text) {
    scratch_.clear();
    append_canonical(scratch_, value,
                     type.zoned && product == Product::mariadb ? Type::clock(type.kind, type.scale) : type);
    text = arena_.copy(scratch_);
  } else if (has_wide_data() && !value.known_plain() && !is_plain(text)) {
    const std::u16string units = widen(text);
    const std::string_view bytes(reinterpret_cast<const char*>(units.data()), units.size() * 2);
    return bind_bytes(number, SQL_C_WCHAR, SQL_WVARCHAR, arena_.copy(bytes, alignof(char16_t)));
  }
  bind_bytes(number, SQL_C_CHAR, SQL_VARCHAR, text);
}

template <typename Number>
void Statement::bind_number(SQLUSMALLINT number, Number value) {
  constexpr bool real = std::is_floating_point_v<Number>;
  numbers_[number] = std::bit_cast<std::uint64_t>(value);
  lengths_[number] = sizeof value;
  check(SQLBindParameter(get(), number, SQL_PARAM_INPUT, real ? SQL_C_DOUBLE : SQL_C_SBIGINT,
                         real ? SQL_DOUBLE : SQL_BIGINT, 0, 0, &numbers_[number], sizeof value, &lengths_[number]));
}

void Statement::bind_bytes(SQLUSMALLINT number, SQLSMALLINT c_type, SQLSMALLINT sql_type, std::string_view bytes) {
  lengths_[number] = static_cast<SQLLEN>(bytes.size());
  const void* data = bytes.empty() ? static_cast<const void*>(u"") : bytes.data();
  check(SQLBindParameter(get(), number, SQL_PARAM_INPUT, c_type, sql_type, std::max<SQLULEN>(bytes.size(), 1), 0,
                         const_cast<void*>(data), lengths_[number], &lengths_[number]));
}

bool Statement::read(std::span<const Type> types, const RowSink& sink) {
  std::vector<Value> values(types.size());
  bool wanted = true;
  while (wanted && check(SQLFetch(get())) != SQL_NO_DATA) {
    arena_.reset();
    for (std::size_t i = 0; i < types.size(); ++i) values[i] = read_value(static_cast<SQLUSMALLINT>(i + 1), types[i]);
    wanted = sink(values);
  }
  SQLFreeStmt(get(), SQL_CLOSE);
  return wanted;
}

// A long value arrives in parts, each but the last filling the buffer up to its terminator.
Value Statement::read_value(SQLUSMALLINT column, const Type& type) {
  const auto c_type = static_cast<SQLSMALLINT>(type.is_bytes()                     ? SQL_C_BINARY
                                               : type.is_text() && has_wide_data() ? SQL_C_WCHAR
                                                                                   : SQL_C_CHAR);
  const std::size_t terminator = c_type == SQL_C_BINARY ? 0 : c_type == SQL_C_WCHAR ? 2 : 1;
  scratch_.clear();
  for (std::size_t room = 512;; room *= 4) {
    const std::size_t start = scratch_.size();
    scratch_.resize(start + room + terminator);
    SQLLEN length = 0;
    const SQLRETURN status =
        check(SQLGetData(get(), column, c_type, &scratch_[start], static_cast<SQLLEN>(room + terminator), &length));
    if (length == SQL_NULL_DATA) return {};
    const bool complete = status == SQL_NO_DATA || (length != SQL_NO_TOTAL && static_cast<std::size_t>(length) <= room);
    scratch_.resize(start + (complete ? static_cast<std::size_t>(length) : room));
    if (complete) break;
  }
  if (c_type == SQL_C_BINARY) return Value::text(arena_.copy(scratch_));
  if (c_type == SQL_C_WCHAR)
    scratch_ = narrow({reinterpret_cast<const char16_t*>(scratch_.data()), scratch_.size() / 2});
  return read_canonical(arena_.copy(scratch_), type, arena_);
}

}  // namespace mload::odbc
