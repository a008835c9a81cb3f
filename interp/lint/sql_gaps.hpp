#pragma once

#include <functional>

#include "grammar/sql_tree.hpp"
#include "interp/bind/catalog.hpp"
#include "interp/script_text.hpp"

namespace mload::lint {

// Reports what a statement uses that mload lacks, as far as that shows without its tables' definitions.
void find_gaps(const ast::Sql& statement, const Catalog& tables, const std::function<void(const BindError&)>& report);

}  // namespace mload::lint
