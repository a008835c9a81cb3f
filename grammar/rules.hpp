#pragma once

#include "grammar/command_tree.hpp"
#include "grammar/sql_tree.hpp"
#include "grammar/toolkit.hpp"

// The rules that the grammar's translation units share. Each is defined and instantiated in one of them.
namespace mload::grammar {

using TableNameRule = x3::rule<struct TableNameTag, ast::TableName>;
using NameListRule = x3::rule<struct NameListTag, ast::Names>;
using DataTypeRule = x3::rule<struct DataTypeTag, ast::DataType>;
using IntervalUnitsRule = x3::rule<struct IntervalUnitsTag, ast::DataType>;
using AttributeRule = x3::rule<struct AttributeTag, ast::Attributes>;
using ExpressionRule = x3::rule<struct ExpressionTag, ast::Expr>;
using OperandRule = x3::rule<struct OperandTag, ast::Expr>;
using PrimaryRule = x3::rule<struct PrimaryTag, ast::Expr>;
using SortKeyRule = x3::rule<struct SortKeyTag, ast::SortKey>;
using QueryRule = x3::rule<struct QueryTag, ast::Query>;
using SourceRule = x3::rule<struct SourceTag, ast::Source>;
using SourcesRule = x3::rule<struct SourcesTag, std::vector<ast::Source>>;
using LockingRule = x3::rule<struct LockingTag>;
using ColumnRule = x3::rule<struct ColumnTag, ast::ColumnDefinition>;
using ConstraintRule = x3::rule<struct ConstraintTag, ast::Constraint>;
using CreateTableRule = x3::rule<struct CreateTableTag, ast::CreateTable>;
using TableOptionRule = x3::rule<struct TableOptionTag>;
using DmlRule = x3::rule<struct DmlTag, ast::Sql>;
using DdlRule = x3::rule<struct DdlTag, ast::Sql>;
using SupportCommandRule = x3::rule<struct SupportCommandTag, ast::Command>;
using TaskCommandRule = x3::rule<struct TaskCommandTag, ast::Command>;

inline constexpr TableNameRule table_name{"table_name"};  // types.cpp
inline constexpr NameListRule name_list{"name_list"};     // in parentheses
inline constexpr DataTypeRule data_type{"data_type"};
inline constexpr IntervalUnitsRule interval_units{"interval_units"};  // DAY(4) TO SECOND(2)
inline constexpr AttributeRule attribute{"attribute"};                // one of them; merge() joins it to others
inline constexpr ExpressionRule expression{"expression"};             // operators.cpp
inline constexpr OperandRule operand{"operand"};                      // what a comparison compares
inline constexpr PrimaryRule primary{"primary"};                      // primaries.cpp
inline constexpr SortKeyRule sort_key{"sort_key"};                    // queries.cpp
inline constexpr QueryRule query{"query"};
inline constexpr SourceRule source{"source"};
inline constexpr SourcesRule sources{"sources"};
inline constexpr LockingRule locking{"locking"};
inline constexpr ColumnRule column_definition{"column_definition"};  // columns.cpp
inline constexpr ConstraintRule table_constraint{"table_constraint"};
inline constexpr CreateTableRule create_table{"create_table"};  // create_table.cpp
inline constexpr TableOptionRule table_option{"table_option"};
inline constexpr DmlRule dml_statement{"dml_statement"};                 // dml.cpp
inline constexpr DdlRule ddl_statement{"ddl_statement"};                 // ddl.cpp
inline constexpr SupportCommandRule support_command{"support_command"};  // support_commands.cpp
inline constexpr TaskCommandRule task_command{"task_command"};           // task_commands.cpp

BOOST_SPIRIT_DECLARE(TableNameRule, NameListRule, DataTypeRule, IntervalUnitsRule, AttributeRule, ExpressionRule,
                     OperandRule, PrimaryRule, SortKeyRule, QueryRule, SourceRule, SourcesRule, LockingRule, ColumnRule,
                     ConstraintRule, CreateTableRule, TableOptionRule, DmlRule, DdlRule, SupportCommandRule,
                     TaskCommandRule)

void merge(ast::Attributes& attributes, ast::Attributes& more);

// Throws SpanError if this makes the tree too deep.
void add_argument(ast::Expr& parent, ast::Expr& argument);
// Makes `expr` the first argument of a new node, which takes its place.
void wrap(ast::Expr& expr, ast::Expr::Kind kind, std::string_view text);

inline constexpr auto argument = with(add_argument);

inline constexpr auto index_order = -quietly("ORDER BY"_k >> -"VALUES|HASH"_k >> -name_list);

// An expression with its text.
template <typename Subject>
constexpr auto quoted(const Subject& subject) {
  return node<ast::Quoted>(subject[([](auto& context) {
    ast::Expr& found = x3::_attr(context);
    x3::_val(context) = {.text = std::string(found.span.in(scanner_of(context).text()))};
    x3::_val(context).value = std::move(found);
  })]);
}

}  // namespace mload::grammar
