#pragma once

#include <set>
#include <string>
#include <vector>

#include "interp/bind/declarations.hpp"
#include "interp/script/script_reader.hpp"

namespace mload::lint {

// What the linter could not read. A mistake may only be the echo of that, and is then not reported.
class BlindSpots {
 public:
  void add_guesses(const std::vector<Place>& guesses, const Cut& cut);
  void pass_over(const Cut& cut, const Declarations& declarations);
  // For text that may hold any statements.
  void pass_over_anything(const Declarations& declarations);
  // Nothing before a BEGIN bears on its task, except layouts.
  void begin_task(bool has_guessed_targets);
  void doubt_tables() { tables_ = true; }

  bool explains(const ScriptError& error) const;
  bool hides_part_of_task() const { return order_ || fields_ || !field_names_.empty(); }
  bool has_guess(const Written& origin) const;

 private:
  std::vector<Place> guesses_;
  std::vector<Place> guessed_statements_;
  std::set<std::string> field_names_;
  bool order_ = false;
  bool labels_ = false;
  bool targets_ = false;
  bool layouts_ = false;
  bool fields_ = false;
  bool tables_ = false;
};

}  // namespace mload::lint
