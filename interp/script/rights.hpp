#pragma once

#include "interp/sql/session.hpp"
#include "runtime/load/plan.hpp"

// What a dry run can tell of the rights that a real one needs.
namespace mload {

void warn_unless_may_create(const TableName& name, Session& session);
void warn_of_missing_rights(const LoadPlan& plan, Session& session);

}  // namespace mload
