#pragma once

#include <string>

#include "interp/listing/grid.hpp"
#include "interp/site.hpp"

namespace mload {

struct SqlOptions {
  std::string text;  // standard input if empty
  Grid::Format format = Grid::Format::table;
  bool continues = false;
  bool only_translates = false;
};

// `mload sql`. Each returns the exit status.
int run_sql_command(const Site& site, const SqlOptions& options);

// `mload adopt`
int run_adopt_command(Site site, const std::string& ddl_file);

}  // namespace mload
