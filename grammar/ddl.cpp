// The other statements that define things, and those with no effect on data.
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::CreateView;
using ast::Index;
using Action = ast::AlterTable::Action;

constexpr auto closed_ranges = node<ast::Expr>(list_of(operand >> "AND"_k >> operand >> -("EACH"_k >> operand)));
constexpr auto add_range = "MODIFY"_k[set(&Action::kind, Action::Kind::add_range)] >>
                           -("PRIMARY INDEX"_k >> -name_list) >> "ADD RANGE BETWEEN"_k >>
                           quoted(closed_ranges)[set(&Action::ranges)];
constexpr auto action =
    node<Action>(add_range |
                 "ADD"_k >> (table_constraint[set(&Action::constraint)] >>
                                 x3::eps[set(&Action::kind, Action::Kind::add_constraint)] |
                             column_definition[set(&Action::column)]) |
                 "DROP CONSTRAINT"_k[set(&Action::kind, Action::Kind::drop_constraint)] >> name[set(&Action::name)] |
                 "DROP"_k[set(&Action::kind, Action::Kind::drop_column)] >> name[set(&Action::name)] |
                 "RENAME"_k[set(&Action::kind, Action::Kind::rename_column)] >> name[set(&Action::name)] >> "TO|AS"_k >>
                     name[set(&Action::new_name)]);
constexpr auto alter_table =
    node<ast::AlterTable>("ALTER TABLE"_k >> table_name[set(&ast::AlterTable::table)] >>
                          +(-","_k >> (action[push(&ast::AlterTable::actions)] | table_option)));

constexpr auto view_body = locking >> query[set(&CreateView::query)];
constexpr auto create_view = node<CreateView>(
    ("CREATE VIEW|CV"_k | "REPLACE VIEW"_k[set(&CreateView::replaces, true)]) >> table_name[set(&CreateView::view)] >>
    -name_list[set(&CreateView::columns)] >> "AS"_k >> (&"( LOCKING|( LOCK"_k >> parenthesised(view_body) | view_body));

constexpr auto drop = node<ast::Drop>("DROP"_k >> ("TABLE"_k | "VIEW"_k[set(&ast::Drop::view, true)]) >>
                                      table_name[set(&ast::Drop::table)]);
constexpr auto rename = node<ast::Rename>("RENAME"_k >> "TABLE|VIEW"_k >> table_name[set(&ast::Rename::table)] >>
                                          "TO|AS"_k >> table_name[set(&ast::Rename::to)]);

constexpr auto new_index =
    node<Index>(-"UNIQUE"_k[set(&Index::unique, true)] >> "INDEX"_k >> -name[set(&Index::name)] >> -quietly("ALL"_k) >>
                name_list[set(&Index::columns)] >> index_order);
constexpr auto create_index =
    node<ast::CreateIndex>("CREATE"_k >> list_of(new_index[push(&ast::CreateIndex::indexes)]) >> "ON"_k >>
                           table_name[set(&ast::CreateIndex::table)]);
constexpr auto drop_index =
    node<ast::DropIndex>("DROP"_k >> "INDEX"_k >> node<Index>(name_list[set(&Index::columns)] >> index_order |
                                                              name[set(&Index::name)])[set(&ast::DropIndex::index)] >>
                         "ON"_k >> table_name[set(&ast::DropIndex::table)]);

constexpr auto create_database =
    node<ast::CreateDatabase>("CREATE"_k >> "DATABASE"_k >> name[set(&ast::CreateDatabase::name)] >> anything);
constexpr auto database = node<ast::Database>(-"SET SESSION|SS"_k >> "DATABASE"_k >> name[set(&ast::Database::name)]);

constexpr auto dateform =
    node<ast::SessionDateform>("SET SESSION|SS"_k >> "DATEFORM"_k >> "="_k >>
                               ("ANSIDATE"_k[set(&ast::SessionDateform::ansi, true)] | "INTEGERDATE"_k));

constexpr auto statistics_of =
    list_of(-"UNIQUE"_k >> "COLUMN|INDEX"_k >> (name_list | name >> -name_list) >> -("AS"_k >> name));
constexpr auto collect = node<ast::CollectStatistics>(
    "COLLECT"_k >> -"SUMMARY"_k >> "STATISTICS|STATS|STAT"_k >>
    -("USING"_k >> +(NameExcept("COLUMN|INDEX|UNIQUE|ON") | constant)) >> -statistics_of >> -"ON"_k >> -"TEMPORARY"_k >>
    table_name[set(&ast::CollectStatistics::table)] >> -statistics_of);

constexpr auto comment = node<ast::Comment>(
    "COMMENT"_k >> -"ON"_k >> -"TABLE|VIEW|COLUMN|DATABASE|USER|MACRO"_k[set(&ast::Comment::object)] >>
    name[push(&ast::Comment::path)] % "."_k >> -(-"AS|IS"_k >> string[set(&ast::Comment::text)]));

constexpr auto release = node<ast::ReleaseMload>(
    "RELEASE"_k >> "MLOAD"_k >> list_of(table_name[push(&ast::ReleaseMload::tables)]) >> -"IN APPLY"_k);

constexpr auto inert = node<ast::Inert>(
    quietly(
        "SET QUERY_BAND|SET ROLE|SET SESSION ACCOUNT|SET SESSION CHARACTERISTICS|SET SESSION COLLATION ASCII|"
        "SET SESSION COLLATION HOST|GRANT|REVOKE|GIVE|CHECKPOINT|MODIFY DATABASE|MODIFY USER|DROP STATISTICS|DROP STATS|DROP STAT|DIAGNOSTIC"_k) >>
    anything);

}  // namespace

constexpr auto ddl_statement_def = drop[become] | create_table[become] | alter_table[become] | create_view[become] |
                                   rename[become] | create_index[become] | drop_index[become] |
                                   create_database[become] | database[become] | dateform[become] | collect[become] |
                                   comment[become] | release[become] | inert[become];

BOOST_SPIRIT_DEFINE(ddl_statement)
BOOST_SPIRIT_INSTANTIATE(DdlRule, Iterator, Context)

}  // namespace mload::grammar
