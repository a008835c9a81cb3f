#pragma once

#include "runtime/value/expression.hpp"
#include "runtime/value/settings.hpp"

// Conversions between types. Each throws TypeError where Teradata has none.
namespace mload {

// Names of the nodes made here.
inline constexpr std::string_view convert_node = "CONVERT";  // to another kind, or another precision
inline constexpr std::string_view fit_node = "FIT";          // text or bytes to a length
inline constexpr std::string_view store_node = "STORE";      // the same, as a column holds it

enum class CastStyle : std::uint8_t {
  implicit,  // also a postfix cast: numbers become text right-justified
  ansi,      // CAST: numbers become text trimmed
};

// Text is read with the FORMAT of `type`, else with that of `value`; other values are written with their own.
ExprPtr convert(const ExprPtr& value, const Type& type, CastStyle style, const Settings& settings);
inline ExprPtr implicitly(const ExprPtr& value, const Type& type, const Settings& settings) {
  return convert(value, type, CastStyle::implicit, settings);
}

// The value as a column of this type holds it: CHAR without its padding, and moments with a zone in UTC.
ExprPtr assign(const ExprPtr& value, const Type& column, const Settings& settings);

// A column's value as expressions see it, with CHAR padded again and a flag as a number.
ExprPtr from_column(const ExprPtr& stored);

// Text as it is; anything else written with its FORMAT, untrimmed.
ExprPtr as_text(const ExprPtr& value, const Settings& settings);

// Throws TypeError if the type's FORMAT does not suit it.
void check_format(const Type& type, const Settings& settings);

// Range-checks an exact number that already has the type's scale.
Value fit_exact(const Value& number, const Type& type);

// How a value is rounded on its way into an exact type.
Rounding rounding_into(const Type& type, const Settings& settings);

}  // namespace mload
