// The REGEXP_ family, on PCRE2, whose syntax is Teradata's.
#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include <array>
#include <memory>

#include "runtime/value/functions.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::uint32_t max_groups = 10;

struct Range {
  std::size_t begin;
  std::size_t end;
};

PCRE2_SPTR units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

class Regex {
 public:
  Regex(std::string_view pattern, std::string_view flags, bool whole) {
    std::uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
    for (const char flag : flags) {
      if (flag == 'i') options |= PCRE2_CASELESS;
      if (flag == 'c') options &= ~PCRE2_CASELESS;
      if (flag == 'n') options |= PCRE2_DOTALL;
      if (flag == 'm') options |= PCRE2_MULTILINE;
      if (flag == 'x') options |= PCRE2_EXTENDED;
    }
    const std::string source = whole ? fmt::format("\\A(?:{})\\z", pattern) : std::string(pattern);
    int error = 0;
    PCRE2_SIZE at = 0;
    code_.reset(pcre2_compile(units(source), source.size(), options, &error, &at, nullptr), pcre2_code_free);
    if (!code_) {
      std::array<PCRE2_UCHAR, 256> message{};
      pcre2_get_error_message(error, message.data(), message.size());
      throw TypeError(fmt::format("bad regular expression: {}", reinterpret_cast<const char*>(message.data())));
    }
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
  }

  // Calls `visit` with the groups of each match from character `position` on, until it returns false.
  template <typename Visit>
  Fault for_each_match(std::string_view text, std::int64_t position, Visit visit) const {
    thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data(
        pcre2_match_data_create(max_groups, nullptr), pcre2_match_data_free);
    if (position < 1) return Fault::function_failed;
    for (std::size_t from = first_characters(text, static_cast<std::size_t>(position - 1)).size();
         from <= text.size();) {
      const int count = pcre2_match(code_.get(), units(text), text.size(), from, 0, data.get(), nullptr);
      if (count < 0) return count == PCRE2_ERROR_NOMATCH ? Fault::none : Fault::function_failed;
      const auto* groups = reinterpret_cast<const Range*>(pcre2_get_ovector_pointer(data.get()));
      if (groups->end < groups->begin) return Fault::function_failed;
      if (!visit(std::span(groups, count == 0 ? max_groups : static_cast<std::size_t>(count)))) break;
      const std::size_t next_character = std::max<std::size_t>(first_characters(text.substr(groups->end), 1).size(), 1);
      from = groups->end + (groups->end == groups->begin ? next_character : 0);
    }
    return Fault::none;
  }

 private:
  std::shared_ptr<pcre2_code> code_;
};

Regex regex_of(const Call& call, std::size_t flags, bool whole = false) {
  return {call.literal(1), call.has(flags) ? call.literal(flags) : "", whole};
}

// \1 to \9 stand for groups.
void append_replacement(std::string& out, std::string_view replacement, std::string_view text,
                        std::span<const Range> groups) {
  for (std::size_t i = 0; i < replacement.size(); ++i) {
    const bool escapes = replacement[i] == '\\' && i + 1 < replacement.size();
    if (!escapes || !is_digit(replacement[i + 1])) {
      i += escapes && replacement[i + 1] == '\\' ? 1U : 0U;
      out += replacement[i];
    } else if (const auto n = static_cast<std::size_t>(replacement[++i] - '0');
               n < groups.size() && groups[n].begin != PCRE2_UNSET) {
      out += text.substr(groups[n].begin, groups[n].end - groups[n].begin);
    }
  }
}

// Kernel arguments: text, pattern, replacement, position, occurrence (0 for all), flags.
ExprPtr replace(const Call& call) {
  const auto kernel = [regex = regex_of(call, 5)](const Value* in, Frame& frame) -> Value {
    if (!in[0].is_present() || !in[3].is_present() || !in[4].is_present()) return {};
    const std::string_view text = in[0].text();
    std::size_t copied = 0;
    std::int64_t seen = 0;
    const Fault fault = regex.for_each_match(text, in[3].integer(), [&](std::span<const Range> groups) {
      if (++seen < in[4].integer()) return true;
      frame.scratch += text.substr(copied, groups[0].begin - copied);
      if (in[2].is_present()) append_replacement(frame.scratch, in[2].text(), text, groups);
      copied = groups[0].end;
      return in[4].integer() == 0;
    });
    frame.scratch += text.substr(copied);
    const Value result = frame.take_scratch();
    return fault == Fault::none ? result : fault;
  };
  return call.tolerant(Type::varchar(),
                       {call.text(0), call.text(1), call.text_or(2, ""), call.integer_or(3, 1), call.integer_or(4, 0),
                        call.text_or(5, "")},
                       kernel);
}

// The match numbered in[3] from position in[2] of in[0], passed to `result`; `otherwise` if there is none.
template <typename Result>
Value nth_match(const Regex& regex, const Value* in, Value otherwise, Result result) {
  std::int64_t seen = 0;
  const Fault fault = regex.for_each_match(in[0].text(), in[2].integer(), [&](std::span<const Range> groups) {
    if (++seen == in[3].integer()) otherwise = result(groups[0]);
    return seen < in[3].integer();
  });
  return fault == Fault::none && in[3].integer() > 0 ? otherwise : Fault::function_failed;
}

ExprPtr substring(const Call& call) {
  const auto kernel = [regex = regex_of(call, 4)](const Value* in, Frame&) {
    return nth_match(regex, in, {}, [in](Range match) {
      return Value::text(in->text().substr(match.begin, match.end - match.begin));
    });
  };
  return call.strict(Type::varchar(),
                     {call.text(0), call.text(1), call.integer_or(2, 1), call.integer_or(3, 1), call.text_or(4, "")},
                     kernel);
}

ExprPtr position(const Call& call) {
  const auto kernel = [regex = regex_of(call, 5)](const Value* in, Frame&) {
    return nth_match(regex, in, Value::exact(0), [in](Range match) {
      return Value::exact(character_count(in->text().substr(0, in[4].integer() == 0 ? match.begin : match.end)) + 1);
    });
  };
  return call.strict(Type::of(Kind::integer),
                     {call.text(0), call.text(1), call.integer_or(2, 1), call.integer_or(3, 1), call.integer_or(4, 0),
                      call.text_or(5, "")},
                     kernel);
}

ExprPtr similar(const Call& call) {
  const auto kernel = [regex = regex_of(call, 2, true)](const Value* in, Frame&) {
    bool matches = false;
    const Fault fault = regex.for_each_match(in->text(), 1, [&](std::span<const Range>) {
      matches = true;
      return false;
    });
    return fault == Fault::none ? Value::truth(matches) : fault;
  };
  return call.strict(Type::of(Kind::integer), {call.text(0), call.text(1), call.text_or(2, "")}, kernel);
}

constexpr Function functions[]{
    {"REGEXP_REPLACE", 2, 6, replace},
    {"REGEXP_SUBSTR", 2, 5, substring},
    {"REGEXP_INSTR", 2, 6, position},
    {"REGEXP_SIMILAR", 2, 3, similar},
};

}  // namespace

std::span<const Function> regex_functions() { return functions; }

}  // namespace mload
