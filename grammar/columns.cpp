// Definitions of columns and constraints.
#include <fmt/format.h>

#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::ColumnDefinition;
using ast::Constraint;
using ast::Identity;
using Kind = Constraint::Kind;

constexpr auto constraint_name = -quietly("CONSTRAINT"_k >> name[set(&Constraint::name)]);
constexpr auto check = "CHECK"_k >> parenthesised(quoted(expression)[set(&Constraint::check)]);
constexpr auto key =
    "PRIMARY KEY"_k[set(&Constraint::kind, Kind::primary_key)] | "UNIQUE"_k[set(&Constraint::kind, Kind::unique)];
constexpr auto references = "REFERENCES"_k[set(&Constraint::kind, Kind::foreign_key)] >>
                            -("WITH NO CHECK OPTION"_k[set(&Constraint::enforced, false)] | "WITH CHECK OPTION"_k) >>
                            table_name[set(&Constraint::parent)] >> -name_list[set(&Constraint::parent_columns)];

// "BETWEEN 1 AND 9" on a column is a CHECK.
constexpr auto add_range = [](auto& context) {
  ColumnDefinition& column = x3::_val(context);
  ast::Expr& range = x3::_attr(context);
  range.kind = ast::Expr::Kind::operation;
  range.arguments.insert(range.arguments.begin(),
                         {.kind = ast::Expr::Kind::name, .path = {column.name}, .span = column.name.span});
  const std::string_view text = scanner_of(context).text();
  column.constraints.push_back(
      {.check = {range, fmt::format("{} {}", column.name.span.in(text), range.span.in(text))}, .span = range.span});
};
constexpr auto range =
    node<ast::Expr>("BETWEEN"_k[set(&ast::Expr::text)] >> operand[argument] >> "AND"_k >> operand[argument]);

constexpr auto negate = with([](std::int64_t& number, std::int64_t digits) { number = -digits; });
constexpr auto signed_integer = node<std::int64_t>("-"_k >> integer[negate] | -"+"_k >> integer[become]);
constexpr auto identity = node<Identity>(
    "GENERATED"_k >> ("ALWAYS"_k[set(&Identity::always, true)] | "BY DEFAULT"_k) >> "AS IDENTITY"_k >>
    -parenthesised(*("START WITH"_k >> signed_integer[set(&Identity::start)] |
                     "INCREMENT BY"_k >> signed_integer[set(&Identity::step)] | "MINVALUE|MAXVALUE"_k >> constant |
                     "MINVALUE -|MAXVALUE -"_k >> constant | "NO MINVALUE|NO MAXVALUE|NO CYCLE|CYCLE|,"_k)));

constexpr auto compress = "COMPRESS"_k >>
                              -(parenthesised(list_of(operand)) | "NULL"_k | -"-|DATE|TIMESTAMP|TIME"_k >> constant) |
                          "NO COMPRESS"_k;

constexpr auto add_attribute =
    with([](ColumnDefinition& column, ast::Attributes& found) { merge(column.attributes, found); });
constexpr auto column_attribute = "NOT NULL"_k[set(&ColumnDefinition::not_null, true)] |
                                  "NULL"_k[set(&ColumnDefinition::not_null, false)] |
                                  "WITH DEFAULT"_k[set(&ColumnDefinition::with_default, true)] |
                                  "DEFAULT"_k >> quoted(operand)[set(&ColumnDefinition::default_value)] |
                                  attribute[add_attribute] | identity[set(&ColumnDefinition::identity)] | compress
                                  | range[add_range] |
                                  node<Constraint>(constraint_name >>
                                                   (check | key | references))[push(&ColumnDefinition::constraints)];

}  // namespace

constexpr auto column_definition_def =
    node<ColumnDefinition>(called("a column's name", name)[set(&ColumnDefinition::name)] >>
                           *called("a data type or an attribute", column_attribute));

constexpr auto table_constraint_def =
    node<Constraint>(constraint_name >> (check | key >> name_list[set(&Constraint::columns)] |
                                         "FOREIGN KEY"_k >> name_list[set(&Constraint::columns)] >> references));

BOOST_SPIRIT_DEFINE(column_definition, table_constraint)
BOOST_SPIRIT_INSTANTIATE(ColumnRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(ConstraintRule, Iterator, Context)

}  // namespace mload::grammar
