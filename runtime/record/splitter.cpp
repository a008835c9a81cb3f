#include "runtime/record/splitter.hpp"

#include <algorithm>

#include "runtime/value/text.hpp"

namespace mload {
namespace {

std::size_t find(std::string_view text, std::string_view sought, std::size_t from = 0) {
  return sought.size() == 1 ? text.find(sought.front(), from) : text.find(sought, from);
}

std::string_view undoubled(std::string_view text, std::string_view quote, Arena& arena) {
  char* const start = arena.allocate(text.size());
  char* next = start;
  for (std::size_t at = find(text, quote); at != std::string_view::npos; at = find(text, quote)) {
    next = std::copy_n(text.data(), at + quote.size(), next);
    text.remove_prefix(at + 2 * quote.size());
  }
  return {start, std::ranges::copy(text, next).out};
}

// Takes a quoted item, whose open quote is gone already, from the front of `rest`.
Flaw take_quoted(std::string_view& rest, std::string_view close, std::string_view& item, Arena& arena) {
  bool doubled = false;
  for (std::size_t at = find(rest, close); at != std::string_view::npos;
       at = find(rest, close, at + 2 * close.size())) {
    if (!rest.substr(at + close.size()).starts_with(close)) {
      item = doubled ? undoubled(rest.substr(0, at), close, arena) : rest.substr(0, at);
      rest.remove_prefix(at + close.size());
      return Flaw::none;
    }
    doubled = true;
  }
  return Flaw::lacks_close_quote;
}

Flaw take_item(std::string_view& rest, const Delimiting& rules, std::string_view& item, Arena& arena) {
  if (rules.quoting != Quoting::no) {
    const std::string_view start = strip(rest, rules.pad, rules.trim_leading && rules.pad != rules.delimiter, false);
    if (start.starts_with(rules.open_quote)) {
      rest = start.substr(rules.open_quote.size());
      if (const Flaw flaw = take_quoted(rest, rules.close_quote, item, arena); flaw != Flaw::none) return flaw;
      rest = strip(rest, rules.pad, rules.trim_trailing && rules.pad != rules.delimiter, false);
      return rest.empty() || rest.starts_with(rules.delimiter) ? Flaw::none : Flaw::text_after_quote;
    }
  }
  item = rest.substr(0, find(rest, rules.delimiter));
  rest.remove_prefix(item.size());
  return rules.quoting == Quoting::yes && !item.empty() ? Flaw::lacks_open_quote : Flaw::none;
}

}  // namespace

Split split_line(std::string_view line, const Delimiting& rules, std::span<std::string_view> items, Arena& arena) {
  for (std::size_t count = 0; count < items.size(); ++count) {
    if (count > 0) {
      if (line.empty()) return {Flaw::too_few_items, count};
      line.remove_prefix(rules.delimiter.size());
    }
    std::string_view& item = items[count];
    if (const Flaw flaw = take_item(line, rules, item, arena); flaw != Flaw::none) return {flaw, count};
    if (rules.trim_leading || rules.trim_trailing)
      item = strip(item, rules.pad, rules.trim_leading, rules.trim_trailing);
  }
  const auto is_data = [&rules](char c) { return c != ' ' && rules.delimiter.find(c) == std::string::npos; };
  return {Flaw::none, items.size(), std::ranges::any_of(line, is_data)};
}

}  // namespace mload
