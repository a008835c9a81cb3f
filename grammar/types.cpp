// Names of tables, data types and their attributes.
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::Attributes;
using ast::DataType;

constexpr auto qualify =
    with([](ast::TableName& table, ast::Name& last) { table.database = std::exchange(table.name, std::move(last)); });

constexpr auto multiply_length = with([](DataType& type, std::string_view unit) {
  type.numbers.back() = std::min<std::int64_t>(type.numbers.back(), 1 << 30) << (unit == "K"   ? 10
                                                                                 : unit == "M" ? 20
                                                                                               : 30);
});

constexpr auto type_number = integer[push(&DataType::numbers)] >> -quietly("K|M|G"_k[multiply_length]) |
                             "*"_k[with([](DataType& type, std::string_view) { type.numbers.push_back(-1); })];
constexpr auto numbers = -parenthesised(list_of(type_number));
constexpr auto zone = -"WITH TIME ZONE"_k[set(&DataType::zoned, true)];
constexpr auto unit = "YEAR|MONTH|DAY|HOUR|MINUTE|SECOND"_k;

constexpr auto plain_type_name =
    "BYTEINT|SMALLINT|INTEGER|INT|BIGINT|DECIMAL|DEC|NUMERIC|NUMBER|FLOAT|REAL|DOUBLE PRECISION|CHARACTER VARYING|CHAR "
    "VARYING|"
    "CHARACTER LARGE OBJECT|CHARACTER|CHAR|VARCHAR|LONG VARCHAR|CLOB|JSON|XML|BYTE|VARBYTE|BLOB|BINARY LARGE "
    "OBJECT|GRAPHIC|"
    "VARGRAPHIC|LONG VARGRAPHIC|DATE"_k;

}  // namespace

constexpr auto table_name_def = called(
    "a table's name", node<ast::TableName>(name[set(&ast::TableName::name)] >> -quietly("."_k >> name[qualify])));

constexpr auto name_list_def = parenthesised(list_of(name[append]));

constexpr auto interval_units_def =
    node<DataType>(x3::eps[set(&DataType::name, "INTERVAL")] >> unit[set(&DataType::first_unit)] >> numbers >>
                   -("TO"_k >> unit[set(&DataType::last_unit)] >> -parenthesised(integer[set(&DataType::fraction)])));

constexpr auto data_type_def =
    called("a data type",
           node<DataType>(!quietly("CHARACTER SET|CHAR SET"_k) >> plain_type_name[set(&DataType::name)] >> numbers |
                          "TIMESTAMP|TIME"_k[set(&DataType::name)] >> numbers >> zone |
                          "INTERVAL"_k >> interval_units[become] |
                          "PERIOD"_k[set(&DataType::name)] >>
                              parenthesised("DATE|TIMESTAMP|TIME"_k[set(&DataType::first_unit)] >> numbers >> zone)));

constexpr auto attribute_def =
    called("a data type or an attribute",
           node<Attributes>("FORMAT"_k >> string[set(&Attributes::format)] | "TITLE"_k >> string |
                            "NAMED"_k >> name[set(&Attributes::named)] |
                            "NOT CASESPECIFIC|NOT CS"_k[set(&Attributes::case_specific, false)] |
                            "CASESPECIFIC|CS"_k[set(&Attributes::case_specific, true)] |
                            "UPPERCASE|UC"_k[set(&Attributes::uppercase, true)] |
                            "CHARACTER SET|CHAR SET"_k >>
                                "LATIN|UNICODE|GRAPHIC|KANJISJIS|KANJI1"_k[set(&Attributes::character_set)] |
                            data_type[set(&Attributes::type)]));

BOOST_SPIRIT_DEFINE(table_name, name_list, interval_units, data_type, attribute)
BOOST_SPIRIT_INSTANTIATE(TableNameRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(NameListRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(IntervalUnitsRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(DataTypeRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(AttributeRule, Iterator, Context)

void merge(ast::Attributes& attributes, ast::Attributes& more) {
  if (more.type && attributes.type) throw SpanError(more.span, "there is a data type here already");
  if (more.type) attributes.type = std::move(more.type);
  if (more.format) attributes.format = std::move(more.format);
  if (more.case_specific) attributes.case_specific = more.case_specific;
  if (!more.character_set.empty()) attributes.character_set = std::move(more.character_set);
  if (!more.named.text.empty()) attributes.named = std::move(more.named);
  attributes.uppercase |= more.uppercase;
  attributes.span = {attributes.span.end == 0 ? more.span.begin : attributes.span.begin, more.span.end};
}

}  // namespace mload::grammar
