// What operators apply to: constants, names, calls, CASE and CAST.
#include <algorithm>

#include "grammar/lexis.hpp"
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::Expr;
using Kind = Expr::Kind;

constexpr auto is(Kind kind) { return x3::eps[set(&Expr::kind, kind)]; }
constexpr auto absent = node<Expr>(x3::eps);
constexpr NameExcept word("AND|BETWEEN|EQ|GE|GT|IN|IS|LE|LIKE|LT|NE|NOT|OR|SELECT|CASE|CAST");

constexpr auto typed = with([](Expr& expr, ast::DataType& type) {
  expr.attributes = std::make_shared<ast::Attributes>(ast::Attributes{.type = std::move(type)});
});
constexpr auto add_text = with([](Expr& expr, ast::Name& text) { expr.text += text.text; });

constexpr auto datetime_literal =
    node<Expr>(node<ast::DataType>("DATE|TIMESTAMP|TIME"_k[set(&ast::DataType::name)])[typed] >>
               quietly(string[add_text]) >> is(Kind::literal));
constexpr auto interval_literal = node<Expr>("INTERVAL"_k >> quietly(-"-"_k[set(&Expr::text)] >> string[add_text]) >>
                                             interval_units[typed] >> is(Kind::literal));

constexpr auto branches = +("WHEN"_k >> expression[argument] >> "THEN"_k >> expression[argument]);
constexpr auto choice =
    node<Expr>("CASE"_k >> is(Kind::choice) >> (&"WHEN"_k >> absent[argument] | expression[argument]) >> branches >>
               ("ELSE"_k >> expression[argument] | absent[argument]) >> "END"_k);

constexpr auto cast = node<Expr>("CAST"_k >> is(Kind::ansi_cast) >>
                                 parenthesised(expression[argument] >> "AS"_k >>
                                               node<ast::Attributes>(+attribute[with(merge)])[set(&Expr::attributes)]));

// Calls with words between their arguments become ordinary ones.
constexpr auto swap_arguments = with([](Expr& call, const auto&) { std::ranges::reverse(call.arguments); });
constexpr auto trim_side = with([](Expr& call, std::string_view side) {
  call.text = side == "BOTH" ? "TRIM" : side == "LEADING" ? "LTRIM" : "RTRIM";
});
constexpr auto trim = "TRIM"_k[set(&Expr::text)] >>
                      parenthesised(-quietly("BOTH|LEADING|TRAILING"_k[trim_side]) >> -quietly("FROM"_k) >>
                                    expression[argument] >>
                                    -("FROM"_k >> expression[argument] >> x3::eps[swap_arguments]));
constexpr auto substring = "SUBSTRING|SUBSTR"_k[set(&Expr::text)] >>
                           parenthesised(expression[argument] >> "FROM|,"_k >> expression[argument] >>
                                         -("FOR|,"_k >> expression[argument]));
constexpr auto position = "POSITION"_k[set(&Expr::text, "INDEX")] >>
                          parenthesised(nested("an expression", operand)[argument] >> "IN"_k >> expression[argument] >>
                                        x3::eps[swap_arguments]);
constexpr auto extract = "EXTRACT"_k >> parenthesised("YEAR|MONTH|DAY|HOUR|MINUTE|SECOND"_k[set(&Expr::text)] >>
                                                      "FROM"_k >> expression[argument]);
constexpr auto worded_call = node<Expr>(is(Kind::call) >> (trim | substring | position | extract));

constexpr auto frame_bound =
    node<ast::FrameBound>("CURRENT ROW"_k[set(&ast::FrameBound::side)] |
                          ("UNBOUNDED"_k | integer[set(&ast::FrameBound::rows)]) >>
                              "PRECEDING|FOLLOWING"_k[set(&ast::FrameBound::side)])[push(&ast::Window::frame)];
constexpr auto window = node<ast::Window>(
    "OVER"_k >> parenthesised(-("PARTITION BY"_k >> list_of(expression[push(&ast::Window::partition)])) >>
                              -("ORDER BY"_k >> list_of(sort_key[push(&ast::Window::order)])) >>
                              -("ROWS"_k >> ("BETWEEN"_k >> frame_bound >> "AND"_k >> frame_bound | frame_bound))));

constexpr auto function_name = with([](Expr& call, ast::Name& found) {
  std::ranges::transform(found.text, found.text.begin(), upper);
  call.text = found.text;
  call.path = {std::move(found)};
});
constexpr auto star = node<Expr>("*"_k >> is(Kind::star));
// After a name, a parenthesis that holds only a type or attributes is a cast. A failed call of a worded function
// is not tried again, or nesting them would take exponential time.
constexpr auto call =
    node<Expr>(!"TRIM|SUBSTRING|SUBSTR|POSITION|EXTRACT"_k >> -"SYSLIB .|TD_SYSFNLIB ."_k >> word[function_name] >>
               is(Kind::call) >> quietly(!parenthesised(list_of(attribute)) >> "("_k) >>
               (quietly(star[argument]) |
                -quietly("DISTINCT"_k[set(&Expr::distinct, true)] | "ALL"_k) >> -list_of(expression[argument])) >>
               ")"_k >> -quietly(window[set(&Expr::window)]));

constexpr auto path = node<Expr>(is(Kind::name) >> word[push(&Expr::path)] >>
                                 *quietly("."_k >> (name[push(&Expr::path)] | "*"_k[set(&Expr::kind, Kind::star)])));
constexpr auto field = node<Expr>(":"_k >> is(Kind::field) >> called("a field's name", name)[push(&Expr::path)]);

constexpr auto exists =
    node<Expr>("EXISTS"_k[set(&Expr::text)] >> is(Kind::subquery) >> parenthesised(query[set(&Expr::query)]));
constexpr auto subquery =
    node<Expr>(is(Kind::subquery) >> parenthesised(&quietly("SELECT|SEL|WITH"_k) >> query[set(&Expr::query)]));

constexpr auto join_row = with([](Expr& row, Expr& next) {
  if (!row.is_operation("ROW")) wrap(row, Kind::operation, "ROW");
  add_argument(row, next);
});
constexpr auto as_interval = with([](Expr& expr, ast::DataType& type) {
  wrap(expr, Kind::difference, "");
  expr.attributes = std::make_shared<ast::Attributes>(ast::Attributes{.type = std::move(type)});
});
constexpr auto is_subtraction = [](auto& context) { x3::_pass(context) = x3::_val(context).is_operation("-"); };
// (a - b) DAY, or (a - b DAY)
constexpr auto units = -quietly(x3::eps[is_subtraction] >> interval_units[as_interval]);
constexpr auto group = node<Expr>(parenthesised(!quietly("SELECT|SEL|WITH"_k) >> expression[become] >> units >>
                                                *quietly(","_k >> expression[join_row])) >>
                                  units);

}  // namespace

constexpr auto primary_def = constant[become] | field[become] | node<Expr>("NULL"_k >> is(Kind::null))[become] |
                             subquery[become] | group[become] | choice[become] | cast[become] | exists[become] |
                             datetime_literal[become] | interval_literal[become] | worded_call[become] | call[become] |
                             path[become];

BOOST_SPIRIT_DEFINE(primary)
BOOST_SPIRIT_INSTANTIATE(PrimaryRule, Iterator, Context)

}  // namespace mload::grammar
