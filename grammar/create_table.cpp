// CREATE TABLE.
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::CreateTable;
using ast::Expr;
using ast::Index;

constexpr auto table_kind = "MULTISET"_k[set(&CreateTable::multiset, true)] |
                            "SET"_k[set(&CreateTable::multiset, false)] |
                            "VOLATILE"_k[set(&CreateTable::is_volatile, true)] |
                            "GLOBAL TEMPORARY"_k[set(&CreateTable::global_temporary, true)];

constexpr auto index =
    node<Index>(-"UNIQUE"_k[set(&Index::unique, true)] >> -"PRIMARY"_k[set(&Index::primary, true)] >> "INDEX"_k >>
                -name[set(&Index::name)] >> name_list[set(&Index::columns)] >> index_order);

constexpr auto add_word = with([](Expr& call, std::string_view word) { call.path.push_back({std::string(word)}); });
constexpr auto catch_all = "NO RANGE|NO CASE|UNKNOWN"_k[add_word] % "OR"_k;
constexpr auto bound = "*"_k >> node<Expr>(x3::eps)[argument] | operand[argument];
// A range without an end runs up to the next one, so that end is as good as open.
constexpr auto range = bound >>
                       ("AND"_k >> bound | node<Expr>(x3::eps[set(&Expr::kind, Expr::Kind::star)])[argument]) >>
                       -("EACH"_k >> operand);
constexpr auto partition_function = node<Expr>(
    x3::eps[set(&Expr::kind, Expr::Kind::call)] >>
    ("RANGE_N"_k[set(&Expr::text)] >> parenthesised(operand[argument] >> "BETWEEN"_k >> list_of(catch_all | range)) |
     "CASE_N"_k[set(&Expr::text)] >> parenthesised(list_of(catch_all | expression[argument]))));
constexpr auto partition_level = ("COLUMN"_k | quoted(node<Expr>(partition_function[become] |
                                                                 operand[become]))[push(&CreateTable::partitioning)]) >>
                                 -quietly("ADD"_k >> integer);

constexpr auto index_clause = "NO PRIMARY INDEX"_k[set(&CreateTable::no_primary_index, true)] |
                              index[push(&CreateTable::indexes)] |
                              "PARTITION BY"_k >>
                                  (&"( RANGE_N|( CASE_N|( COLUMN"_k >> parenthesised(list_of(partition_level)) |
                                   partition_level) |
                              "ON COMMIT"_k >> ("PRESERVE"_k[set(&CreateTable::preserves_rows, true)] | "DELETE"_k) >>
                                  "ROWS"_k;

constexpr auto element =
    quietly(table_constraint[push(&CreateTable::constraints)]) | column_definition[push(&CreateTable::columns)];
constexpr auto copy = "AS"_k >>
                      (parenthesised(query[set(&CreateTable::query)]) | table_name[set(&CreateTable::like)]) >>
                      "WITH"_k >> ("DATA"_k[set(&CreateTable::with_data, true)] | "NO DATA"_k) >>
                      -("AND"_k >> -"NO"_k >> "STATISTICS|STATS|STAT"_k);

}  // namespace

// None of these bears on the rows.
constexpr auto table_option_def = called(
    "a table option",
    -"NO|DUAL|LOCAL|NOT LOCAL"_k >> ("FALLBACK"_k >> -"PROTECTION"_k | -"BEFORE|AFTER"_k >> "JOURNAL"_k | "LOG"_k) |
        "WITH JOURNAL TABLE"_k >> "="_k >> table_name | "CHECKSUM|BLOCKCOMPRESSION|MAP"_k >> "="_k >> name |
        -"MINIMUM|MAXIMUM|DEFAULT|NO"_k >> "DATABLOCKSIZE|MERGEBLOCKRATIO|FREESPACE"_k >>
            -("="_k >> constant >> -"BYTES|KBYTES|KILOBYTES|PERCENT"_k) |
        "WITH"_k >> -"NO"_k >> -"CONCURRENT"_k >> "ISOLATED LOADING"_k >> -("FOR"_k >> name));

constexpr auto create_table_def =
    node<CreateTable>(("CREATE"_k >> *table_kind >> "TABLE"_k | "CT"_k) >> table_name[set(&CreateTable::table)] >>
                      *(","_k >> table_option) >> (parenthesised(list_of(element)) >> -quietly(copy) | copy) >>
                      *(-","_k >> called("an index", index_clause)));

BOOST_SPIRIT_DEFINE(table_option, create_table)
BOOST_SPIRIT_INSTANTIATE(TableOptionRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(CreateTableRule, Iterator, Context)

}  // namespace mload::grammar
