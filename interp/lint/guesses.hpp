#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "grammar/command_tree.hpp"
#include "grammar/sql_tree.hpp"
#include "interp/script/script_reader.hpp"

namespace mload::lint {

// A statement as far as it can be read before the job runs.
struct Reading {
  std::shared_ptr<const Written> origin;
  std::optional<std::variant<ast::Command, ast::Sql>> tree;
  std::optional<ScriptError> error;  // a syntax error that no value of a variable would mend
  std::vector<Place> guesses;        // the variables whose values are known only at run time
};

// Parses a statement. Where `value_of` has no answer, a name, a number and a string are tried in turn.
Reading read_with_guesses(
    const Cut& cut, const std::function<std::optional<std::string>(const grammar::Reference&, const Place&)>& value_of);

bool overlaps(const Place& place, const Place& other);

}  // namespace mload::lint
