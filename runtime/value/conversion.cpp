#include "runtime/value/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "runtime/value/calendar.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/interval.hpp"
#include "runtime/value/number_picture.hpp"
#include "runtime/value/picture.hpp"
#include "runtime/value/text.hpp"
#include "runtime/value/time_picture.hpp"

namespace mload {
namespace {

[[noreturn]] void refuse(const Type& from, const Type& to) {
  throw TypeError(fmt::format("{} cannot be converted to {}", to_string(from), to_string(to)));
}

ExprPtr node(std::string_view name, const ExprPtr& value, Type type, Kernel kernel, std::string format = {}) {
  return make_node({.form = Expr::Form::strict,
                    .type = std::move(type),
                    .name = std::string(name),
                    .detail = std::move(format),
                    .arguments = {value},
                    .kernel = std::move(kernel)});
}

// A column whose type came from its database keeps bytes as they are, so text goes in as its UTF-8.
bool is_string(const Type& type) { return type.is_text() || type.is_bytes(); }

// ---- From text

Kernel number_reader(const Type& to, const std::string& format, const Settings& settings) {
  const NumberSpelling spelling = format.empty() ? NumberSpelling{} : NumberPicture(format, to).spelling();
  if (to.kind == Kind::floating) {
    return [spelling](const Value* in, Frame&) { return read_real(in->text(), spelling); };
  }
  return [spelling, to, rounding = rounding_into(to, settings)](const Value* in, Frame&) {
    return fit_exact(read_exact(in->text(), spelling, to.scale, rounding), to);
  };
}

// The words that PostgreSQL takes for a boolean, any of which may be shortened.
Value read_flag(const Value* in, Frame& /*frame*/) {
  if (in->state() != Value::State::text) return *in;
  const std::string word = to_lower(trim(in->text()));
  const auto shortens = [&word](std::string_view whole) {
    return !word.empty() && word != "o" && whole.starts_with(word);
  };
  if (std::ranges::any_of(std::array{"true", "yes", "on", "1"}, shortens)) return Value::exact(1);
  return std::ranges::any_of(std::array{"false", "no", "off", "0"}, shortens) ? Value::exact(0) : Fault::bad_number;
}

Kernel time_reader(const Type& to, const std::string& format, bool iso_first, const Settings& settings) {
  auto picture = TimePicture::teradata(format, to, settings);
  if (!iso_first) return [picture = std::move(picture)](const Value* in, Frame&) { return picture.read(in->text()); };
  return [picture = std::move(picture), iso = TimePicture::teradata("", to, settings)](const Value* in, Frame&) {
    const Value date = iso.read(in->text());
    return date.is_fault() ? picture.read(in->text()) : date;
  };
}

ExprPtr from_text(const ExprPtr& value, const Type& to, bool iso_first, const Settings& settings) {
  const bool source_decides = to.format.empty() && text_picture_width(value->type.format) < 0;
  const std::string& format = source_decides ? value->type.format : to.format;
  Kernel kernel;
  if (to.is_numeric()) {
    kernel = to.is_flag ? read_flag : number_reader(to, format, settings);
  } else if (to.is_datetime()) {
    kernel = time_reader(to, format, iso_first && !format.empty(), settings);
  } else if (to.kind == Kind::interval) {
    kernel = [to](const Value* in, Frame&) { return read_interval(in->text(), to); };
  } else if (to.kind == Kind::period) {
    kernel = [to](const Value* in, Frame& frame) { return read_period(in->text(), to, frame.arena); };
  } else {
    refuse(value->type, to);
  }
  return node(convert_node, value, to, std::move(kernel), format);
}

// ---- To text

ExprPtr write_number(const ExprPtr& value, const Settings& settings) {
  const NumberPicture picture(value->type.format, value->type);
  const auto kernel = [picture, rounding = settings.rounding](const Value* in, Frame& frame) {
    if (picture.append(frame.scratch, *in, rounding)) return frame.take_scratch();
    frame.scratch.clear();
    return Value(Fault::picture_overflow);
  };
  return node(convert_node, value, Type::varchar(picture.width()), kernel, value->type.format);
}

ExprPtr write_time(const ExprPtr& value, const Settings& settings) {
  const Type& from = value->type;
  const std::string format = from.format.empty() ? TimePicture::default_picture(from, settings) : from.format;
  const auto picture = TimePicture::teradata(format, from, settings);
  const auto kernel = [picture](const Value* in, Frame& frame) {
    picture.append(frame.scratch, *in);
    return frame.take_scratch();
  };
  return node(convert_node, value, Type::varchar(picture.width()), kernel, format);
}

ExprPtr write_interval(const ExprPtr& value) {
  const int width = interval_width(value->type);
  return node(convert_node, value, Type::varchar(width), [type = value->type, width](const Value* in, Frame& frame) {
    frame.scratch = fmt::format("{:>{}}", to_canonical(*in, type), width);
    return frame.take_scratch();
  });
}

ExprPtr trimmed(const ExprPtr& text) {
  return make_strict("TRIM", text->type, {text}, [](const Value* in, Frame&) { return Value::text(trim(in->text())); });
}

ExprPtr write_canonical(const ExprPtr& value) {
  return node(convert_node, value, Type::of(Kind::opaque), [type = value->type](const Value* in, Frame& frame) {
    append_canonical(frame.scratch, *in, type);
    return frame.take_scratch();
  });
}

// ---- Text and bytes to a length

Value padded(std::string_view text, std::size_t lacking, char pad, Frame& frame) {
  frame.scratch.assign(text).append(lacking, pad);
  return frame.take_scratch();
}

Value upper_cased(std::string_view text, Frame& frame) {
  append_upper(frame.scratch, text);
  return frame.take_scratch();
}

ExprPtr fit_text(const ExprPtr& value, const Type& to) {
  const bool drops_padding = value->type.kind == Kind::character && to.kind != Kind::character;
  return node(fit_node, value, to, [to, drops_padding](const Value* in, Frame& frame) {
    const auto length = static_cast<std::size_t>(to.length);
    std::string_view text = first_characters(drops_padding ? trim_right(in->text()) : in->text(), length);
    if (to.uppercase) text = upper_cased(text, frame).text();
    const std::size_t lacking = to.kind == Kind::character ? length - character_count(text) : 0;
    return lacking == 0 ? Value::text(text, in->known_plain()) : padded(text, lacking, ' ', frame);
  });
}

// Reports a cut, and says whether the value may be kept all the same.
bool allow_cut(bool strict, Frame& frame) {
  frame.cut_text |= !strict;
  return !strict;
}

// Whether the text is a number that neither a double nor a 64-bit integer holds.
bool is_rounded_by_double(std::string_view text) {
  const char* const end = text.data() + text.size();
  const auto read = [&](auto number) { return std::from_chars(text.data(), end, number); };
  const std::from_chars_result real = read(0.0);
  if (const auto whole = read(std::int64_t{0}); real.ptr != end || (whole.ptr == end && whole.ec == std::errc()))
    return false;
  const std::string_view digits = strip(text.substr(0, text.find_first_of("eE")), "0", true, true);
  return real.ec == std::errc::result_out_of_range || std::ranges::count_if(digits, is_digit) > digits_in_double;
}

ExprPtr store_text(const ExprPtr& value, const Type& to, bool strict) {
  const bool drops_padding = value->type.kind == Kind::character || to.kind == Kind::character;
  return node(store_node, value, to, [to, drops_padding, strict](const Value* in, Frame& frame) -> Value {
    std::string_view text = drops_padding ? trim_right(in->text()) : in->text();
    if (const auto length = static_cast<std::size_t>(to.length); text.size() > length) {
      const std::string_view kept = first_characters(text, length);
      if (trim_right(text).size() > kept.size() && !allow_cut(strict, frame)) return Fault::text_cut;
      text = to.kind == Kind::character ? trim_right(kept) : kept;
    }
    if (to.held_as_double && is_rounded_by_double(text)) return Fault::precision_loss;
    if (to.uppercase) text = upper_cased(text, frame).text();
    if (!in->known_plain() && !fits_repertoire(text, to.repertoire)) return Fault::untranslatable;
    return Value::text(text, in->known_plain());
  });
}

ExprPtr fit_bytes(std::string_view name, const ExprPtr& value, const Type& to, bool strict) {
  return node(name, value, to, [to, strict, counts = name == store_node](const Value* in, Frame& frame) -> Value {
    const auto length = static_cast<std::size_t>(to.length);
    const std::string_view bytes = in->text().substr(0, length);
    const bool loses = in->text().find_first_not_of('\0', bytes.size()) != std::string_view::npos;
    if (counts && loses && !allow_cut(strict, frame)) return Fault::text_cut;
    return to.kind == Kind::byte ? padded(bytes, length - bytes.size(), '\0', frame) : Value::text(bytes);
  });
}

// ---- Between the other kinds

Kernel to_number(const Type& from, const Type& to, const Settings& settings) {
  const Rounding rounding = rounding_into(to, settings);
  if (from.kind == Kind::floating) {
    if (to.kind == Kind::floating) return [](const Value* in, Frame&) { return *in; };
    return [to, rounding](const Value* in, Frame&) {
      return fit_exact(real_to_exact(in->real(), to.scale, rounding), to);
    };
  }
  const bool one_unit = from.kind == Kind::interval && from.first_unit == from.last_unit;
  if (!from.is_exact() && from.kind != Kind::date && from.kind != Kind::boolean && !one_unit) refuse(from, to);
  return [from, to, rounding](const Value* in, Frame&) {
    Value number = *in;
    if (from.kind == Kind::date) number = Value::exact(date_to_internal(in->integer()));
    if (from.kind == Kind::interval) {
      number = from.last_unit == TimeUnit::second ? Value::exact(in->digits(), max_second_digits)
                                                  : Value::exact(in->digits() / unit_length(from.last_unit));
    }
    return to.kind == Kind::floating ? Value::real(to_double(number))
                                     : fit_exact(rescale(number, to.scale, rounding), to);
  };
}

Value whole_number(const Value& number) {
  return number.state() == Value::State::real ? real_to_exact(number.real(), 0, Rounding::truncate)
                                              : rescale(number, 0, Rounding::truncate);
}

// Microseconds on the session's clock.
std::int64_t local_moment(const Value& value, const Type& type, int session_zone) {
  if (type.kind == Kind::date) return value.integer() * day_length;
  return value.integer() + (type.zoned ? session_zone * minute_length : 0);
}

Kernel to_date(const Type& from, const Type& to, int session_zone) {
  if (from.is_numeric()) {
    return [](const Value* in, Frame&) {
      const Value internal = whole_number(*in);
      return internal.is_fault() ? Fault::bad_date : date_from_internal(internal.digits());
    };
  }
  if (from.kind != Kind::date && from.kind != Kind::timestamp) refuse(from, to);
  return [from, session_zone](const Value* in, Frame&) {
    return checked_date(day_of(local_moment(*in, from, session_zone)));
  };
}

Kernel to_clock(const Type& from, const Type& to, const Settings& settings) {
  if (!from.is_datetime() || (from.kind == Kind::date && to.kind == Kind::time)) refuse(from, to);
  const int session_zone = settings.zone_minutes;
  const std::int64_t today = day_of(settings.now + session_zone * minute_length);
  return [from, to, session_zone, today](const Value* in, Frame&) -> Value {
    std::int64_t moment = local_moment(*in, from, session_zone);
    if (moment % static_cast<std::int64_t>(power_of_ten(max_second_digits - to.scale)) != 0)
      return Fault::datetime_overflow;
    if (from.kind == Kind::time) moment = time_of_day(moment) + today * day_length;
    const int zone = !to.zoned ? 0 : from.zoned ? in->zone_minutes() : session_zone;
    if (to.zoned) moment -= session_zone * minute_length;
    return to.kind == Kind::time ? Value::zoned(time_of_day(moment), zone) : checked_timestamp(moment, zone);
  };
}

Kernel to_interval(const Type& from, const Type& to) {
  if (from.kind == Kind::interval && from.counts_months() == to.counts_months()) {
    return [to](const Value* in, Frame&) { return fit_interval(in->digits(), to); };
  }
  if (!from.is_exact() || to.first_unit != to.last_unit) refuse(from, to);
  return [to](const Value* in, Frame&) {
    const Value amount = multiply(*in, Value::exact(unit_length(to.last_unit)), 0, Rounding::truncate);
    return amount.is_fault() ? Fault::interval_overflow : fit_interval(amount.digits(), to);
  };
}

Kernel between(const Type& from, const Type& to, const Settings& settings) {
  if (to.is_numeric()) return to_number(from, to, settings);
  if (to.kind == Kind::date) return to_date(from, to, settings.zone_minutes);
  if (to.is_datetime()) return to_clock(from, to, settings);
  if (to.kind == Kind::interval) return to_interval(from, to);
  if (to.kind != Kind::period || from.kind != Kind::period) refuse(from, to);
  return [to](const Value* in, Frame& frame) { return read_period(in->text(), to, frame.arena); };
}

// Whether every value of `from` is already a value of `to`.
bool needs_no_conversion(const Type& from, const Type& to) {
  if (from.kind == Kind::null) return true;
  if (to.held_as_double) return false;
  if (from.is_integer() && to.is_integer()) return from.kind <= to.kind;
  if (from.kind != to.kind || is_string(to)) return false;
  return from.precision <= to.precision && from.scale == to.scale && from.zoned == to.zoned &&
         from.first_unit == to.first_unit && from.last_unit == to.last_unit && from.element == to.element;
}

ExprPtr to_other_kind(const ExprPtr& value, const Type& to, bool iso_first, const Settings& settings) {
  if (value->type.is_text()) return from_text(value, to, iso_first, settings);
  return node(convert_node, value, to, between(value->type, to, settings));
}

}  // namespace

Rounding rounding_into(const Type& type, const Settings& settings) {
  if (type.is_integer()) return Rounding::truncate;
  return type.kind == Kind::number ? Rounding::half_away : settings.rounding;
}

Value fit_exact(const Value& number, const Type& type) {
  if (!number.is_present()) return number;
  if (type.is_integer()) {
    const int unused_bits = 64 - 8 * type.integer_width();
    const auto narrowed = static_cast<std::int64_t>(static_cast<std::uint64_t>(number.integer()) << unused_bits);
    return number.fits_64_bits() && narrowed >> unused_bits == number.integer() ? number : Fault::overflow;
  }
  if (magnitude(number.digits()) >= power_of_ten(type.precision)) return Fault::overflow;
  return type.held_as_double && !survives_double(number) ? Fault::precision_loss : number;
}

ExprPtr as_text(const ExprPtr& value, const Settings& settings) {
  const Type& from = value->type;
  if (from.is_text()) return value;
  if (from.kind == Kind::null) return retype(value, Type::varchar(0));
  if (from.is_numeric()) return write_number(value, settings);
  if (from.is_datetime()) return write_time(value, settings);
  if (from.kind == Kind::interval) return write_interval(value);
  if (from.kind != Kind::period) refuse(from, Type::varchar());
  return retype(value, Type::varchar(72));
}

ExprPtr convert(const ExprPtr& value, const Type& type, CastStyle style, const Settings& settings) {
  const Type& from = value->type;
  if (needs_no_conversion(from, type)) return retype(value, type);
  if (type.is_text()) {
    const ExprPtr text = as_text(value, settings);
    return fit_text(style == CastStyle::ansi && from.is_numeric() ? trimmed(text) : text, type);
  }
  if (type.is_bytes() && is_string(from)) return fit_bytes(fit_node, value, type, false);
  return to_other_kind(value, type, false, settings);
}

ExprPtr assign(const ExprPtr& value, const Type& column, const Settings& settings) {
  const Type& from = value->type;
  if (column.kind == Kind::null) return value;
  if (from.kind == Kind::null) return retype(value, column);
  if (column.kind == Kind::opaque && !from.is_text()) return store_text(write_canonical(value), column, false);
  if (column.is_text()) return store_text(as_text(value, settings), column, settings.strict);
  if (column.is_bytes() && is_string(from)) return fit_bytes(store_node, value, column, settings.strict);

  // The statement's FORMAT comes first, then under ANSIDATE the ISO spelling, then the column's FORMAT.
  const bool statement_decides = from.is_text() && !from.format.empty() && text_picture_width(from.format) < 0;
  Type target = column;
  if (statement_decides) target.format.clear();
  const bool iso_first = settings.ansi_dates && column.kind == Kind::date && !statement_decides;
  ExprPtr stored =
      retype(needs_no_conversion(from, target) ? value : to_other_kind(value, target, iso_first, settings), column);
  if (!column.zoned || !column.is_datetime()) return stored;
  return node(store_node, stored, column, [](const Value* in, Frame&) { return Value::zoned(in->integer(), 0); });
}

ExprPtr from_column(const ExprPtr& stored) {
  if (stored->type.is_flag && stored->type.is_text())
    return node(convert_node, stored, {.kind = Kind::byteint, .is_flag = true}, read_flag);
  if (stored->type.kind != Kind::character) return stored;
  return fit_text(stored, stored->type);
}

void check_format(const Type& type, const Settings& settings) {
  if (type.format.empty()) return;
  if (type.is_numeric()) std::ignore = NumberPicture(type.format, type);
  if (type.is_datetime()) std::ignore = TimePicture::teradata(type.format, type, settings);
}

}  // namespace mload
