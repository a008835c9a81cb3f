#pragma once

#include "grammar/expression_tree.hpp"
#include "runtime/value/settings.hpp"
#include "runtime/value/type.hpp"

// Both throw BindError.
namespace mload {

Type bind_type(const ast::DataType& type);

// `base` with the attributes' type, FORMAT, case and character set in place of its own.
Type bind_attributes(const ast::Attributes& attributes, Type base, const Settings& settings);

}  // namespace mload
