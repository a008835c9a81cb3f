// The commands that steer a job.
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::Accept;
using ast::Ignore;
using ast::Logon;
using ast::Route;

constexpr auto variable = called("a variable's name", name);

// FILE may be left out.
template <typename Action>
constexpr auto file(Action action) {
  return "FILE"_k >> file_name[action] | file_name[action];
}

constexpr auto first_was_tdpid =
    with([](Logon& logon, ast::Name& user) { logon.tdpid = std::exchange(logon.user, std::move(user)); });
constexpr auto logon =
    node<Logon>("LOGON"_k >> LogonPart("/,")[set(&Logon::user)] >> -("/"_k >> LogonPart(",")[first_was_tdpid]) >>
                -(","_k >> LogonPart(",")[set(&Logon::password)] >> -(","_k >> LogonPart(","))));

constexpr auto only_position = with([](Ignore& ignore, std::int64_t position) { ignore = {position, position}; });
constexpr auto ignore =
    node<Ignore>("IGNORE"_k >> ("THRU"_k >> integer[set(&Ignore::last)] |
                                integer[only_position] >>
                                    -("THRU"_k[set(&Ignore::last, std::nullopt)] >> -integer[set(&Ignore::last)])));

constexpr auto accept = node<Accept>("ACCEPT"_k >> list_of(variable[push(&Accept::variables)]) >> -"FROM"_k >>
                                     ("ENVIRONMENT|ENV"_k >> -"VARIABLE|VAR"_k >> file_name[set(&Accept::source)] >>
                                          x3::eps[set(&Accept::from_environment, true)] |
                                      file(set(&Accept::source)) >> -ignore[set(&Accept::ignore)]));

constexpr auto route = node<Route>(
    "ROUTE"_k >> "MESSAGES"_k >> -(!"WITH|ECHO"_k >> -"TO"_k >> file(set(&Route::file))) >>
    -(-"WITH"_k >> "ECHO"_k >> ("OFF"_k[set(&Route::echo_off, true)] | -"TO"_k >> file(set(&Route::echo)))));

constexpr auto session_command =
    node<ast::Logtable>("LOGTABLE"_k >> table_name[set(&ast::Logtable::table)])[become] | logon[become] |
    node<ast::Logmech>("LOGMECH"_k >> name)[become] | node<ast::Logdata>("LOGDATA"_k >> anything)[become] |
    node<ast::Logoff>("LOGOFF"_k >> -expression[set(&ast::Logoff::code)])[become] |
    node<ast::Dateform>("DATEFORM"_k >> ("ANSIDATE"_k[set(&ast::Dateform::ansi, true)] | "INTEGERDATE"_k))[become] |
    node<ast::Version>("VERSION"_k)[become] | node<ast::EndOfConsole>("EOC"_k)[become];

constexpr auto control_command =
    node<ast::Set>("SET"_k >> variable[set(&ast::Set::variable)] >> -"TO|="_k >>
                   expression[set(&ast::Set::value)])[become] |
    node<ast::If>("IF"_k >> expression[set(&ast::If::condition)] >> -"THEN"_k)[become] |
    node<ast::Else>("ELSE"_k)[become] | node<ast::Endif>("ENDIF"_k)[become] | accept[become] |
    node<ast::Run>("RUN"_k >> file(set(&ast::Run::file)) >> -ignore[set(&ast::Run::ignore)])[become] |
    node<ast::Display>("DISPLAY"_k >> string[set(&ast::Display::text)] >>
                       -(-"TO"_k >> file(set(&ast::Display::file))))[become] |
    route[become] | node<ast::System>("SYSTEM"_k >> string[set(&ast::System::command)])[become];

}  // namespace

constexpr auto support_command_def = control_command | session_command;

BOOST_SPIRIT_DEFINE(support_command)
BOOST_SPIRIT_INSTANTIATE(SupportCommandRule, Iterator, Context)

}  // namespace mload::grammar
