// Reads text with a TimePicture.
#include <algorithm>
#include <optional>
#include <span>

#include "runtime/value/calendar.hpp"
#include "runtime/value/text.hpp"
#include "runtime/value/time_names.hpp"
#include "runtime/value/time_picture.hpp"

namespace mload {

class TimePicture::Reader {
 public:
  Reader(const TimePicture& picture, std::string_view text)
      : picture_(picture), rest_(trim(text)), year_(picture.current_year_) {}

  Value read() {
    if (rest_.empty()) return failure();
    const std::span<const Element> elements = picture_.elements_;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      // TO_TIMESTAMP lets the time be left out.
      if (picture_.oracle_ && rest_.empty() && elements[i].part > Part::weekday) break;
      const bool last_of_run = i + 1 == elements.size() || elements[i + 1].part == Part::separator;
      if (!take(elements[i], last_of_run)) return failure();
    }
    return rest_.empty() ? result() : failure();
  }

 private:
  Fault failure() const {
    if (picture_.oracle_) return Fault::function_failed;
    if (picture_.kind_ == Kind::date) return Fault::bad_date;
    return picture_.kind_ == Kind::time ? Fault::bad_time : Fault::bad_timestamp;
  }

  bool take(const Element& element, bool last_of_run) {
    int ignored = 0;
    switch (element.part) {
      case Part::separator: return take_separator(element.text);
      case Part::year: return take_number(year_, 4, 4);
      case Part::short_year:
      case Part::rounded_year: return take_short_year(element.part, last_of_run);
      case Part::month: return take_field(month_, 2);
      case Part::short_month_name:
      case Part::month_name: return take_name(month_, month_names, element.part == Part::month_name);
      case Part::day: return take_field(day_, 2);
      case Part::day_of_year: return take_field(day_of_year_, 3) && day_of_year_ > 0;
      case Part::short_weekday:
      case Part::weekday: return take_name(ignored, weekday_names, element.part == Part::weekday);
      case Part::hour: return take_field(hour_, 2) && hour_ < 24;
      case Part::hour_12: return take_field(hour_, 2) && hour_ >= 1 && hour_ <= 12;
      case Part::minute: return take_field(minute_, 2) && minute_ < 60;
      case Part::second: return take_field(second_, 2) && second_ <= 61;
      case Part::fraction: return take_fraction(element);
      case Part::meridian: return take_meridian();
      case Part::zone: return take_zone();
    }
    return false;
  }

  bool take(char wanted) {
    if (rest_.empty() || ascii_upper(rest_.front()) != wanted) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // Any separator serves for any other.
  bool take_separator(std::string_view text) {
    if (picture_.oracle_ && rest_.starts_with(text)) {
      rest_ = trim_left(rest_.substr(text.size()));
      return true;
    }
    if (text == " " && picture_.kind_ == Kind::timestamp && take('T')) return true;
    if (rest_.empty() || is_digit(rest_.front()) || is_letter(rest_.front())) return picture_.oracle_;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_number(int& number, std::size_t least, std::size_t most) {
    most = std::min(most, rest_.size());
    std::size_t count = 0;
    int digits = 0;
    while (count < most && is_digit(rest_[count])) digits = digits * 10 + (rest_[count++] - '0');
    rest_.remove_prefix(count);
    number = digits;
    return count >= least;
  }

  bool take_field(int& number, std::size_t width) { return take_number(number, picture_.oracle_ ? 1 : width, width); }

  bool take_short_year(Part part, bool last_of_run) {
    const std::size_t before = rest_.size();
    if (!take_number(year_, 2, last_of_run ? 4 : 2)) return false;
    if (const std::size_t taken = before - rest_.size(); taken > 2) return taken == 4;
    if (part == Part::rounded_year) {
      year_ += year_ < 50 ? 2000 : 1900;
    } else if (picture_.oracle_) {
      year_ += picture_.current_year_ / 100 * 100;
    } else {
      year_ += year_ < picture_.century_break_ ? 2000 : 1900;
    }
    return true;
  }

  bool take_name(int& number, std::span<const std::string_view> names, bool whole) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      for (const std::string_view name : {names[i], names[i].substr(0, short_name_length)}) {
        if (!picture_.oracle_ && name.size() != (whole ? names[i].size() : short_name_length)) continue;
        if (!std::ranges::equal(rest_.substr(0, name.size()), name, {}, ascii_upper, ascii_upper)) continue;
        rest_.remove_prefix(name.size());
        number = static_cast<int>(i) + 1;
        return true;
      }
    }
    return false;
  }

  // More digits than the type holds are an error: they are never rounded.
  bool take_fraction(const Element& element) {
    if (!element.text.empty() && !take('.')) return true;
    const std::size_t before = rest_.size();
    take_number(fraction_, 0, static_cast<std::size_t>(std::min(element.digits, picture_.scale_)));
    const auto taken = static_cast<int>(before - rest_.size());
    fraction_ *= static_cast<int>(power_of_ten(max_second_digits - taken));
    return taken > 0 || element.text.empty();
  }

  bool take_meridian() {
    const bool afternoon = take('P');
    if (!(afternoon || take('A')) || !take('M')) return false;
    afternoon_ = afternoon;
    return true;
  }

  bool take_zone() {
    if (rest_.empty()) return true;
    if (take('Z')) {
      zone_ = 0;
      return true;
    }
    const bool west = take('-');
    if (!west && !take('+')) return true;
    int hours = 0;
    int minutes = 0;
    if (!take_number(hours, 2, 2) || (take(':') && !take_number(minutes, 2, 2))) return false;
    zone_ = (west ? -1 : 1) * (hours * 60 + minutes);
    return hours <= 14 && minutes < 60;
  }

  Value date() const {
    if (day_of_year_ == 0) return make_date(year_, month_, day_);
    const Value first = make_date(year_, 1, 1);
    if (first.is_fault()) return first;
    const std::int64_t days = first.integer() + day_of_year_ - 1;
    return civil_date(days).year == year_ ? Value::exact(days) : Fault::bad_date;
  }

  Value result() const {
    const Value day = picture_.kind_ == Kind::time ? Value::exact(0) : date();
    if (day.is_fault()) return failure();
    if (picture_.kind_ == Kind::date) return day;
    const int hour = afternoon_ ? hour_ % 12 + (*afternoon_ ? 12 : 0) : hour_;
    const int zone = zone_.value_or(picture_.session_zone_);
    const int shift = picture_.zoned_ ? zone : zone - picture_.session_zone_;
    const std::int64_t moment = day.integer() * day_length + hour * hour_length + (minute_ - shift) * minute_length +
                                second_ * second_length + fraction_;
    const int kept_zone = picture_.zoned_ ? zone : 0;
    if (picture_.kind_ == Kind::time) return Value::zoned(time_of_day(moment), kept_zone);
    return checked_timestamp(moment, kept_zone);
  }

  const TimePicture& picture_;
  std::string_view rest_;
  int year_;
  int month_ = 1;
  int day_ = 1;
  int day_of_year_ = 0;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int fraction_ = 0;
  std::optional<bool> afternoon_;
  std::optional<int> zone_;
};

Value TimePicture::read(std::string_view text) const { return Reader(*this, text).read(); }

}  // namespace mload
