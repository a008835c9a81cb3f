#pragma once

#include <chrono>
#include <cstdint>

#include "runtime/value/value.hpp"

// Dates are days from 1970-01-01; times and timestamps are microseconds.
namespace mload {

inline constexpr std::int64_t second_length = 1'000'000;
inline constexpr std::int64_t minute_length = 60 * second_length;
inline constexpr std::int64_t hour_length = 60 * minute_length;
inline constexpr std::int64_t day_length = 24 * hour_length;
inline constexpr int max_second_digits = 6;

inline constexpr std::int64_t first_day = -719162;  // 0001-01-01
inline constexpr std::int64_t last_day = 2932896;   // 9999-12-31

struct CivilDate {
  int year;
  int month;
  int day;
};

inline Value make_date(std::int64_t year, std::int64_t month, std::int64_t day) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return Fault::bad_date;
  const auto date = std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  return date.ok() ? Value::exact(std::chrono::sys_days(date).time_since_epoch().count()) : Fault::bad_date;
}

inline Value checked_date(Int128 days) {
  return days >= first_day && days <= last_day ? Value::exact(days) : Fault::bad_date;
}

inline CivilDate civil_date(std::int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

constexpr std::int64_t time_of_day(std::int64_t moment) { return (moment % day_length + day_length) % day_length; }
constexpr std::int64_t day_of(std::int64_t moment) { return (moment - time_of_day(moment)) / day_length; }

// What the clock shows where the value was written.
inline std::int64_t wall_clock(const Value& moment) { return moment.integer() + moment.zone_minutes() * minute_length; }

inline Value checked_timestamp(std::int64_t moment, int zone_minutes) {
  return checked_date(day_of(moment)).is_fault() ? Fault::datetime_overflow : Value::zoned(moment, zone_minutes);
}

// Teradata's internal form is (year - 1900) * 10000 + month * 100 + day.
inline Value date_from_internal(Int128 internal) {
  const Int128 digits = internal + 19000000;
  if (digits < 0 || digits > 99991231) return Fault::bad_date;
  const auto number = static_cast<std::int64_t>(digits);
  return make_date(number / 10000, number / 100 % 100, number % 100);
}

inline std::int64_t date_to_internal(std::int64_t days) {
  const CivilDate date = civil_date(days);
  return (date.year - 1900) * 10000 + date.month * 100 + date.day;
}

}  // namespace mload
