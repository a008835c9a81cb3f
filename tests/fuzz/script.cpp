// Any text is either a script or a located error.

#include "grammar/cutter.hpp"
#include "grammar/parse.hpp"
#include "grammar/passwords.hpp"
#include "grammar/substitution.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace mload;
  const std::string_view text(data, size);
  grammar::without_secrets(text);
  for (auto piece = grammar::cut_statement(text, 0); piece; piece = grammar::cut_statement(text, piece->whole.end)) {
    const std::string_view body = piece->body.in(text);
    try {
      piece->is_command ? static_cast<void>(grammar::parse_command(body)) : static_cast<void>(grammar::parse_sql(body));
    } catch (const SpanError& error) {
      if (error.span().end > body.size()) __builtin_trap();
    }
  }
  return 0;
}
