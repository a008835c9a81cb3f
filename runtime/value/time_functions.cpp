#include <fmt/format.h>

#include <algorithm>

#include "runtime/value/calendar.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/functions.hpp"
#include "runtime/value/interval.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/time_picture.hpp"

namespace mload {
namespace {

const Type date = Type::of(Kind::date);

std::int64_t session_clock(const Settings& settings) { return settings.now + settings.zone_minutes * minute_length; }

ExprPtr current_date(const Call& call) {
  return make_constant(Value::exact(day_of(session_clock(call.settings))), date);
}

ExprPtr current_clock(const Call& call) {
  const Kind kind = call.name == "CURRENT_TIME" ? Kind::time : Kind::timestamp;
  const ExprPtr digits = call.integer_or(0, kind == Kind::time ? 0 : max_second_digits);
  const std::int64_t scale = digits->constant.integer();
  if (!digits->constant.is_present() || scale < 0 || scale > max_second_digits) {
    throw TypeError(fmt::format("the precision of {} is a number from 0 to 6", call.name));
  }
  const auto step = static_cast<std::int64_t>(power_of_ten(max_second_digits - static_cast<int>(scale)));
  const std::int64_t now = call.settings.now / step * step;
  return make_constant(Value::zoned(kind == Kind::time ? time_of_day(now) : now, call.settings.zone_minutes),
                       Type::clock(kind, static_cast<int>(scale), true));
}

// TIME is the number hhmmss.
ExprPtr time_number(const Call& call) {
  const std::int64_t seconds = time_of_day(session_clock(call.settings)) / second_length;
  const std::int64_t digits = seconds / 3600 * 10000 + seconds / 60 % 60 * 100 + seconds % 60;
  return make_constant(Value::real(static_cast<double>(digits)), {.kind = Kind::floating, .format = "99:99:99"});
}

ExprPtr date_or_timestamp(const Call& call) {
  return call.arguments[0]->type.kind == Kind::timestamp ? call.arguments[0] : call.as(0, date);
}

Value clamped_date(std::int64_t month, int day) {
  Value result = make_date(month / 12, month % 12 + 1, day);
  while (result.is_fault() && day > 28) result = make_date(month / 12, month % 12 + 1, --day);
  return result;
}

ExprPtr add_months(const Call& call) {
  const ExprPtr start = date_or_timestamp(call);
  return call.strict(
      start->type, {start, call.integer(1)}, [is_date = start->type.kind == Kind::date](const Value* in, Frame&) {
        const std::int64_t day = is_date ? in[0].integer() : day_of(wall_clock(in[0]));
        const CivilDate from = civil_date(day);
        const Value to = clamped_date(from.year * 12LL + from.month - 1 + in[1].integer(), from.day);
        if (is_date || to.is_fault()) return to;
        return checked_timestamp(in[0].integer() + (to.integer() - day) * day_length, in[0].zone_minutes());
      });
}

ExprPtr last_day_of_month(const Call& call) {
  return call.strict(date, {call.as(0, date)}, [](const Value* in, Frame&) {
    const CivilDate from = civil_date(in->integer());
    return clamped_date(from.year * 12LL + from.month - 1, 31);
  });
}

Value part_of(std::int64_t amount, TimeUnit unit, bool is_first, int scale) {
  const auto above = static_cast<TimeUnit>(static_cast<int>(unit) - 1);
  if (!is_first) amount %= unit_length(above);
  if (unit != TimeUnit::second) return Value::exact(amount / unit_length(unit));
  return rescale(Value::exact(amount, max_second_digits), scale, Rounding::truncate);
}

// YEAR(x) to SECOND(x), which EXTRACT becomes.
ExprPtr extract(const Call& call) {
  constexpr std::array<std::string_view, 6> names{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
  const auto unit = static_cast<TimeUnit>(std::ranges::find(names, call.name) - names.begin());
  const ExprPtr value = call.arguments[0]->type.is_text() ? call.as(0, date) : call.arguments[0];
  const Type from = value->type;
  const bool has_unit = from.kind == Kind::interval ? from.first_unit <= unit && unit <= from.last_unit
                        : unit <= TimeUnit::day     ? from.kind == Kind::date || from.kind == Kind::timestamp
                                                    : from.kind == Kind::time || from.kind == Kind::timestamp;
  if (!has_unit && from.kind != Kind::null) throw TypeError(fmt::format("{} has no {}", to_string(from), call.name));
  const Type type = unit == TimeUnit::second ? Type::decimal(4 + from.scale, from.scale) : Type::of(Kind::integer);
  const std::int64_t shift = from.zoned ? call.settings.zone_minutes * minute_length : 0;
  return call.strict(type, {value}, [from, unit, shift](const Value* in, Frame&) {
    if (from.kind == Kind::interval) return part_of(in->integer(), unit, unit == from.first_unit, from.scale);
    const std::int64_t moment = from.kind == Kind::date ? in->integer() * day_length : in->integer() + shift;
    if (unit > TimeUnit::day) return part_of(time_of_day(moment), unit, false, from.scale);
    const CivilDate day = civil_date(day_of(moment));
    return Value::exact(unit == TimeUnit::year ? day.year : unit == TimeUnit::month ? day.month : day.day);
  });
}

TimePicture oracle_picture(const Call& call, const Type& type) {
  const std::string_view fallback = type.kind == Kind::date   ? "YYYY-MM-DD"
                                    : type.kind == Kind::time ? "HH24:MI:SS.FF6"
                                                              : "YYYY-MM-DD HH24:MI:SS.FF6";
  return TimePicture::oracle(call.has(1) ? call.literal(1) : fallback, type, call.settings);
}

Exprs with_picture(const Call& call, ExprPtr value) {
  return call.has(1) ? Exprs{std::move(value), call.text(1)} : Exprs{std::move(value)};
}

ExprPtr parse_time(const Call& call) {
  const Type type =
      call.name == "TO_DATE" ? date : Type::clock(Kind::timestamp, max_second_digits, call.name == "TO_TIMESTAMP_TZ");
  return call.strict(
      type, with_picture(call, call.text(0)),
      [picture = oracle_picture(call, type)](const Value* in, Frame&) { return picture.read(in->text()); });
}

ExprPtr to_char(const Call& call) {
  const ExprPtr& value = call.arguments[0];
  if (value->type.is_text() && !call.has(1)) return value;
  if (!value->type.is_datetime()) return number_to_char(call);
  const TimePicture picture = oracle_picture(call, value->type);
  return call.strict(Type::varchar(picture.width()), with_picture(call, value),
                     [picture](const Value* in, Frame& frame) {
                       picture.append(frame.scratch, *in);
                       return frame.take_scratch();
                     });
}

ExprPtr period(const Call& call) {
  const Type element = common_type(call.arguments, call.settings);
  if (!element.is_datetime()) throw TypeError("PERIOD takes two dates, times or timestamps");
  const Type type{.kind = Kind::period, .scale = element.scale, .zoned = element.zoned, .element = element.kind};
  return call.strict(type, {call.as(0, element), call.as(1, element)},
                     [type](const Value* in, Frame& frame) { return make_period(in[0], in[1], type, frame.arena); });
}

constexpr Function functions[]{
    {"CURRENT_DATE", 0, 0, current_date},
    {"DATE", 0, 0, current_date},
    {"CURRENT_TIME", 0, 1, current_clock},
    {"CURRENT_TIMESTAMP", 0, 1, current_clock},
    {"TIME", 0, 0, time_number},
    {"ADD_MONTHS", 2, 2, add_months},
    {"LAST_DAY", 1, 1, last_day_of_month},
    {"YEAR", 1, 1, extract},
    {"MONTH", 1, 1, extract},
    {"DAY", 1, 1, extract},
    {"HOUR", 1, 1, extract},
    {"MINUTE", 1, 1, extract},
    {"SECOND", 1, 1, extract},
    {"TO_DATE", 1, 2, parse_time},
    {"TO_TIMESTAMP", 1, 2, parse_time},
    {"TO_TIMESTAMP_TZ", 2, 2, parse_time},
    {"TO_CHAR", 1, 2, to_char},
    {"PERIOD", 2, 2, period},
};

}  // namespace

std::span<const Function> time_functions() { return functions; }

}  // namespace mload
