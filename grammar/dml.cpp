// INSERT, UPDATE, DELETE and MERGE.
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::Delete;
using ast::Insert;
using ast::Merge;
using ast::Update;

constexpr auto column = node<ast::Name>(called("a column's name", name)[become] >> *quietly("."_k >> name[become]));
constexpr auto assignment =
    node<ast::Assignment>(column[set(&ast::Assignment::column)] >> "="_k >> expression[set(&ast::Assignment::value)]);

constexpr auto add_named_value = with([](Insert& insert, ast::Assignment& found) {
  insert.columns.push_back(std::move(found.column));
  insert.values.push_back(std::move(found.value));
});
constexpr auto value = (quietly("DEFAULT"_k >> &",|)"_k) | quietly(&",|)"_k)) >>
                           node<ast::Expr>(x3::eps)[push(&Insert::values)] |
                       expression[push(&Insert::values)];
constexpr auto values = "("_k >> (&quietly(name >> "="_k) >> list_of(assignment[add_named_value]) | list_of(value)) >>
                        ")"_k;
constexpr auto starts_query = &quietly("SELECT|SEL|WITH|( SELECT|( SEL|( WITH"_k);
constexpr auto column_list = node<ast::Names>(parenthesised(list_of(column[append])));

// Without VALUES or a query after it, the list in parentheses holds values.
constexpr auto insert_body = -(&(column_list >> ("VALUES"_k | starts_query)) >> column_list[set(&Insert::columns)]) >>
                             (starts_query >> query[set(&Insert::query)] | -"VALUES"_k >> values);

constexpr auto insert = node<Insert>("INSERT|INS"_k >> -"INTO"_k >> table_name[set(&Insert::table)] >>
                                     (quietly(". *"_k)[set(&Insert::all_fields, true)] | insert_body));

constexpr NameExcept bare_alias("FROM|SET|WHERE|ALL|USING|AS");

template <typename Statement>
constexpr auto target() {
  return table_name[set(&Statement::table)] >>
         -(quietly("AS"_k) >> name[set(&Statement::alias)] | quietly(bare_alias)[set(&Statement::alias)]);
}

constexpr auto update = node<Update>("UPDATE|UPD"_k >> target<Update>() >> -("FROM"_k >> sources[set(&Update::from)]) >>
                                     "SET"_k >> list_of(assignment[push(&Update::assignments)]) >>
                                     -("WHERE"_k >> expression[set(&Update::where)] | "ALL"_k) >>
                                     -quietly("ELSE"_k >> insert[set(&Update::else_insert)]));

constexpr auto erase = node<Delete>("DELETE|DEL"_k >> !"DATABASE|USER"_k >> -"FROM"_k >> target<Delete>() >>
                                    -(quietly("FROM|,"_k) >> sources[set(&Delete::from)]) >>
                                    -("WHERE"_k >> expression[set(&Delete::where)] | "ALL"_k));

constexpr auto values_source = "VALUES"_k >> parenthesised(list_of(expression[push(&Merge::source_values)])) >>
                               node<ast::Source>(-"AS"_k >> name[set(&ast::Source::alias)] >>
                                                 name_list[set(&ast::Source::columns)])[set(&Merge::source)];
constexpr auto when = "WHEN MATCHED THEN"_k >>
                          ("UPDATE|UPD"_k >> "SET"_k >> list_of(assignment[push(&Merge::assignments)]) |
                           "DELETE|DEL"_k[set(&Merge::deletes, true)]) |
                      "WHEN NOT MATCHED THEN"_k >> node<Insert>("INSERT|INS"_k >> insert_body)[set(&Merge::insert)];
constexpr auto merge_statement = node<Merge>("MERGE"_k >> -"INTO"_k >> target<Merge>() >> "USING"_k >>
                                             (values_source | source[set(&Merge::source)]) >> "ON"_k >>
                                             expression[set(&Merge::on)] >> when >> -when);

}  // namespace

constexpr auto dml_statement_def = locking >> (insert[become] | update[become] | erase[become] |
                                               merge_statement[become] | query[become]);

BOOST_SPIRIT_DEFINE(dml_statement)
BOOST_SPIRIT_INSTANTIATE(DmlRule, Iterator, Context)

}  // namespace mload::grammar
