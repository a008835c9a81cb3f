#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grammar/command_tree.hpp"
#include "interp/json.hpp"
#include "interp/script/variables.hpp"
#include "interp/site.hpp"

// The support commands' dealings with the world outside the job.
namespace mload {

struct Accepted {
  std::string text;
  bool quoted = false;
};

// As the restart log keeps it.
inline void to_json(Json& json, const Accepted& value) { json = Json::array({value.text, value.quoted}); }
inline void from_json(const Json& json, Accepted& value) { value = {json.at(0), json.at(1)}; }

// The values that an ACCEPT reads: an environment variable's, or those of a file's first record. Throws JobError.
std::vector<Accepted> read_accepted(const ast::Accept& accept, const Site& site);

// The same without effect on the job: nothing for a pipe, which can be read only once, or a file that will not do.
std::optional<std::vector<Accepted>> peek_accepted(const ast::Accept& accept, const Site& site);

// Runs the command through sh, and returns its exit status.
int run_system_command(const std::string& command);

}  // namespace mload
