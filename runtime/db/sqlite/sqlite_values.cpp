#include "runtime/db/sqlite/sqlite_values.hpp"

#include "runtime/value/canonical.hpp"
#include "runtime/value/decimal.hpp"
#include "runtime/value/number_reader.hpp"

namespace mload {
namespace {

struct Parameter {
  void null() const { sqlite3_bind_null(statement, number); }
  void integer(std::int64_t value) const { sqlite3_bind_int64(statement, number, value); }
  void real(double value) const { sqlite3_bind_double(statement, number, value); }
  void text(const char* data, int size, sqlite3_destructor_type owner) const {
    sqlite3_bind_text(statement, number, data, size, owner);
  }
  void blob(const char* data, int size) const { sqlite3_bind_blob(statement, number, data, size, SQLITE_STATIC); }

  sqlite3_stmt* statement;
  int number;
};

struct Result {
  void null() const { sqlite3_result_null(context); }
  void integer(std::int64_t value) const { sqlite3_result_int64(context, value); }
  void real(double value) const { sqlite3_result_double(context, value); }
  void text(const char* data, int size, sqlite3_destructor_type owner) const {
    sqlite3_result_text(context, data, size, owner);
  }
  void blob(const char* data, int size) const { sqlite3_result_blob(context, data, size, SQLITE_STATIC); }

  sqlite3_context* context;
};

template <typename Destination>
void send(const Destination& to, const Value& value, const Type& type, std::string& scratch) {
  if (value.state() == Value::State::text) {
    const std::string_view text = value.text();
    const char* data = text.empty() ? "" : text.data();  // a null pointer would mean NULL
    const auto size = static_cast<int>(text.size());
    return type.is_bytes() ? to.blob(data, size) : to.text(data, size, SQLITE_STATIC);
  }
  if (value.state() == Value::State::real) return to.real(value.real());
  if (!value.is_present()) return to.null();
  if (type.is_integer() || type.kind == Kind::boolean) return to.integer(value.integer());
  if (type.is_exact()) {
    const auto number = sqlite_number(value);
    if (const auto* integer = std::get_if<std::int64_t>(&number)) return to.integer(*integer);
    if (const auto* real = std::get_if<double>(&number)) return to.real(*real);
  }
  scratch.clear();
  append_canonical(scratch, value, type);
  to.text(scratch.data(), static_cast<int>(scratch.size()), SQLITE_TRANSIENT);
}

std::string_view bytes_of(const void* data, sqlite3_value* stored) {
  return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_value_bytes(stored))};
}

}  // namespace

void bind_value(sqlite3_stmt* statement, int parameter, const Value& value, const Type& type, std::string& scratch) {
  send(Parameter{statement, parameter}, value, type, scratch);
}

void return_value(sqlite3_context* context, const Value& value, const Type& type, std::string& scratch) {
  send(Result{context}, value, type, scratch);
}

Value read_value(sqlite3_value* stored, const Type& type, Arena& arena) {
  const int storage = sqlite3_value_type(stored);
  if (storage == SQLITE_NULL) return {};
  if (type.is_bytes()) return Value::text(bytes_of(sqlite3_value_blob(stored), stored));
  if (storage == SQLITE_INTEGER || storage == SQLITE_FLOAT) {
    if (type.kind == Kind::floating) return Value::real(sqlite3_value_double(stored));
    if (storage == SQLITE_INTEGER && (type.is_exact() || type.kind == Kind::boolean)) {
      return rescale(Value::exact(sqlite3_value_int64(stored)), type.scale, Rounding::half_even);
    }
    if (type.is_exact()) return real_to_exact(sqlite3_value_double(stored), type.scale, Rounding::half_even);
  }
  return read_canonical(bytes_of(sqlite3_value_text(stored), stored), type, arena);
}

std::variant<std::monostate, std::int64_t, double> sqlite_number(const Value& number) {
  if (number.scale() == 0 && number.fits_64_bits()) return number.integer();
  if (number.fits_64_bits() && number.scale() <= 18) {
    const auto unit = static_cast<std::int64_t>(power_of_ten(number.scale()));
    if (number.integer() % unit == 0) return number.integer() / unit;
  } else if (const Value shortest = without_trailing_zeros(number); shortest.scale() == 0 && shortest.fits_64_bits()) {
    return shortest.integer();
  }
  if (survives_double(number)) return to_double(number);
  return {};
}

}  // namespace mload
