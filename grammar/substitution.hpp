#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/span.hpp"

namespace mload::grammar {

// An &name in a statement.
struct Reference {
  std::string name;
  Span span;  // with the & and a dot that ends the name
  bool in_comment = false;
};

// && is a reference with no name.
std::vector<Reference> find_references(std::string_view text);

// A statement with its variables replaced, and the way back to the text as written.
class Substituted {
 public:
  // Where `value_of` has no answer, the reference stays as it is.
  Substituted(std::string_view text, const std::function<std::optional<std::string>(const Reference&)>& value_of);
  // Text in which & means nothing.
  explicit Substituted(std::string_view text) : text_(text) {}

  const std::string& text() const { return text_; }
  bool is_changed() const { return !edits_.empty(); }
  Span original(Span span) const;
  // Whether some of the span came from a variable.
  bool touches_variable(Span span) const;

 private:
  struct Edit {
    Span from;
    Span to;
  };

  std::string text_;
  std::vector<Edit> edits_;
};

}  // namespace mload::grammar
