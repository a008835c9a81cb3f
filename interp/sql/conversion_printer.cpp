// The conversions of TemplatePrinter.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "interp/sql/template_printer.hpp"
#include "runtime/value/calendar.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/number_picture.hpp"
#include "runtime/value/picture.hpp"
#include "runtime/value/time_picture.hpp"

namespace mload {
namespace {

using Part = TimePicture::Part;

struct PartSpelling {
  Part part;
  std::array<const char*, 3> patterns;  // for to_char, date_format and strftime
};

constexpr PartSpelling part_spellings[]{
    {Part::year, {"YYYY", "%Y", "%Y"}},       {Part::short_year, {"YY", "%y", ""}},
    {Part::month, {"MM", "%m", "%m"}},        {Part::day, {"DD", "%d", "%d"}},
    {Part::day_of_year, {"DDD", "%j", "%j"}}, {Part::short_month_name, {"Mon", "%b", ""}},
    {Part::hour, {"HH24", "%H", "%H"}},       {Part::short_weekday, {"Dy", "%a", ""}},
    {Part::hour_12, {"HH12", "%h", ""}},      {Part::minute, {"MI", "%i", "%M"}},
    {Part::second, {"SS", "%s", "%S"}},       {Part::meridian, {"AM", "%p", ""}},
    {Part::fraction, {"US", "%f", ""}}};

std::string text(std::string_view constant) { return Dialect::string_literal(constant); }

}  // namespace

std::string TemplatePrinter::ranged(const std::string& sql, const Type& type) {
  if (type.kind == Kind::floating || type.scale == floating_scale) return sql;
  if (!type.is_integer()) return spell("decimal", {sql, std::to_string(type.precision), std::to_string(type.scale)});
  // PostgreSQL has no type of one byte, so such a number is scaled to the range of one that it has.
  if (type.kind == Kind::byteint && dialect().product() == Product::postgresql)
    return fmt::format("((({}) * 256)::smallint / 256)", sql);
  return spell("integer",
               {sql, dialect().column_type(type), std::to_string(std::uint64_t{1} << (64 - 8 * type.integer_width()))});
}

std::string TemplatePrinter::rounded(const std::string& sql, const Type& type) {
  if (type.scale == floating_scale) return sql;
  const Rounding rounding = rounding_into(type, settings_);
  return spell(rounding == Rounding::truncate    ? "truncate"
               : rounding == Rounding::half_away ? "half away"
                                                 : "half even",
               {sql, std::to_string(type.scale), fmt::to_string(power_of_ten(type.scale))});
}

std::string TemplatePrinter::local_time(const Expr& expr) {
  if (!expr.type.zoned) return value(expr);
  const std::string utc = spell("in UTC", {value(expr)});
  return settings_.zone_minutes == 0
             ? utc
             : spell("add microseconds", {utc, std::to_string(settings_.zone_minutes * minute_length)});
}

std::string TemplatePrinter::fit(const Expr& expr) {
  const Expr& source = *expr.arguments[0];
  const Type& type = expr.type;
  const bool stores = expr.name == store_node;
  const bool cuts = source.type.length > type.length;
  if (type.is_datetime()) return value(source);  // the databases hold it in UTC anyway
  if (type.is_bytes() && source.type.kind == type.kind &&
      (type.kind == Kind::byte ? source.type.length == type.length : !cuts))
    return value(source);
  if (!type.is_text() || type.kind == Kind::opaque ||
      (stores && (!keeps_characters(expr) || (cuts && settings_.strict))))
    refuse(expr);

  const bool trims = source.type.kind == Kind::character || (stores && type.kind == Kind::character);
  std::string sql = source.type.kind == Kind::opaque ? as_text(source) : stored(source);
  if (trims && &unpadded(source) == &source && source.form != Expr::Form::foreign) sql = spell("RTRIM", {sql});
  if (stores && type.kind == Kind::character && source.type.kind != Kind::character) sql = spell("RTRIM", {sql});
  if (!stores && type.uppercase && !source.type.uppercase) sql = change_case("upper", sql);
  if (!stores && type.kind == Kind::character) return spell("right pad", {sql, std::to_string(type.length), text(" ")});
  // Joining an empty string makes PostgreSQL's CHAR a plain text.
  if (source.type.kind == Kind::character && type.kind != Kind::character) sql = spell("||", {sql, text("")});
  return cuts ? spell("left", {sql, std::to_string(type.length)}) : sql;
}

std::string TemplatePrinter::conversion(const Expr& expr) {
  const Expr& source = *expr.arguments[0];
  const Type& from = source.type;
  const Type& to = expr.type;
  if (to.is_flag && from.is_text()) return fmt::format("CAST(CAST({} AS boolean) AS integer)", value(source));
  if (to.kind == Kind::varchar && from.is_exact()) return write_number(expr);
  if (to.kind == Kind::varchar && from.is_datetime()) return write_time(expr);
  if (to.kind == Kind::date && from.is_text()) return read_date(expr);
  if (to.kind == Kind::date && from.kind == Kind::timestamp) return spell("date", {local_time(source)});
  if (to.kind == Kind::timestamp && from.kind != Kind::time && from.is_datetime() && from.scale <= to.scale) {
    if (from.zoned && to.zoned) return value(source);
    const std::string local = spell("timestamp", {local_time(source)});
    return to.zoned
               ? spell("in UTC",
                       {spell("add microseconds", {local, std::to_string(-settings_.zone_minutes * minute_length)})})
               : local;
  }
  if (!to.is_numeric() || to.held_as_double) refuse(expr);

  std::string number;
  if (from.is_text()) {
    number = read_number(expr);
  } else if (from.kind == Kind::date) {
    const auto part = [&](const char* unit) { return spell("extract", {value(source), unit}); };
    number = fmt::format("(({} - 1900) * 10000 + {} * 100 + {})", part("YEAR"), part("MONTH"), part("DAY"));
  } else if (from.is_numeric() || from.kind == Kind::boolean) {
    const bool to_exact = from.kind == Kind::floating && to.is_exact();
    number = from.kind == Kind::boolean ? spell("truth", {value(source)})
             : to_exact                 ? spell("real to exact", {value(source)})
                                        : value(source);
  } else {
    refuse(expr);
  }
  if (to.kind == Kind::floating) return spell("real", {number});
  const bool has_fewer_digits = (from.is_exact() && from.scale != floating_scale && from.scale <= to.scale) ||
                                from.kind == Kind::date || from.kind == Kind::boolean;
  return ranged(has_fewer_digits ? spell("exact", {number}) : rounded(number, to), to);
}

// The same steps as number_reader.cpp, by rewriting the text: signs and currency, editing symbols, then the number.
std::string TemplatePrinter::read_number(const Expr& expr) {
  const NumberSpelling spelling =
      expr.detail.empty() ? NumberSpelling{} : NumberPicture(expr.detail, expr.type).spelling();
  if (spelling.implied_scale > 0 || spelling.overpunched || spelling.free_commas || spelling.currency_name)
    refuse(expr);
  const auto replace = [this](const std::string& sql, std::string_view pattern, std::string_view by) {
    return spell("replace matches", {sql, text(pattern), text(by)});
  };
  std::string sql = spell("TRIM", {stored(*expr.arguments[0])});
  sql = replace(sql, R"(^([+-]?) *\$? *([+-]?) *([^$]*[^$% +-]|)%? *([+-]?)$)", R"(\1\2\4 0\3)");
  sql = replace(sql, R"(^([+-]? 00*[1-9][0-9]{0,2}),(?=([0-9]{2,3},)*[0-9]{3}([^0-9,]|$)))", R"(\1_)");
  sql = replace(sql, R"((_[0-9]+),([0-9]+),?([0-9]*),?([0-9]*),?([0-9]*),?)", R"(\1\2\3\4\5)");
  sql = replace(sql, R"((^[+-]?) |([0-9])[_/:]+|([0-9])-+(?=[^.]*$)|([eE]) )", R"(\1\2\3\4)");
  return spell("text to number", {sql});
}

std::string TemplatePrinter::read_date(const Expr& expr) {
  const TimePicture picture = TimePicture::teradata(expr.detail, expr.type, settings_);
  const auto& elements = picture.elements();
  const std::string source = spell("TRIM", {stored(*expr.arguments[0])});
  // As an ISO date, if the text fits the picture with a year of so many digits.
  const auto branch = [&](int year_digits) {
    std::string pattern = "^";
    std::array<std::string, 3> parts{"", "01", "01"};
    int group = 0;
    for (const TimePicture::Element& element : elements) {
      const bool is_year = element.part == Part::year || element.part == Part::short_year;
      if (element.part != Part::separator && !is_year && element.part != Part::month && element.part != Part::day)
        refuse(expr);
      pattern +=
          element.part == Part::separator ? "[^0-9A-Za-z]" : fmt::format("([0-9]{{{}}})", is_year ? year_digits : 2);
      if (element.part != Part::separator)
        parts.at(is_year ? 0 : element.part == Part::month ? 1 : 2) = fmt::format("\\{}", ++group);
    }
    if (parts[0].empty()) refuse(expr);
    std::string iso = spell("replace matches",
                            {source, text(pattern + "$"), text(fmt::format("{}-{}-{}", parts[0], parts[1], parts[2]))});
    if (year_digits == 2)
      iso = spell("||", {fmt::format("CASE WHEN {} < '{:02}' THEN '20' ELSE '19' END", spell("left", {iso, "2"}),
                                     std::min(settings_.century_break, 99)),
                         iso});
    return fmt::format(" WHEN {} THEN {}", spell("matches", {source, text(pattern + "$")}), iso);
  };
  const auto short_year = std::ranges::find(elements, Part::short_year, &TimePicture::Element::part);
  const bool takes_four =
      short_year == elements.end() || short_year + 1 == elements.end() || (short_year + 1)->part == Part::separator;
  if (settings_.ansi_dates && !expr.detail.empty() && expr.detail == expr.type.format && expr.detail != "YYYY-MM-DD")
    refuse(expr);
  return spell("date", {fmt::format("CASE{}{} ELSE {} END", takes_four ? branch(4) : "",
                                    short_year == elements.end() ? "" : branch(2),
                                    spell("||", {text("not a date "), spell("left", {source, "0"})}))});
}

std::string TemplatePrinter::write_number(const Expr& expr) {
  const Expr& source = *expr.arguments[0];
  const std::string width = std::to_string(expr.type.length);
  const std::string picture = expand_picture(expr.detail, source.type);
  if (source.type.kind == Kind::number ||
      (!picture.empty() && (!source.type.is_integer() || picture.find_first_not_of('9') != std::string::npos)))
    refuse(expr);
  if (!picture.empty()) {
    const Type digits = Type::decimal(std::min(expr.type.length, max_precision), 0);
    return spell(
        "left pad",
        {spell("number to text", {ranged(spell("ABS", {spell("exact", {value(source)})}), digits)}), width, text("0")});
  }
  std::string sql =
      spell("number to text", {source.type.is_integer() ? value(source) : ranged(value(source), source.type)});
  // The default picture of a DECIMAL always has a point, and no zero before it.
  if (source.type.kind == Kind::decimal) {
    sql = spell("replace matches",
                {source.type.scale == 0 ? spell("||", {sql, text(".")}) : sql, text(R"(^(-?)0\.)"), text(R"(\1.)")});
  }
  return spell("left pad", {sql, width, text(" ")});
}

std::string TemplatePrinter::write_time(const Expr& expr) {
  const Expr& source = *expr.arguments[0];
  const bool is_oracle = expr.name != convert_node;
  if (source.type.zoned || (is_oracle && expr.arguments.size() < 2)) refuse(expr);
  const TimePicture picture = is_oracle
                                  ? TimePicture::oracle(expr.arguments[1]->constant.text(), source.type, settings_)
                                  : TimePicture::teradata(expr.detail, source.type, settings_);
  const std::string moment = value(source);
  std::string sql;
  for (const TimePicture::Element& element : picture.elements()) {
    if (element.part == Part::zone || (element.part == Part::fraction && element.digits == 0)) continue;
    std::string part = text(element.text);
    if (element.part != Part::separator) {
      const auto* spelling = std::ranges::find(part_spellings, element.part, &PartSpelling::part);
      const bool lacking = spelling == std::end(part_spellings) ||
                           (dialect().product() == Product::sqlite && *spelling->patterns[2] == '\0');
      if (lacking || element.unpadded) refuse(expr);
      std::string written =
          spell("write time", {moment, spelling->patterns[0], spelling->patterns[1], spelling->patterns[2]});
      if (element.upper_case && (element.part == Part::short_month_name || element.part == Part::short_weekday))
        written = change_case("upper", written);
      part = element.part == Part::fraction
                 ? spell("||", {part, spell("left", {written, std::to_string(element.digits)})})
                 : written;
    }
    sql = sql.empty() ? part : spell("||", {sql, part});
  }
  return sql;
}

}  // namespace mload
