#include "runtime/value/type.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace mload {
namespace {

std::string_view name(TimeUnit unit) {
  static constexpr std::array names{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
  return names.at(static_cast<std::size_t>(unit));
}

std::string interval_name(const Type& type) {
  if (type.first_unit == TimeUnit::second) return fmt::format("INTERVAL SECOND({},{})", type.precision, type.scale);
  std::string text = fmt::format("INTERVAL {}({})", name(type.first_unit), type.precision);
  if (type.last_unit != type.first_unit) text += fmt::format(" TO {}", name(type.last_unit));
  if (type.last_unit == TimeUnit::second) text += fmt::format("({})", type.scale);
  return text;
}

}  // namespace

int Type::digit_count() const {
  switch (kind) {
    case Kind::byteint: return 3;
    case Kind::smallint: return 5;
    case Kind::integer: return 10;
    case Kind::bigint: return 19;
    default: return precision;
  }
}

std::string to_string(const Type& type) {
  const std::string_view zone = type.zoned ? " WITH TIME ZONE" : "";
  const bool unlimited = type.length == unlimited_length;
  switch (type.kind) {
    case Kind::null: return "NULL";
    case Kind::boolean: return "a condition";
    case Kind::byteint: return "BYTEINT";
    case Kind::smallint: return "SMALLINT";
    case Kind::integer: return "INTEGER";
    case Kind::bigint: return "BIGINT";
    case Kind::decimal: return fmt::format("DECIMAL({},{})", type.precision, type.scale);
    case Kind::number:
      return type.scale == floating_scale ? "NUMBER" : fmt::format("NUMBER({},{})", type.precision, type.scale);
    case Kind::floating: return "FLOAT";
    case Kind::character: return fmt::format("CHAR({})", type.length);
    case Kind::varchar: return unlimited ? "CLOB" : fmt::format("VARCHAR({})", type.length);
    case Kind::opaque: return "CLOB";
    case Kind::byte: return fmt::format("BYTE({})", type.length);
    case Kind::varbyte: return unlimited ? "BLOB" : fmt::format("VARBYTE({})", type.length);
    case Kind::date: return "DATE";
    case Kind::time: return fmt::format("TIME({}){}", type.scale, zone);
    case Kind::timestamp: return fmt::format("TIMESTAMP({}){}", type.scale, zone);
    case Kind::interval: return interval_name(type);
    case Kind::period: return fmt::format("PERIOD({})", to_string(type.element_type()));
  }
  return {};
}

}  // namespace mload
