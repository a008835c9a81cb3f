// SELECT and what goes with it.
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::Query;
using ast::QueryTerm;
using ast::Select;
using ast::Source;

// Without AS, a word that can continue the statement is not an alias.
constexpr NameExcept bare_alias(
    "FROM|WHERE|GROUP|HAVING|QUALIFY|ORDER|UNION|INTERSECT|EXCEPT|MINUS|ON|INNER|LEFT|RIGHT|FULL|CROSS|JOIN|SET|USING|"
    "WHEN|"
    "WITH|ALL|ELSE|SAMPLE|LIMIT|INTO|AS|AND|OR|NOT|NATURAL");

constexpr auto select_item = node<ast::SelectItem>(
    quietly(node<ast::Expr>("*"_k[set(&ast::Expr::kind, ast::Expr::Kind::star)])[set(&ast::SelectItem::value)]) |
    expression[set(&ast::SelectItem::value)] >>
        -(quietly("AS"_k) >> name[set(&ast::SelectItem::alias)] | quietly(bare_alias)[set(&ast::SelectItem::alias)]));

constexpr auto clause = "FROM"_k >> sources[set(&Select::from)] | "WHERE"_k >> expression[set(&Select::where)] |
                        "GROUP BY"_k >> list_of(expression[push(&Select::group_by)]) |
                        "HAVING"_k >> expression[set(&Select::having)] |
                        "QUALIFY"_k >> expression[set(&Select::qualify)];

constexpr auto once = [](auto& context) {
  const Select& built = x3::_val(context);
  const std::string_view next = x3::_attr(context);
  x3::_pass(context) = next == "FROM"      ? built.from.empty()
                       : next == "WHERE"   ? !built.where
                       : next == "HAVING"  ? !built.having
                       : next == "QUALIFY" ? !built.qualify
                                           : built.group_by.empty();
};

constexpr auto select =
    node<Select>(called("SELECT", "SELECT|SEL"_k) >> -quietly("DISTINCT"_k[set(&Select::distinct, true)] | "ALL"_k) >>
                 -quietly("TOP"_k >> integer[set(&Select::top)]) >> list_of(select_item[push(&Select::items)]) >>
                 *(&"FROM|WHERE|GROUP BY|HAVING|QUALIFY"_k[once] >> clause));

constexpr auto term_body = select[set(&QueryTerm::select)] | parenthesised(query[set(&QueryTerm::nested)]);
constexpr auto set_operator =
    quietly("UNION|INTERSECT|EXCEPT"_k[set(&QueryTerm::op)] | "MINUS"_k[set(&QueryTerm::op, "EXCEPT")]) >>
    -"ALL"_k[set(&QueryTerm::all, true)];

constexpr auto common_table =
    node<ast::CommonTable>(name[set(&ast::CommonTable::name)] >> -name_list[set(&ast::CommonTable::columns)] >>
                           "AS"_k >> parenthesised(query[set(&ast::CommonTable::query)]));

constexpr auto join_kind =
    quietly("INNER|CROSS"_k[set(&Source::join)] >> "JOIN"_k | "JOIN"_k[set(&Source::join, "INNER")] |
            "LEFT|RIGHT|FULL"_k[set(&Source::join)] >> -"OUTER"_k >> "JOIN"_k);
constexpr auto keep_join = with([](Source& joined, Source& found) {
  found.join = joined.join;
  joined = std::move(found);
});
constexpr auto joined_source =
    node<Source>(join_kind >> source[keep_join] >> -("ON"_k >> expression[set(&Source::on)]));

}  // namespace

constexpr auto sort_key_def = node<ast::SortKey>(expression[set(&ast::SortKey::value)] >>
                                                 -quietly("ASC"_k | "DESC"_k[set(&ast::SortKey::descending, true)]) >>
                                                 -quietly("NULLS FIRST"_k[set(&ast::SortKey::nulls_first, true)] |
                                                          "NULLS LAST"_k[set(&ast::SortKey::nulls_first, false)]));

constexpr auto source_def =
    nested("a table's name",
           node<Source>((&"( SELECT|( SEL|( WITH|( ( SELECT|( ( SEL"_k >> parenthesised(query[set(&Source::query)]) |
                         !"( ( SELECT|( ( SEL"_k >> parenthesised(sources[set(&Source::nested)]) |
                         table_name[set(&Source::table)]) >>
                        -((quietly("AS"_k) >> name[set(&Source::alias)] | quietly(bare_alias)[set(&Source::alias)]) >>
                          -quietly(name_list[set(&Source::columns)]))));

constexpr auto sources_def = source[append] >> *(quietly(","_k) >> source[append] | joined_source[append]);

constexpr auto query_def =
    nested("SELECT", node<Query>(-("WITH"_k >> -"RECURSIVE"_k[set(&Query::recursive, true)] >>
                                   list_of(common_table[push(&Query::with)])) >>
                                 node<QueryTerm>(term_body)[push(&Query::terms)] >>
                                 *node<QueryTerm>(set_operator >> term_body)[push(&Query::terms)] >>
                                 -("ORDER BY"_k >> list_of(sort_key[push(&Query::order_by)]))));

constexpr auto locking_def =
    quietly(*("LOCKING|LOCK"_k >> -"TABLE|ROW|VIEW|DATABASE"_k >> -(!"FOR|IN"_k >> table_name) >> -"FOR|IN"_k >>
              "ACCESS|READ|WRITE|SHARE|EXCLUSIVE|EXCL|CHECKSUM"_k >> -"MODE"_k >> -"NOWAIT"_k));

BOOST_SPIRIT_DEFINE(sort_key, source, sources, query, locking)
BOOST_SPIRIT_INSTANTIATE(SortKeyRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(SourceRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(SourcesRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(QueryRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(LockingRule, Iterator, Context)

}  // namespace mload::grammar
