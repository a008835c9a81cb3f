#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "grammar/command_tree.hpp"
#include "interp/script_text.hpp"
#include "interp/site.hpp"

namespace mload {

inline constexpr std::size_t max_run_depth = 16;
inline constexpr std::size_t max_if_depth = 100;

struct Cut {
  std::shared_ptr<const ScriptFile> file;
  grammar::Piece piece;

  bool is(std::string_view command) const { return piece.is_command && piece.head == command; }
  Place place() const { return {file, piece.body}; }
  Place place(Span in_body) const { return {file, {piece.body.begin + in_body.begin, piece.body.begin + in_body.end}}; }
  // A mistake that concerns the statement as a whole.
  ScriptError error(Mistake mistake, const std::string& message, std::string help = {}) const;
};

// The statements of a script in order, through the files that it runs.
class ScriptReader {
 public:
  // Its statements come next. Throws ScriptError, blaming `run`, if files nest too deeply.
  void enter(std::shared_ptr<const ScriptFile> file, const Cut* run = nullptr);
  // Throws ScriptError at a string or comment that is never closed.
  std::optional<Cut> next();

 private:
  struct Position {
    std::shared_ptr<const ScriptFile> file;
    std::size_t at = 0;
  };

  std::vector<Position> files_;
};

// Which IF branches are open, and whether their statements are taken. Each throws ScriptError.
class Branches {
 public:
  bool is_live() const { return open_.empty() || open_.back().is_live; }
  // Whether the IF that is open is itself in a branch that is taken.
  bool is_reached() const { return open_.size() < 2 || open_[open_.size() - 2].is_live; }
  std::size_t depth() const { return open_.size(); }

  void on_if(const Cut& cut, bool holds);
  void on_else(const Cut& cut);
  void on_endif(const Cut& cut);
  void on_end_of_script() const;

 private:
  struct Branch {
    Cut start;
    bool is_live;
    bool has_else = false;
  };

  std::vector<Branch> open_;
};

// The file that a RUN names, without the positions that it ignores. Throws JobError.
std::shared_ptr<const ScriptFile> open_run_file(const ast::Run& run, const Site& site);

std::string without_ignored(std::string_view line, const std::optional<ast::Ignore>& ignore);

}  // namespace mload
