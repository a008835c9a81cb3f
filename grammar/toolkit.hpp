#pragma once

#include <boost/spirit/home/x3/auxiliary/eps.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/nonterminal/rule.hpp>
#include <boost/spirit/home/x3/operator.hpp>

#include <memory>
#include <type_traits>
#include <utility>

#include "grammar/scanner.hpp"

// The Spirit X3 terminals, directives and actions that the grammar is written in. Private to grammar/.
//
// Clauses come in any order, so trees are filled by actions, not by position: node<T>(...) makes a T, and
// [set(&T::member)] or [push(&T::list)] within it stores what a parser found.
namespace mload::grammar {

namespace x3 = boost::spirit::x3;

struct ScannerTag;
using Context = x3::context<ScannerTag, Scanner>;

template <typename AnyContext>
Scanner& scanner_of(const AnyContext& context) {
  return x3::get<ScannerTag>(context);
}

template <typename From, typename To>
void give(From&& value, To& attribute) {
  if constexpr (!std::is_same_v<std::remove_const_t<To>, x3::unused_type>) attribute = std::forward<From>(value);
}

// ---- Terminals

template <typename Found, bool (Scanner::*Read)(Iterator&, std::string_view, Found&)>
struct Token : x3::parser<Token<Found, Read>> {
  using attribute_type = Found;
  static constexpr bool has_attribute = true;

  constexpr explicit Token(std::string_view detail = {}) : detail(detail) {}

  template <typename AnyContext, typename Node, typename Attribute>
  bool parse(Iterator& first, const Iterator& /*last*/, const AnyContext& context, Node& /*node*/,
             Attribute& attribute) const {
    Found found{};
    if (!(scanner_of(context).*Read)(first, detail, found)) return false;
    give(std::move(found), attribute);
    return true;
  }

  std::string_view detail;
};

using Keyword = Token<std::string_view, &Scanner::keyword>;
using NameExcept = Token<ast::Name, &Scanner::name>;
using LogonPart = Token<ast::Name, &Scanner::logon_part>;

constexpr Keyword operator""_k(const char* spelling, std::size_t size) { return Keyword({spelling, size}); }

inline constexpr NameExcept name;
inline constexpr Token<ast::Name, &Scanner::string> string;
inline constexpr Token<ast::Name, &Scanner::file_name> file_name;
inline constexpr Token<ast::Name, &Scanner::anything> anything;
inline constexpr Token<std::int64_t, &Scanner::integer> integer;
inline constexpr Token<ast::Expr, &Scanner::constant> constant;

// ---- Directives

template <typename T, typename Subject>
struct Node : x3::unary_parser<Subject, Node<T, Subject>> {
  using attribute_type = T;
  static constexpr bool has_attribute = true;
  static constexpr bool has_action = false;  // its actions fill its own T, so a rule may take that as its value

  constexpr explicit Node(const Subject& subject) : x3::unary_parser<Subject, Node>(subject) {}

  template <typename AnyContext, typename Outer, typename Attribute>
  bool parse(Iterator& first, const Iterator& last, const AnyContext& context, Outer& /*outer*/,
             Attribute& attribute) const {
    const Iterator start = first;
    T built{};
    if (!this->subject.parse(first, last, context, built, x3::unused)) return false;
    if constexpr (requires { built.span = Span{}; }) built.span = scanner_of(context).span(start, first);
    give(std::move(built), attribute);
    return true;
  }
};

// Builds a T, with its span if it has one.
template <typename T, typename Subject>
constexpr auto node(const Subject& subject) {
  return Node<T, Subject>(subject);
}

template <typename Subject, bool Nests>
struct Labelled : x3::unary_parser<Subject, Labelled<Subject, Nests>> {
  static constexpr bool is_pass_through_unary = true;

  constexpr Labelled(std::string_view label, const Subject& subject)
      : x3::unary_parser<Subject, Labelled>(subject), label(label) {}

  template <typename AnyContext, typename Outer, typename Attribute>
  bool parse(Iterator& first, const Iterator& last, const AnyContext& context, Outer& outer,
             Attribute& attribute) const {
    Scanner& scanner = scanner_of(context);
    const Iterator start = first;
    const std::size_t mark = scanner.begin_label(start);
    if constexpr (Nests) scanner.enter(start);
    const bool parsed = this->subject.parse(first, last, context, outer, attribute);
    if constexpr (Nests) scanner.leave();
    scanner.end_label(start, mark, label);
    return parsed;
  }

  std::string_view label;
};

// The label completes the sentence "expected ...".
template <typename Subject>
constexpr auto called(std::string_view label, const Subject& subject) {
  return Labelled<Subject, false>(label, subject);
}

// For what could follow almost anything, and so would only clutter a message.
template <typename Subject>
constexpr auto quietly(const Subject& subject) {
  return called("", subject);
}

template <typename Subject>
struct Lookahead : x3::unary_parser<Subject, Lookahead<Subject>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit Lookahead(const Subject& subject) : x3::unary_parser<Subject, Lookahead>(subject) {}

  template <typename AnyContext, typename Outer, typename Attribute>
  bool parse(Iterator first, const Iterator& last, const AnyContext& context, Outer& outer, Attribute&) const {
    Scanner& scanner = scanner_of(context);
    const Scanner saved = scanner;
    const bool parsed = this->subject.parse(first, last, context, outer, x3::unused);
    scanner = saved;
    return parsed;
  }
};

// Holds if `subject` comes next. Unlike Spirit's &, it leaves no trace in a syntax error.
template <typename Subject>
constexpr auto before(const Subject& subject) {
  return Lookahead<Subject>(subject);
}

// As called(), for a parser that recurses: the depth is limited.
template <typename Subject>
constexpr auto nested(std::string_view label, const Subject& subject) {
  return Labelled<Subject, true>(label, subject);
}

template <typename Subject>
constexpr auto parenthesised(const Subject& subject) {
  return "("_k >> subject >> ")"_k;
}

template <typename Subject>
constexpr auto list_of(const Subject& subject) {
  return subject % ","_k;
}

// ---- Actions

// Calls `function` with the node being built and with what was found.
template <typename Function>
constexpr auto with(Function function) {
  return [function](auto& context) { function(x3::_val(context), x3::_attr(context)); };
}

template <typename Member, typename Found>
void store(Member& member, Found& found) {
  if constexpr (std::is_assignable_v<Member&, Found&&>) {
    member = std::move(found);
  } else if constexpr (requires { member = std::make_shared<Found>(); }) {
    member = std::make_shared<Found>(std::move(found));
  } else {
    member = std::move(found.text);
  }
}

template <typename T, typename Member>
constexpr auto set(Member T::* member) {
  return with([member](T& built, auto& found) { store(built.*member, found); });
}

template <typename T, typename Member, typename Constant>
constexpr auto set(Member T::* member, Constant value) {
  return with([member, value](T& built, const auto&) { built.*member = value; });
}

template <typename T, typename List>
constexpr auto push(List T::* member) {
  return with([member](T& built, auto& found) { (built.*member).push_back(std::move(found)); });
}

// What was found is the node.
inline constexpr auto become = with([](auto& built, auto& found) { built = std::move(found); });
// The node is a list, and what was found joins it.
inline constexpr auto append = with([](auto& built, auto& found) { built.push_back(std::move(found)); });

}  // namespace mload::grammar
