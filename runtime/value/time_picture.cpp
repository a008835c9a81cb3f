// Compiles date and time pictures, and writes values with them. time_reader.cpp reads.
#include "runtime/value/time_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "runtime/value/calendar.hpp"
#include "runtime/value/text.hpp"
#include "runtime/value/time_names.hpp"

namespace mload {
namespace {

using Part = TimePicture::Part;
using Element = TimePicture::Element;

struct Spelling {
  std::string_view text;
  Part part;
};

// Longer spellings come first.
constexpr Spelling teradata_spellings[]{
    {"YYYY", Part::year},           {"Y4", Part::year},        {"YY", Part::short_year},
    {"MMMM", Part::month_name},     {"M4", Part::month_name},  {"MMM", Part::short_month_name},
    {"M3", Part::short_month_name}, {"MM", Part::month},       {"MI", Part::minute},
    {"DDD", Part::day_of_year},     {"D3", Part::day_of_year}, {"DD", Part::day},
    {"EEEE", Part::weekday},        {"E4", Part::weekday},     {"EEE", Part::short_weekday},
    {"E3", Part::short_weekday},    {"HH", Part::hour},        {"SS", Part::second},
    {"T", Part::meridian},          {"Z", Part::zone}};

constexpr Spelling oracle_spellings[]{
    {"YYYY", Part::year},       {"RRRR", Part::year},        {"YY", Part::short_year},
    {"RR", Part::rounded_year}, {"MONTH", Part::month_name}, {"MON", Part::short_month_name},
    {"MM", Part::month},        {"MI", Part::minute},        {"DDD", Part::day_of_year},
    {"DD", Part::day},          {"DAY", Part::weekday},      {"DY", Part::short_weekday},
    {"HH24", Part::hour},       {"HH12", Part::hour_12},     {"HH", Part::hour_12},
    {"SS", Part::second},       {"AM", Part::meridian},      {"PM", Part::meridian},
    {"TZH:TZM", Part::zone}};

const Spelling* find_spelling(std::span<const Spelling> spellings, std::string_view rest) {
  const auto found = std::ranges::find_if(spellings, [rest](const Spelling& s) { return rest.starts_with(s.text); });
  return found == spellings.end() ? nullptr : &*found;
}

[[noreturn]] void refuse(std::string_view picture, const Type& type) {
  throw TypeError(fmt::format("'{}' is not a picture for {}", picture, to_string(type)));
}

// A fraction owns the point before it, because the two appear and vanish together.
void add_fraction(std::vector<Element>& elements, int digits) {
  std::string point;
  if (!elements.empty() && elements.back().text == ".") {
    point = elements.back().text;
    elements.pop_back();
  }
  elements.push_back({.part = Part::fraction, .text = point, .digits = digits});
}

void append_number(std::string& out, std::int64_t number, std::size_t width, bool unpadded) {
  const fmt::format_int digits(number);
  if (!unpadded && digits.size() < width) out.append(width - digits.size(), '0');
  out.append(digits.data(), digits.size());
}

}  // namespace

TimePicture::TimePicture(const Type& type, const Settings& settings, bool oracle)
    : kind_(type.kind),
      scale_(type.scale),
      zoned_(type.zoned),
      oracle_(oracle),
      century_break_(settings.century_break),
      session_zone_(settings.zone_minutes),
      current_year_(civil_date(day_of(settings.now)).year) {}

std::string TimePicture::default_picture(const Type& type, const Settings& settings) {
  if (type.kind == Kind::date) return settings.ansi_dates ? "YYYY-MM-DD" : "YY/MM/DD";
  return type.kind == Kind::time ? "HH:MI:SS.S(F)Z" : "YYYY-MM-DDBHH:MI:SS.S(F)Z";
}

TimePicture TimePicture::teradata(std::string_view picture, const Type& type, const Settings& settings) {
  std::string upper = picture.empty() ? default_picture(type, settings) : to_upper(picture);
  if (upper.size() == 8 && upper == fmt::format("99{0}99{0}99", upper[2])) {
    upper = fmt::format(fmt::runtime(type.kind == Kind::time ? "HH{0}MI{0}SS" : "YY{0}MM{0}DD"), upper[2]);
  }
  TimePicture result(type, settings, false);
  auto& elements = result.elements_;
  for (std::string_view rest = upper; !rest.empty();) {
    std::size_t taken = 1;
    if (rest.starts_with("S(") && rest.size() > 3 && rest[3] == ')' && (is_digit(rest[2]) || rest[2] == 'F')) {
      add_fraction(elements, rest[2] == 'F' ? type.scale : std::min(rest[2] - '0', max_second_digits));
      taken = 4;
    } else if (const Spelling* spelling = find_spelling(teradata_spellings, rest)) {
      elements.push_back({.part = spelling->part});
      taken = spelling->text.size();
    } else if (const auto at = std::string_view("BD/-,.:' ").find(rest.front()); at != std::string_view::npos) {
      elements.push_back({.text = std::string(1, " ./-,.:' "[at])});
    } else {
      refuse(picture, type);
    }
    rest.remove_prefix(taken);
  }
  const bool twelve_hours = std::ranges::count(elements, Part::meridian, &Element::part) > 0;
  for (Element& element : elements) {
    if (twelve_hours && element.part == Part::hour) element.part = Part::hour_12;
    if (type.kind == Kind::time && element.part > Part::separator && element.part < Part::hour) refuse(picture, type);
  }
  return result;
}

TimePicture TimePicture::oracle(std::string_view picture, const Type& type, const Settings& settings) {
  std::string upper(picture);
  std::ranges::transform(upper, upper.begin(), ascii_upper);
  TimePicture result(type, settings, true);
  bool unpadded = false;
  for (std::size_t at = 0; at < upper.size();) {
    const std::string_view rest = std::string_view(upper).substr(at);
    if (rest.starts_with("FM") || rest.starts_with("FX")) {
      unpadded = unpadded != rest.starts_with("FM");
      at += 2;
    } else if (rest.starts_with("FF")) {
      const bool counted = rest.size() > 2 && is_digit(rest[2]);
      add_fraction(result.elements_, counted ? std::min(rest[2] - '0', max_second_digits) : max_second_digits);
      at += counted ? 3 : 2;
    } else if (const Spelling* spelling = find_spelling(oracle_spellings, rest)) {
      result.elements_.push_back(
          {.part = spelling->part, .upper_case = picture[at + 1] == rest[1], .unpadded = unpadded});
      at += spelling->text.size();
    } else if (const std::size_t close = rest.find('"', 1); rest.front() == '"' && close != std::string_view::npos) {
      result.elements_.push_back({.text = std::string(picture.substr(at + 1, close - 1))});
      at += close + 1;
    } else if (!is_letter(rest.front()) && !is_digit(rest.front())) {
      result.elements_.push_back({.text = std::string(1, upper[at++])});
    } else {
      refuse(picture, type);
    }
  }
  return result;
}

void TimePicture::append(std::string& out, const Value& value) const {
  const std::int64_t moment = kind_ == Kind::date ? value.integer() * day_length : wall_clock(value);
  for (const Element& element : elements_) append(out, element, moment, value.zone_minutes());
}

void TimePicture::append(std::string& out, const Element& element, std::int64_t moment, int zone_minutes) const {
  const std::int64_t days = day_of(moment);
  const std::int64_t time = time_of_day(moment);
  const auto number = [&](std::int64_t value, std::size_t width) {
    append_number(out, value, width, element.unpadded);
  };
  const auto name = [&](std::string_view text, bool whole) {
    if (!whole) text = text.substr(0, short_name_length);
    out += element.upper_case ? to_upper(text) : text;
    if (whole && oracle_ && !element.unpadded) out.append(longest_name_length - text.size(), ' ');
  };
  switch (element.part) {
    case Part::separator: out += element.text; break;
    case Part::year: number(civil_date(days).year, 4); break;
    case Part::short_year:
    case Part::rounded_year: number(civil_date(days).year % 100, 2); break;
    case Part::month: number(civil_date(days).month, 2); break;
    case Part::short_month_name:
    case Part::month_name:
      name(month_names.at(static_cast<std::size_t>(civil_date(days).month - 1)), element.part == Part::month_name);
      break;
    case Part::day: number(civil_date(days).day, 2); break;
    case Part::day_of_year: number(days - make_date(civil_date(days).year, 1, 1).integer() + 1, 3); break;
    case Part::short_weekday:
    case Part::weekday:
      name(weekday_names.at(static_cast<std::size_t>((days % 7 + 7) % 7)), element.part == Part::weekday);
      break;
    case Part::hour: number(time / hour_length, 2); break;
    case Part::hour_12: number((time / hour_length + 11) % 12 + 1, 2); break;
    case Part::minute: number(time / minute_length % 60, 2); break;
    case Part::second: number(time / second_length % 60, 2); break;
    case Part::fraction:
      if (element.digits == 0) break;
      out += element.text;
      append_number(out, time % second_length, max_second_digits, false);
      out.resize(out.size() - static_cast<std::size_t>(max_second_digits - element.digits));
      break;
    case Part::meridian: out += time < 12 * hour_length ? "AM" : "PM"; break;
    case Part::zone:
      if (zoned_) out += zone_text(zone_minutes);
      break;
  }
}

std::string zone_text(int minutes) {
  return fmt::format("{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60, std::abs(minutes) % 60);
}

int TimePicture::width() const {
  const std::int64_t widest_day = make_date(2021, 9, 29).integer();  // a Wednesday in September
  std::string text;
  append(text, Value::exact(kind_ == Kind::date ? widest_day : widest_day * day_length + 11 * hour_length));
  return static_cast<int>(text.size());
}

}  // namespace mload
