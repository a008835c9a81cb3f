#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/value/settings.hpp"
#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

namespace mload {

// The spelling of a date, time or timestamp, for reading and for writing.
class TimePicture {
 public:
  enum class Part : std::uint8_t {
    separator,
    year,
    short_year,
    rounded_year,  // Oracle's RR
    month,
    short_month_name,
    month_name,
    day,
    day_of_year,
    short_weekday,
    weekday,
    hour,
    hour_12,
    minute,
    second,
    fraction,
    meridian,
    zone,
  };

  struct Element {
    Part part = Part::separator;
    std::string text;  // a separator, or the point before a fraction
    int digits = 0;    // of a fraction
    bool upper_case = false;
    bool unpadded = false;
  };

  // A FORMAT; an empty one is the type's default. Both throw TypeError for a picture that does not suit the type.
  static TimePicture teradata(std::string_view picture, const Type& type, const Settings& settings);
  // The pictures of TO_DATE, TO_TIMESTAMP and TO_CHAR.
  static TimePicture oracle(std::string_view picture, const Type& type, const Settings& settings);

  static std::string default_picture(const Type& type, const Settings& settings);

  Value read(std::string_view text) const;
  void append(std::string& out, const Value& value) const;
  int width() const;
  const std::vector<Element>& elements() const { return elements_; }

 private:
  class Reader;

  TimePicture(const Type& type, const Settings& settings, bool oracle);
  void append(std::string& out, const Element& element, std::int64_t moment, int zone_minutes) const;

  std::vector<Element> elements_;
  Kind kind_;
  int scale_;
  bool zoned_;
  bool oracle_;
  int century_break_;
  int session_zone_;
  int current_year_;
};

// Such as +05:30.
std::string zone_text(int minutes);

}  // namespace mload
