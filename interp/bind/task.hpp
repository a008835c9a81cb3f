#pragma once

#include <vector>

#include "interp/bind/declarations.hpp"
#include "interp/bind/layouts.hpp"
#include "runtime/load/plan.hpp"

namespace mload {

// The names that a task gives one of its targets and that target's helper tables.
struct TargetNames {
  TableName table;
  TableName work;
  TableName acquisition_errors;
  TableName application_errors;
};

// Throws BindError if two of the tables are the same.
std::vector<TargetNames> name_tables(const ast::Begin& begin, const Catalog& catalog);

// Resolves a task's names and types once. The plan is whole only if the context was told of no mistake.
LoadPlan bind_task(const TaskDeclaration& task, const BindContext& context);

}  // namespace mload
