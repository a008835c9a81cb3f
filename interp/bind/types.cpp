#include "interp/bind/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "interp/script_text.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/conversion.hpp"

namespace mload {
namespace {

constexpr int longest_string = 1 << 20;
constexpr int long_varchar_length = 64000;
constexpr int long_graphic_length = 16000;

class TypeBinder {
 public:
  explicit TypeBinder(const ast::DataType& type) : type_(type) {}

  Type bind() const {
    static const std::map<std::string_view, Kind> kinds{{"BYTEINT", Kind::byteint},
                                                        {"SMALLINT", Kind::smallint},
                                                        {"INTEGER", Kind::integer},
                                                        {"INT", Kind::integer},
                                                        {"BIGINT", Kind::bigint},
                                                        {"DECIMAL", Kind::decimal},
                                                        {"DEC", Kind::decimal},
                                                        {"NUMERIC", Kind::decimal},
                                                        {"NUMBER", Kind::number},
                                                        {"FLOAT", Kind::floating},
                                                        {"REAL", Kind::floating},
                                                        {"DOUBLE PRECISION", Kind::floating},
                                                        {"CHAR", Kind::character},
                                                        {"CHARACTER", Kind::character},
                                                        {"GRAPHIC", Kind::character},
                                                        {"BYTE", Kind::byte},
                                                        {"VARBYTE", Kind::varbyte},
                                                        {"BLOB", Kind::varbyte},
                                                        {"BINARY LARGE OBJECT", Kind::varbyte},
                                                        {"DATE", Kind::date},
                                                        {"TIME", Kind::time},
                                                        {"TIMESTAMP", Kind::timestamp},
                                                        {"INTERVAL", Kind::interval},
                                                        {"PERIOD", Kind::period}};
    const auto found = kinds.find(type_.name);
    const Kind kind = found == kinds.end() ? Kind::varchar : found->second;
    switch (kind) {
      case Kind::decimal:
      case Kind::number: return exact(kind);
      case Kind::character:
      case Kind::byte: return Type::text(kind, number(0, 1, 1, longest_string, "length"));
      case Kind::varchar:
      case Kind::varbyte: return varying(kind);
      case Kind::time:
      case Kind::timestamp: return Type::clock(kind, fraction_digits(0), type_.zoned);
      case Kind::interval: return interval();
      case Kind::period: return period();
      default: return Type::of(kind);
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const {
    throw BindError(Mistake::field_type, type_.span, message);
  }

  int number(std::size_t i, int fallback, int least, int most, std::string_view what) const {
    const std::int64_t value = i < type_.numbers.size() ? type_.numbers[i] : fallback;
    if (value < least || value > most)
      refuse(fmt::format("the {} of {} is a number from {} to {}", what, type_.name, least, most));
    return static_cast<int>(value);
  }

  int fraction_digits(std::size_t i) const { return number(i, max_second_digits, 0, max_second_digits, "precision"); }

  Type exact(Kind kind) const {
    const bool any_precision = kind == Kind::number && (type_.numbers.empty() || type_.numbers[0] < 0);
    if (any_precision && type_.numbers.size() < 2) return Type::number();
    const int precision = any_precision ? max_precision : number(0, 5, 1, max_precision, "precision");
    return {.kind = kind, .precision = precision, .scale = number(1, 0, 0, precision, "scale")};
  }

  Type varying(Kind kind) const {
    if (type_.name.starts_with("LONG"))
      return Type::varchar(type_.name.ends_with("GRAPHIC") ? long_graphic_length : long_varchar_length);
    if (type_.name.find("VAR") == std::string::npos) return Type::text(kind, unlimited_length);  // a large object
    return Type::text(kind, number(0, -1, 0, longest_string, "length"));
  }

  static TimeUnit unit(const std::string& name) {
    constexpr std::array<std::string_view, 6> names{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
    return static_cast<TimeUnit>(std::ranges::find(names, name) - names.begin());
  }

  Type interval() const {
    Type type{
        .kind = Kind::interval, .precision = number(0, 2, 1, 4, "precision"), .first_unit = unit(type_.first_unit)};
    type.last_unit = type_.last_unit.empty() ? type.first_unit : unit(type_.last_unit);
    if (type.last_unit < type.first_unit || type.counts_months() != (type.last_unit <= TimeUnit::month)) {
      refuse(fmt::format("there is no INTERVAL {} TO {}", type_.first_unit, type_.last_unit));
    }
    if (type_.fraction > max_second_digits) refuse("a second has at most 6 digits after the point");
    if (type.last_unit == TimeUnit::second) type.scale = static_cast<int>(type_.fraction.value_or(fraction_digits(1)));
    return type;
  }

  Type period() const {
    const Kind element = type_.first_unit == "DATE"   ? Kind::date
                         : type_.first_unit == "TIME" ? Kind::time
                                                      : Kind::timestamp;
    return {.kind = Kind::period,
            .scale = element == Kind::date ? 0 : fraction_digits(0),
            .zoned = type_.zoned,
            .element = element};
  }

  const ast::DataType& type_;
};

}  // namespace

Type bind_type(const ast::DataType& type) { return TypeBinder(type).bind(); }

Type bind_attributes(const ast::Attributes& attributes, Type base, const Settings& settings) {
  Type type = attributes.type ? bind_type(*attributes.type) : std::move(base);
  if (attributes.format) type.format = *attributes.format;
  type.case_specific = attributes.case_specific.value_or(type.case_specific);
  type.uppercase |= attributes.uppercase;
  if (!attributes.character_set.empty())
    type.repertoire = attributes.character_set == "LATIN" ? Repertoire::latin : Repertoire::unicode;
  try {
    check_format(type, settings);
  } catch (const TypeError& error) {
    throw BindError(Mistake::bad_expression, attributes.span, error.what());
  }
  return type;
}

}  // namespace mload
