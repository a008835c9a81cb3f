#include "runtime/load/likeness.hpp"

#include "runtime/value/key.hpp"
#include "runtime/value/text.hpp"

namespace mload {

bool append_likeness(std::string& likeness, const Value& value, const Column& column) {
  if (value.is_omitted() || value.is_fault()) return false;
  if (column.equality != Equality::unknown || value.is_null()) {
    append_key(likeness, value, column.type);
    return true;
  }
  if (!column.keeps_letters || !is_plain(value.text())) return false;
  for (const char c : value.text()) {
    if (is_letter(c) || is_digit(c)) likeness += ascii_upper(c);
  }
  likeness += '\0';
  return true;
}

bool share_likeness(const Column& first, const Column& second) {
  if (!has_likeness(first) || !has_likeness(second) || first.equality != second.equality) return false;
  Type type = first.type;
  type.length = second.type.length;
  type.format = second.type.format;
  return type == second.type || (type.is_integer() && second.type.is_integer());
}

}  // namespace mload
