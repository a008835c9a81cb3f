#pragma once

#include <string_view>

#include "grammar/command_tree.hpp"
#include "grammar/sql_tree.hpp"

// Each parses one statement, without its semicolon, and throws SpanError. Spans count from the start of `text`.
namespace mload::grammar {

// For a statement that Teradata has and mload does not.
class Unsupported : public SpanError {
 public:
  using SpanError::SpanError;
};

ast::Command parse_command(std::string_view text);
ast::Sql parse_sql(std::string_view text);

// Whether the statements after this one may belong to it, as those of a transaction or a macro do.
bool encloses_statements(std::string_view text);
// Whether this is a CREATE TABLE, a CREATE INDEX or a DATABASE: all that matters in a file of DDL.
bool bears_on_tables(std::string_view text);

}  // namespace mload::grammar
