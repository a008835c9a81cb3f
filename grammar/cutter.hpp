#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "grammar/span.hpp"

namespace mload::grammar {

inline constexpr std::string_view command_words =
    "ACCEPT|BEGIN|DATEFORM|DISPLAY|DML|ELSE|END|ENDIF|EOC|FIELD|FILLER|IF|IMPORT|LAYOUT|LOGDATA|LOGMECH|LOGOFF|LOGON|"
    "LOGTABLE|PAUSE|ROUTE|RUN|SET|SYSTEM|TABLE|VERSION";

// Those of them that declare a part of a task.
inline constexpr std::string_view task_command_words = "BEGIN|END|LAYOUT|FIELD|FILLER|TABLE|DML|IMPORT|PAUSE";

// One statement of a script, before its variables are substituted.
struct Piece {
  Span whole;  // with the comments before it and its semicolon
  Span body;
  std::string head;  // its first word, in upper case
  bool is_command = false;
  bool has_dot = false;
  bool has_semicolon = false;
  std::optional<SpanError> error;  // an unclosed string or comment, which swallows the rest of the text
};

// The first statement at or after `at`, if there is one. A statement whose semicolon was forgotten ends where the
// next one clearly begins.
std::optional<Piece> cut_statement(std::string_view text, std::size_t at);

}  // namespace mload::grammar
