#include <fmt/format.h>

#include <algorithm>

#include "runtime/value/conversion.hpp"
#include "runtime/value/functions.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// The longest text that a function will build.
constexpr std::int64_t max_result_length = 16'000'000;

const Type integer = Type::of(Kind::integer);

Type varying(const ExprPtr& source, std::int64_t length = -1) {
  const auto bounded = static_cast<int>(std::min<std::int64_t>(length, unlimited_length));
  Type type =
      Type::text(source->type.is_bytes() ? Kind::varbyte : Kind::varchar, length < 0 ? source->type.length : bounded);
  type.case_specific = source->type.case_specific;
  return type;
}

ExprPtr string_argument(const Call& call) {
  return call.arguments[0]->type.is_bytes() ? call.arguments[0] : call.text(0);
}

ExprPtr trim_call(const Call& call) {
  const ExprPtr text = string_argument(call);
  const bool leading = call.name != "RTRIM";
  const bool trailing = call.name != "LTRIM";
  if (!call.has(1)) {
    const std::string_view pad = text->type.is_bytes() ? std::string_view("\0", 1) : " ";
    return call.strict(varying(text), {text}, [=](const Value* in, Frame&) {
      return Value::text(strip(in->text(), pad, leading, trailing), in->known_plain());
    });
  }
  const ExprPtr pads = text->type.is_bytes() ? call.arguments[1] : call.text(1);
  return call.strict(varying(text), {text, pads}, [=](const Value* in, Frame&) {
    std::string_view kept = in[0].text();
    for (std::size_t before = std::string_view::npos; kept.size() != before;) {
      before = kept.size();
      for (std::string_view rest = in[1].text(); !rest.empty();) {
        const std::string_view pad = first_characters(rest, 1);
        kept = strip(kept, pad, leading, trailing);
        rest.remove_prefix(pad.size());
      }
    }
    return Value::text(kept, in[0].known_plain());
  });
}

std::string_view first_units(const Value& string, std::string_view part, std::int64_t count, bool bytes) {
  const auto wanted = static_cast<std::size_t>(std::max<std::int64_t>(count, 0));
  return bytes || string.known_plain() ? part.substr(0, wanted) : first_characters(part, wanted);
}

ExprPtr substring(const Call& call) {
  const ExprPtr text = string_argument(call);
  Exprs arguments{text, call.integer(1)};
  if (call.has(2)) arguments.push_back(call.integer(2));
  const auto kernel = [bytes = text->type.is_bytes(), bounded = call.has(2)](const Value* in, Frame&) -> Value {
    if (bounded && in[2].integer() < 0) return Fault::substring_bounds;
    const std::int64_t skipped = in[1].integer() - 1;
    std::string_view part = in[0].text();
    if (bounded) part = first_units(in[0], part, skipped + in[2].integer(), bytes);
    part.remove_prefix(first_units(in[0], part, skipped, bytes).size());
    return Value::text(part, in[0].known_plain());
  };
  return call.strict(varying(text), std::move(arguments), kernel);
}

ExprPtr left_or_right(const Call& call) {
  const ExprPtr text = call.text(0);
  return call.strict(varying(text), {text, call.integer(1)}, [left = call.name == "LEFT"](const Value* in, Frame&) {
    const std::string_view whole = in[0].text();
    if (left) return Value::text(first_units(in[0], whole, in[1].integer(), false));
    const auto skipped = static_cast<std::int64_t>(character_count(whole)) - in[1].integer();
    return Value::text(whole.substr(first_units(in[0], whole, skipped, false).size()));
  });
}

ExprPtr index_of(const Call& call) {
  const bool case_specific = call.arguments[0]->type.case_specific || call.arguments[1]->type.case_specific;
  return call.strict(integer, {call.text(0), call.text(1)}, [case_specific](const Value* in, Frame&) {
    const std::string text = case_specific ? std::string(in[0].text()) : to_upper(in[0].text());
    const std::size_t at = text.find(case_specific ? in[1].text() : to_upper(in[1].text()));
    return Value::exact(at == std::string::npos ? 0 : character_count(std::string_view(text).substr(0, at)) + 1);
  });
}

ExprPtr length(const Call& call) {
  const ExprPtr text = string_argument(call);
  return call.strict(integer, {text}, [bytes = text->type.is_bytes()](const Value* in, Frame&) {
    return Value::exact(bytes ? in->text().size() : character_count(in->text()));
  });
}

ExprPtr change_case(const Call& call) {
  const ExprPtr text = call.text(0);
  Type type = varying(text);
  if (text->type.kind == Kind::character) type.kind = Kind::character;
  return call.strict(type, {text}, [upper = call.name == "UPPER"](const Value* in, Frame& frame) {
    if (upper) {
      append_upper(frame.scratch, in->text());
    } else {
      frame.scratch = to_lower(in->text());
    }
    return frame.take_scratch();
  });
}

ExprPtr pad(const Call& call) {
  const ExprPtr text = call.text(0);
  const auto kernel = [left = call.name == "LPAD"](const Value* in, Frame& frame) -> Value {
    if (in[1].integer() < 0 || in[1].integer() > max_result_length) return Fault::function_failed;
    const auto wanted = static_cast<std::size_t>(in[1].integer());
    const std::string_view kept = first_characters(in[0].text(), wanted);
    if (!left) frame.scratch = kept;
    for (std::size_t count = character_count(kept); count < wanted && !in[2].text().empty();) {
      const std::string_view fill = first_characters(in[2].text(), wanted - count);
      frame.scratch += fill;
      count += character_count(fill);
    }
    if (left) frame.scratch += kept;
    return frame.take_scratch();
  };
  return call.strict(varying(text, unlimited_length), {text, call.integer(1), call.text_or(2, " ")}, kernel);
}

std::string_view text_or_empty(const Value& value) { return value.is_present() ? value.text() : ""; }

ExprPtr replace(const Call& call) {
  const ExprPtr text = call.text(0);
  const auto kernel = [](const Value* in, Frame& frame) {
    const std::string_view sought = text_or_empty(in[1]);
    if (!in[0].is_present() || sought.empty()) return in[0];
    std::string_view rest = in[0].text();
    for (std::size_t at = rest.find(sought); at != std::string_view::npos; at = rest.find(sought)) {
      frame.scratch.append(rest.substr(0, at)).append(text_or_empty(in[2]));
      rest.remove_prefix(at + sought.size());
      if (std::ssize(frame.scratch) > max_result_length) return frame.scratch.clear(), Value(Fault::function_failed);
    }
    frame.scratch += rest;
    return frame.take_scratch();
  };
  return call.tolerant(varying(text, unlimited_length), {text, call.text(1), call.text_or(2, "")}, kernel);
}

ExprPtr translate(const Call& call) {
  const ExprPtr text = call.text(0);
  return call.tolerant(varying(text), {text, call.text(1), call.text(2)}, [](const Value* in, Frame& frame) {
    if (!in[0].is_present()) return in[0];
    const std::u32string from = to_code_points(text_or_empty(in[1]));
    const std::u32string to = to_code_points(text_or_empty(in[2]));
    for (const char32_t character : to_code_points(in[0].text())) {
      const std::size_t at = from.find(character);
      if (at == std::u32string::npos || at < to.size()) append_utf8(frame.scratch, at < to.size() ? to[at] : character);
    }
    return frame.take_scratch();
  });
}

ExprPtr token(const Call& call) {
  const ExprPtr text = call.text(0);
  const auto kernel = [](const Value* in, Frame& frame) -> Value {
    if (in[2].integer() < 1) return Fault::function_failed;
    const std::u32string characters = to_code_points(in[0].text());
    const std::u32string delimiters = to_code_points(in[1].text());
    std::size_t begin = 0;
    std::size_t end = 0;
    for (std::int64_t n = 0; n < in[2].integer(); ++n) {
      begin = characters.find_first_not_of(delimiters, end);
      if (begin == std::u32string::npos) return {};
      end = std::min(characters.find_first_of(delimiters, begin), characters.size());
    }
    for (std::size_t i = begin; i < end; ++i) append_utf8(frame.scratch, characters[i]);
    return frame.take_scratch();
  };
  return call.strict(varying(text), {text, call.text_or(1, " "), call.integer_or(2, 1)}, kernel);
}

ExprPtr reverse(const Call& call) {
  const ExprPtr text = call.text(0);
  return call.strict(varying(text), {text}, [](const Value* in, Frame& frame) {
    const std::u32string characters = to_code_points(in->text());
    std::for_each(characters.rbegin(), characters.rend(),
                  [&frame](char32_t character) { append_utf8(frame.scratch, character); });
    return frame.take_scratch();
  });
}

ExprPtr character_of(const Call& call) {
  return call.strict(Type::varchar(1), {call.integer(0)}, [](const Value* in, Frame& frame) -> Value {
    if (in->integer() < 0) return Fault::function_failed;
    append_utf8(frame.scratch, static_cast<char32_t>(in->integer() % 256));
    return frame.take_scratch();
  });
}

ExprPtr concat(const Call& call) {
  ExprPtr joined = call.arguments[0];
  for (std::size_t i = 1; call.has(i); ++i) joined = concatenate(joined, call.arguments[i], call.settings);
  return joined;
}

ExprPtr user(const Call& call) { return make_text(to_upper(call.settings.user)); }

constexpr Function functions[]{
    {"TRIM", 1, 2, trim_call},
    {"LTRIM", 1, 2, trim_call},
    {"RTRIM", 1, 2, trim_call},
    {"SUBSTR", 2, 3, substring},
    {"SUBSTRING", 2, 3, substring, "SUBSTR"},
    {"LEFT", 2, 2, left_or_right},
    {"RIGHT", 2, 2, left_or_right},
    {"INDEX", 2, 2, index_of},
    {"CHAR_LENGTH", 1, 1, length},
    {"CHARACTER_LENGTH", 1, 1, length, "CHAR_LENGTH"},
    {"CHARACTERS", 1, 1, length, "CHAR_LENGTH"},
    {"CHARACTER", 1, 1, length, "CHAR_LENGTH"},
    {"CHARS", 1, 1, length, "CHAR_LENGTH"},
    {"CHAR", 1, 1, length, "CHAR_LENGTH"},
    {"LENGTH", 1, 1, length, "CHAR_LENGTH"},
    {"BYTES", 1, 1, length, "CHAR_LENGTH"},
    {"UPPER", 1, 1, change_case},
    {"LOWER", 1, 1, change_case},
    {"LPAD", 2, 3, pad},
    {"RPAD", 2, 3, pad},
    {"OREPLACE", 2, 3, replace},
    {"OTRANSLATE", 3, 3, translate},
    {"STRTOK", 1, 3, token},
    {"REVERSE", 1, 1, reverse},
    {"CHR", 1, 1, character_of},
    {"CONCAT", 2, 128, concat},
    {"USER", 0, 0, user},
    {"CURRENT_USER", 0, 0, user},
};

}  // namespace

std::span<const Function> text_functions() { return functions; }

ExprPtr concatenate(const ExprPtr& left, const ExprPtr& right, const Settings& settings) {
  const bool bytes = left->type.is_bytes() && right->type.is_bytes();
  const ExprPtr first = bytes ? left : as_text(left, settings);
  const ExprPtr second = bytes ? right : as_text(right, settings);
  Type type = varying(first, std::int64_t{first->type.length} + second->type.length);
  type.case_specific |= second->type.case_specific;
  if (first->type.kind == Kind::character && second->type.kind == Kind::character) type.kind = Kind::character;
  return make_strict("||", type, {first, second}, [](const Value* in, Frame& frame) -> Value {
    const std::size_t size = in[0].text().size() + in[1].text().size();
    if (size > static_cast<std::size_t>(max_result_length)) return Fault::row_too_long;
    char* joined = frame.arena.allocate(size);
    std::ranges::copy(in[1].text(), std::ranges::copy(in[0].text(), joined).out);
    return Value::text({joined, size}, in[0].known_plain() && in[1].known_plain());
  });
}

}  // namespace mload
