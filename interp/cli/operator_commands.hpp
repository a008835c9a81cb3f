#pragma once

#include <string>
#include <vector>

#include "grammar/expression_tree.hpp"
#include "interp/listing/grid.hpp"
#include "interp/site.hpp"

// The commands for putting a failed night right. Each returns the exit status, or throws JobError.
namespace mload {

struct OperatorOptions {
  std::string table;  // as a script would name it
  Grid::Format format = Grid::Format::table;
  bool drops_error_tables = false;  // release

  // rejects
  std::vector<int> codes;
  int import = 0;
  std::string records_file;
  bool with_uv = false;
  std::vector<std::string> moved_inputs;
};

int run_rejects_command(Site site, const OperatorOptions& options);  // in rejects_command.cpp
int run_status_command(Site site, const OperatorOptions& options);
int run_release_command(Site site, const OperatorOptions& options);
int run_history_command(Site site, const OperatorOptions& options);

// "db.table" or "table"
ast::TableName parse_table_name(const std::string& text);

}  // namespace mload
