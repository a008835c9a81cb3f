#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/cutter.hpp"
#include "grammar/substitution.hpp"
#include "runtime/job_error.hpp"
#include "runtime/value/fault.hpp"

// A script's text, places in it, and the mistakes found there.
namespace mload {

inline constexpr std::size_t max_script_size = std::size_t{64} << 20;

class ScriptFile {
 public:
  // Both from 1. The column counts characters.
  struct Position {
    std::size_t line;
    std::size_t column;
  };

  // `as_written` is what excerpts show, if the text was made from another of the same offsets.
  ScriptFile(std::string name, std::string text, std::string as_written = {});

  // Decodes a file's bytes to UTF-8, without a byte order mark, a closing Ctrl-Z or a mainframe's line numbers.
  // An empty encoding is UTF-8.
  static std::shared_ptr<const ScriptFile> decode(std::string name, std::string bytes, const std::string& encoding);

  // The same for a file of SQL, also without what BTEQ prints around the answer to a SHOW TABLE.
  static std::shared_ptr<const ScriptFile> decode_sql(std::string name, std::string bytes, const std::string& encoding);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  Position position(std::size_t offset) const;
  // Without its line end.
  Span line(std::size_t number) const;
  // The text of a span, without passwords or anything else that has been hidden.
  std::string shown(Span span) const;
  void hide(Span span) const;
  std::size_t line_count() const { return line_starts_.size(); }

 private:
  std::string name_;
  std::string text_;
  std::string as_written_;
  std::vector<std::size_t> line_starts_;
  mutable std::vector<Span> secrets_;  // in order
};

struct Place {
  std::shared_ptr<const ScriptFile> file;
  Span span;
};

// The kinds of mistake that stop a job. The linter gives each a rule.
enum class Mistake : std::uint8_t {
  syntax,
  order,  // of commands
  unknown_variable,
  unknown_layout,
  unknown_label,
  declared_twice,
  unknown_field,
  not_a_target,
  value_count,
  field_type,
  upsert_shape,
  bad_expression,
  bad_option,
  unsupported,
  unknown_table,
  unknown_column,
  missing_value,
};

constexpr bool is_about_a_table(Mistake mistake) { return mistake >= Mistake::unknown_table; }

// A mistake that the binder finds in one statement.
class BindError : public SpanError {
 public:
  BindError(Mistake mistake, Span span, const std::string& message, std::string help = {})
      : SpanError(span, message, std::move(help)), mistake(mistake) {}

  // For a name that is not among `known`: suggests the nearest.
  static BindError unknown(Mistake mistake, Span span, const std::string& message, std::string_view name,
                           const std::vector<std::string>& known);

  Mistake mistake;
  std::string replacement;  // for the span, if one is likely
};

// A mistake with its place in a file.
class ScriptError : public JobError {
 public:
  ScriptError(Place place, const SpanError& error);

  // The error that Teradata would have given, if the mistake is about a table and not about the script alone.
  Fault fault() const;

  Place place;
  Mistake mistake;
  std::string replacement;
};

// Marks the first line of a statement, for a mistake that concerns it as a whole.
ScriptError error_in(const Place& statement, Mistake mistake, const std::string& message, std::string help = {});

// One statement as it is written, and as it reads with its variables substituted.
struct Written {
  Written(std::shared_ptr<const ScriptFile> file, grammar::Piece piece,
          const std::function<std::optional<std::string>(const grammar::Reference&)>& value_of);
  // For SQL outside a job, where & is only text.
  Written(std::shared_ptr<const ScriptFile> script, grammar::Piece cut)
      : file(std::move(script)), piece(std::move(cut)), substituted(raw()) {}

  std::string_view raw() const { return piece.body.in(file->text()); }
  const std::string& text() const { return substituted.text(); }
  // A variable may have supplied its first word.
  bool is_command() const;
  Place place(Span in_text) const;
  Place place() const { return {file, piece.body}; }

  // Runs `work`, and gives any SpanError its place.
  template <typename Work>
  auto locate(const Work& work) const {
    try {
      return work();
    } catch (const SpanError& error) {
      throw ScriptError(place(error.span()), error);
    }
  }

  std::shared_ptr<const ScriptFile> file;
  grammar::Piece piece;
  grammar::Substituted substituted;
};

template <typename Tree>
struct Declared {
  Tree tree;
  std::shared_ptr<const Written> origin;
};

// "file:line:column: severity: message", the line without its secrets, a mark under the span, and the help.
std::string render(const Place& place, std::string_view severity, std::string_view message, std::string_view help);

// The one of `known` that `name` is most likely a slip for, or an empty string.
std::string nearest_name(std::string_view name, const std::vector<std::string>& known);

}  // namespace mload
