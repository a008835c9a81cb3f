#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/record/layout.hpp"
#include "runtime/value/arena.hpp"

namespace mload {

// Why a record cannot be cut into fields at all. Such a record reaches no error table.
enum class Flaw : std::uint8_t {
  none,
  too_few_items,
  item_too_long,
  lacks_open_quote,
  lacks_close_quote,
  text_after_quote,
  unexpected_quotes,  // every item is quoted, or one that holds the delimiter is, but the script has no QUOTE
  wrong_length,       // under MATCHLEN
  counts_characters,  // a TEXT line fits its layout in characters but not in bytes
};

struct Split {
  Flaw flaw = Flaw::none;
  std::size_t count = 0;     // items found before the flaw
  bool has_surplus = false;  // something other than delimiters and blanks follows the last item
};

// Cuts a VARTEXT line into `items`, unquoted and trimmed. Surplus items are ignored.
Split split_line(std::string_view line, const Delimiting& rules, std::span<std::string_view> items, Arena& arena);

}  // namespace mload
