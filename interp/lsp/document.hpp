#pragma once

#include "interp/json.hpp"
#include "interp/lint/linter.hpp"

namespace mload::lsp {

// One place where a script names a field, a layout, a label or a variable.
struct Mention {
  enum class Kind : std::uint8_t { field, layout, label, variable };

  Kind kind;
  std::string name;   // as it is written
  std::string scope;  // a field's layout, or a label's task
  Span span;
  bool defines = false;
  bool is_used_unseen = false;  // by INSERT t.*, or in another file, where renaming cannot follow
  std::string detail;           // of a field's definition: its type and place
  std::string hint;             // the short form of that, to show in the line

  bool same_thing(const Mention& other) const;
};

// An open script, checked and indexed.
class Document {
 public:
  Document(const std::string& path, std::string text, lint::Linter& linter);

  const ScriptFile& file() const { return *file_; }
  const std::vector<lint::Finding>& findings() const { return findings_; }
  const std::vector<Mention>& mentions() const { return mentions_; }
  const Mention* mention_at(std::size_t offset) const;

  // The protocol counts lines from 0, and characters in UTF-16 units.
  std::size_t offset(const Json& position) const;
  Json position(std::size_t offset) const;
  Json range(Span span) const { return {{"start", position(span.begin)}, {"end", position(span.end)}}; }

 private:
  std::shared_ptr<const ScriptFile> file_;
  std::vector<lint::Finding> findings_;
  std::vector<Mention> mentions_;
};

}  // namespace mload::lsp
