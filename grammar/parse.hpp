#pragma once

#include <string_view>

#include "grammar/command_tree.hpp"
#include "grammar/sql_tree.hpp"

// Each parses one statement, without its semicolon, and throws SpanError. Spans count from the start of `text`.
namespace mload::grammar {

ast::Command parse_command(std::string_view text);
ast::Sql parse_sql(std::string_view text);

// Whether this is a CREATE TABLE, a CREATE INDEX or a DATABASE: all that matters in a file of DDL.
bool bears_on_tables(std::string_view text);

}  // namespace mload::grammar
