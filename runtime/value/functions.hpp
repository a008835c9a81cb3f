#pragma once

#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/value/expression.hpp"
#include "runtime/value/settings.hpp"

namespace mload {

// A call being built, with the conversions that most functions want of their arguments.
struct Call {
  std::string_view name;
  const Exprs& arguments;
  const Settings& settings;

  bool has(std::size_t i) const { return i < arguments.size(); }
  ExprPtr as(std::size_t i, const Type& type) const;
  ExprPtr text(std::size_t i) const;
  ExprPtr integer(std::size_t i) const { return as(i, Type::of(Kind::integer)); }
  ExprPtr text_or(std::size_t i, std::string_view fallback) const { return has(i) ? text(i) : make_text(fallback); }
  ExprPtr integer_or(std::size_t i, int fallback) const { return has(i) ? integer(i) : make_integer(fallback); }
  // The text of an argument that has to be a literal, such as a picture.
  std::string_view literal(std::size_t i) const;

  ExprPtr strict(Type type, Exprs converted, Kernel kernel) const;
  ExprPtr tolerant(Type type, Exprs converted, Kernel kernel) const;
};

// As a function's most_arguments.
inline constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

struct Function {
  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  ExprPtr (*build)(const Call&);
  std::string_view same_as = {};  // the usual name of a synonym
};

// Null for an unknown name. `name` is in upper case.
const Function* find_function(std::string_view name);
std::vector<std::string_view> function_names();

// Throws TypeError for arguments that do not suit the function.
ExprPtr call_function(const Function& function, const Exprs& arguments, const Settings& settings);

std::span<const Function> text_functions();
std::span<const Function> number_functions();
std::span<const Function> time_functions();
std::span<const Function> regex_functions();
std::span<const Function> derived_functions();

// TO_CHAR of a number, which shares its name with TO_CHAR of a date.
ExprPtr number_to_char(const Call& call);
// And the same for TRUNC of a date.
ExprPtr truncate_date(const Call& call);

}  // namespace mload
