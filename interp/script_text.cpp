#include "interp/script_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "grammar/parse.hpp"
#include "grammar/passwords.hpp"
#include "runtime/record/charset.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// Of a long line, the excerpt shows this many bytes on each side of the mark.
constexpr std::size_t excerpt_reach = 100;

Mistake mistake_of(const SpanError& error) {
  if (dynamic_cast<const grammar::Unsupported*>(&error) != nullptr) return Mistake::unsupported;
  const auto* bound = dynamic_cast<const BindError*>(&error);
  return bound == nullptr ? Mistake::syntax : bound->mistake;
}

// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> before(right.size() + 1);
  std::vector<std::size_t> previous(before);
  std::vector<std::size_t> current(before);
  std::iota(current.begin(), current.end(), 0);
  for (std::size_t i = 1; i <= left.size(); ++i) {
    std::swap(before, previous);
    std::swap(previous, current);
    current[0] = i;
    for (std::size_t j = 1; j <= right.size(); ++j) {
      current[j] =
          std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
        current[j] = std::min(current[j], before[j - 2] + 1);
    }
  }
  return current.back();
}

// A mainframe's editor numbers the lines of a script in columns 73 to 80.
void blank_sequence_numbers(std::string& text) {
  constexpr std::size_t first = 72;
  constexpr std::size_t digits = 8;
  std::vector<std::size_t> numbers;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find('\n', at), text.size());
    const std::string_view line = strip(std::string_view(text).substr(at, end - at), "\r", false, true);
    if (line.empty()) continue;
    if (character_count(line) != first + digits || !std::ranges::all_of(line.substr(line.size() - digits), is_digit))
      return;
    numbers.push_back(at + line.size() - digits);
  }
  if (numbers.size() < 2) return;  // one line may be an ACCEPT's record
  for (const std::size_t at : numbers) text.replace(at, digits, digits, ' ');
}

// People keep their DDL as BTEQ printed it for SHOW TABLE.
void blank_banners_of_bteq(std::string& text) {
  if (text.find("\n *** Text of DDL statement returned.") == std::string::npos && !text.starts_with(" *** Text of DDL"))
    return;
  constexpr std::array starts{"*** ",     "+---------+", "TERADATA BTEQ ", "COPYRIGHT ", "ENTER YOUR ",
                              "BTEQ -- ", "PASSWORD:",   "SHOW TABLE ",    "SHOW VIEW ", ".LOGON",
                              ".LOGOFF",  ".QUIT",       ".EXIT",          ".EXPORT ",   ".SET WIDTH "};
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find('\n', at), text.size());
    const std::string line = to_upper(std::string_view(text).substr(at, end - at));
    // A column's definition is indented further.
    const std::string_view words = std::string_view(line).substr(line.starts_with(' ') ? 1 : 0);
    const bool bounds_comment = line.find("/*") != std::string::npos || line.find("*/") != std::string::npos;
    if (!bounds_comment && std::ranges::any_of(starts, [words](const char* start) { return words.starts_with(start); }))
      text.replace(at, end - at, end - at, ' ');
  }
}

}  // namespace

ScriptFile::ScriptFile(std::string name, std::string text, std::string as_written)
    : name_(std::move(name)),
      text_(std::move(text)),
      as_written_(std::move(as_written)),
      line_starts_{0},
      secrets_(grammar::find_secrets(text_)) {
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
    line_starts_.push_back(at + 1);
}

std::shared_ptr<const ScriptFile> ScriptFile::decode(std::string name, std::string bytes, const std::string& encoding) {
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  if (encoding.empty() && (big_endian || bytes.starts_with("\xFF\xFE"))) {
    throw JobError(fmt::format("'{}' is in UTF-16", name), "run with -i UTF-16", return_code::user_error);
  }
  std::string text = std::move(bytes);
  if (const Charset charset = encoding.empty() ? Charset{} : Charset::named(encoding);
      charset.family != Charset::Family::utf8) {
    Transcoder transcoder(big_endian && charset.family == Charset::Family::utf16 ? "UTF-16BE" : charset.iconv_name,
                          "UTF-8");
    if (const std::string encoded = std::exchange(text, {}); !transcoder.append(text, encoded)) {
      throw JobError(fmt::format("'{}' is not in {}", name, encoding), "name its encoding with -i",
                     return_code::user_error);
    }
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (const std::size_t last = text.find_last_not_of("\r\n"); last != std::string::npos && text[last] == '\x1A')
    text.resize(last);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  blank_sequence_numbers(text);
  return std::make_shared<ScriptFile>(std::move(name), std::move(text));
}

std::shared_ptr<const ScriptFile> ScriptFile::decode_sql(std::string name, std::string bytes,
                                                         const std::string& encoding) {
  std::string text = decode(name, std::move(bytes), encoding)->text();
  blank_banners_of_bteq(text);
  return std::make_shared<ScriptFile>(std::move(name), std::move(text));
}

ScriptFile::Position ScriptFile::position(std::size_t offset) const {
  const auto next = std::ranges::upper_bound(line_starts_, offset);
  const std::size_t start = *(next - 1);
  return {static_cast<std::size_t>(next - line_starts_.begin()),
          character_count(std::string_view(text_).substr(start, offset - start)) + 1};
}

Span ScriptFile::line(std::size_t number) const {
  const std::size_t begin = line_starts_.at(number - 1);
  const std::size_t end = number < line_starts_.size() ? line_starts_[number] - 1 : text_.size();
  return Span::of(begin, end > begin && text_[end - 1] == '\r' ? end - 1 : end);
}

std::string ScriptFile::shown(Span span) const {
  const std::string& source = as_written_.empty() ? text_ : as_written_;
  std::string text;
  for (auto secret = std::ranges::upper_bound(secrets_, span.begin, {}, &Span::end);
       secret != secrets_.end() && secret->begin < span.end; ++secret) {
    if (secret->begin > span.begin) text += Span{span.begin, secret->begin}.in(source);
    span.begin = std::min(std::max(span.begin, secret->end), span.end);
  }
  return text.append(span.in(source));
}

void ScriptFile::hide(Span span) const {
  std::erase_if(secrets_, [span](Span other) { return other.begin >= span.begin && other.end <= span.end; });
  secrets_.insert(std::ranges::upper_bound(secrets_, span.begin, {}, &Span::begin), span);
}

BindError BindError::unknown(Mistake mistake, Span span, const std::string& message, std::string_view name,
                             const std::vector<std::string>& known) {
  const std::string nearest = nearest_name(name, known);
  BindError error(mistake, span, message, nearest.empty() ? "" : fmt::format("did you mean {}?", nearest));
  error.replacement = nearest;
  return error;
}

ScriptError::ScriptError(Place where, const SpanError& error)
    : JobError(error.what(), error.help(),
               is_about_a_table(mistake_of(error)) ? return_code::fatal : return_code::user_error),
      place(std::move(where)),
      mistake(mistake_of(error)) {
  if (const auto* bound = dynamic_cast<const BindError*>(&error)) replacement = bound->replacement;
}

Fault ScriptError::fault() const {
  switch (mistake) {
    case Mistake::unknown_table: return Fault::no_such_table;
    case Mistake::unknown_column: return Fault::no_such_column;
    case Mistake::missing_value: return Fault::null_value;
    default: return Fault::none;
  }
}

Written::Written(std::shared_ptr<const ScriptFile> script, grammar::Piece cut,
                 const std::function<std::optional<std::string>(const grammar::Reference&)>& value_of)
    : file(std::move(script)), piece(std::move(cut)), substituted(raw(), value_of) {}

ScriptError error_in(const Place& statement, Mistake mistake, const std::string& message, std::string help) {
  const auto& [file, span] = statement;
  const std::size_t line_end = std::min<std::size_t>(file->text().find('\n', span.begin), span.end);
  return {{file, Span::of(span.begin, line_end)}, BindError(mistake, {}, message, std::move(help))};
}

bool Written::is_command() const {
  return piece.head.empty() ? grammar::cut_statement(text(), 0).value_or(piece).is_command : piece.is_command;
}

Place Written::place(Span in_text) const {
  const Span span = substituted.original(in_text);
  return {file, {piece.body.begin + span.begin, std::min(piece.body.begin + span.end, piece.body.end)}};
}

std::string render(const Place& place, std::string_view severity, std::string_view message, std::string_view help) {
  const ScriptFile& file = *place.file;
  const auto [number, column] = file.position(place.span.begin);
  const Span line = file.line(number);
  const std::size_t begin = std::min(place.span.begin, line.end);
  const std::size_t end =
      std::clamp<std::size_t>(place.span.end, begin, std::min<std::size_t>(line.end, begin + excerpt_reach));
  const auto shown = [&file](std::size_t from, std::size_t to) {
    std::string text = file.shown(Span::of(from, to));
    std::ranges::replace_if(text, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
    return text;
  };
  const std::string before = shown(std::max<std::size_t>(line.begin, begin - std::min(begin, excerpt_reach)), begin);
  const std::string marked = shown(begin, end);
  const std::string after = shown(end, std::min<std::size_t>(line.end, end + excerpt_reach));
  std::string text = fmt::format("{}:{}:{}: {}: {}\n{:5} | {}{}{}\n      | {:{}}{:~<{}}", file.name(), number, column,
                                 severity, message, number, before, marked, after, "", character_count(before), "^",
                                 std::max<std::size_t>(character_count(marked), 1));
  if (!help.empty()) text += fmt::format("\n      = help: {}", help);
  return text;
}

std::string nearest_name(std::string_view name, const std::vector<std::string>& known) {
  const std::string wanted = to_upper(name);
  std::string nearest;
  std::size_t least = std::min<std::size_t>((wanted.size() + 1) / 3, 3) + 1;
  for (const std::string& candidate : known) {
    if (std::max(candidate.size(), wanted.size()) - std::min(candidate.size(), wanted.size()) >= least ||
        wanted.size() > 256)
      continue;
    if (const std::size_t distance = edit_distance(wanted, to_upper(candidate)); distance < least)
      std::tie(nearest, least) = std::pair(candidate, distance);
  }
  return nearest;
}

}  // namespace mload
