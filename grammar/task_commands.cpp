// The commands that declare a task.
#include "grammar/rules.hpp"

namespace mload::grammar {
namespace {

using ast::Begin;
using ast::Field;
using ast::Import;
using ast::Label;

constexpr auto count_or_star =
    node<std::int64_t>(integer[become] | "*"_k[with([](std::int64_t& count, std::string_view) { count = -1; })]);

// ---- BEGIN

constexpr auto clause_word =
    "TABLES|WORKTABLES|ERRORTABLES|ERRLIMIT|CHECKPOINT|SESSIONS|TENACITY|SLEEP|TABLEWAIT|AMPCHECK|DATAENCRYPTION|NOTIFY"_k;
constexpr auto error_tables =
    node<Begin::ErrorTables>(table_name[set(&Begin::ErrorTables::first)] >>
                             -(!quietly(clause_word) >> table_name[set(&Begin::ErrorTables::second)]));
constexpr auto notify =
    node<Begin::Notify>("OFF|LOW|MEDIUM|HIGH"_k[set(&Begin::Notify::level)] >>
                        -("EXIT|EXIT64|QUEUE"_k >> file_name[set(&Begin::Notify::exit)] >> -("TEXT"_k >> string) |
                          "MSG"_k >> -string[set(&Begin::Notify::message)]));
constexpr auto begin_clause = "TABLES"_k >> list_of(table_name[push(&Begin::tables)]) |
                              "WORKTABLES"_k >> list_of(table_name[push(&Begin::work_tables)]) |
                              "ERRORTABLES"_k >> list_of(error_tables[push(&Begin::error_tables)]) |
                              "ERRLIMIT"_k >> integer[set(&Begin::error_limit)] >>
                                  -integer[set(&Begin::error_percent)] |
                              "CHECKPOINT"_k >> integer[set(&Begin::checkpoint)] |
                              "SESSIONS"_k >> count_or_star[set(&Begin::most_sessions)] >>
                                  -count_or_star[set(&Begin::least_sessions)] |
                              "TENACITY"_k >> integer[set(&Begin::tenacity)] | "SLEEP"_k >> integer |
                              "TABLEWAIT"_k >> integer[set(&Begin::table_wait)] |
                              "AMPCHECK"_k >> "NONE|APPLY|ALL"_k[set(&Begin::amp_check)] |
                              "DATAENCRYPTION"_k >> "ON|OFF"_k | "NOTIFY"_k >> notify[set(&Begin::notify)];
constexpr auto begin =
    node<Begin>("BEGIN"_k >> -("IMPORT"_k | "DELETE"_k[set(&Begin::deletes, true)]) >> "MLOAD"_k >> +begin_clause);

// ---- Layouts

constexpr auto continuation =
    node<ast::Layout::Continuation>("CONTINUEIF"_k >> integer[set(&ast::Layout::Continuation::position)] >> "="_k >>
                                    constant[set(&ast::Layout::Continuation::marker)]);
constexpr auto layout = node<ast::Layout>(
    "LAYOUT"_k >> called("the layout's name", name)[set(&ast::Layout::name)] >>
    *(continuation[set(&ast::Layout::continue_if)] | "INDICATORS"_k[set(&ast::Layout::indicators, true)]));

constexpr auto placement = called("a start position or *", count_or_star)[set(&Field::start)] >>
                           (data_type[set(&Field::type)] | quietly(parenthesised(data_type[set(&Field::type)])));
constexpr auto part = (constant[become] |
                       -":"_k >> name[push(&ast::Expr::path)] >> x3::eps[set(&ast::Expr::kind, ast::Expr::Kind::name)]);
constexpr auto concatenation = before(node<ast::Expr>(part) >> "|||!!"_k) >>
                               node<ast::Expr>(part)[push(&Field::parts)] % "|||!!"_k;
constexpr auto drop = node<Field::Drop>(("LEADING"_k[set(&Field::Drop::leading, true)] | "TRAILING"_k) >>
                                        ("BLANKS"_k | "NULLS"_k[set(&Field::Drop::nulls, true)]));
constexpr auto field =
    node<Field>("FIELD"_k >> called("the field's name", name)[set(&Field::name)] >> (placement | concatenation) >>
                *("NULLIF"_k >> expression[set(&Field::null_if)] | "DROP"_k >> drop[push(&Field::drops)] % "AND"_k));
constexpr auto filler = node<Field>("FILLER"_k[set(&Field::filler, true)] >> -name[set(&Field::name)] >> placement);

// ---- DML LABEL

constexpr auto option = node<Label::Option>(
    ("MARK"_k[set(&Label::Option::mark, true)] | "IGNORE"_k) >>
    ("DUPLICATE"_k >> -"INSERT|UPDATE"_k[set(&Label::Option::verb)] |
     "MISSING"_k[set(&Label::Option::missing, true)] >> -"UPDATE|DELETE"_k[set(&Label::Option::verb)]) >>
    "ROWS"_k);
constexpr auto label =
    node<Label>("DML"_k >> "LABEL"_k >> called("the label's name", name)[set(&Label::name)] >>
                *(option[push(&Label::options)] | "DO"_k[set(&Label::upsert, true)] >> "INSERT"_k >> "FOR"_k >>
                                                      -("MISSING"_k >> "UPDATE"_k) >> "ROWS"_k));

// ---- IMPORT

constexpr auto format = node<ast::Name>("FASTLOAD|BINARY|TEXT|UNFORMAT|VARTEXT"_k[set(&ast::Name::text)]);
constexpr auto apply = node<Import::Apply>(called("a label's name", name)[set(&Import::Apply::label)] >>
                                           -("WHERE"_k >> expression[set(&Import::Apply::where)]));
constexpr auto vartext_option = "DISPLAY ERRORS|DISPLAY_ERRORS"_k[set(&Import::display_errors, true)] >>
                                    -("EFILE"_k >> file_name[set(&Import::error_file)]) |
                                "NOSTOP"_k[set(&Import::no_stop, true)] |
                                "TRIM"_k >> "NONE|LEADING|TRAILING|BOTH"_k[set(&Import::trim)] >>
                                    -string[set(&Import::pad)] |
                                "QUOTE"_k >> "NO|OPTIONAL|YES"_k[set(&Import::quote)] >>
                                    -(string[push(&Import::quotes)] >> -string[push(&Import::quotes)]);
constexpr auto import_clause =
    "INFILE"_k >> file_name[set(&Import::file)] | "FROM"_k >> integer[set(&Import::from)] |
    "FOR"_k >> integer[set(&Import::count)] | "THRU"_k >> integer[set(&Import::thru)] |
    "FORMAT"_k >> format[set(&Import::format)] >> -quietly(-"DELIMITER"_k >> string[set(&Import::delimiter)]) |
    "LAYOUT"_k >> called("a layout's name", name)[set(&Import::layout)] | "APPLY"_k >> apply[push(&Import::applies)] |
    quietly(vartext_option | "AXSMOD"_k >> file_name[set(&Import::access_module)] >> -string | "FREE|HOLD"_k |
            "INMOD"_k >> file_name[set(&Import::inmod)] >> -("USING"_k >> parenthesised(*(constant | name | ","_k))));
constexpr auto import = node<Import>("IMPORT"_k >> +import_clause);

}  // namespace

constexpr auto task_command_def =
    field[become] | filler[become] | layout[become] | label[become] | import[become] | begin[become] |
    node<ast::TableFields>("TABLE"_k >> table_name[set(&ast::TableFields::table)])[become] |
    node<ast::Pause>("PAUSE"_k >> "ACQUISITION"_k)[become] | node<ast::End>("END"_k >> "MLOAD"_k)[become];

BOOST_SPIRIT_DEFINE(task_command)
BOOST_SPIRIT_INSTANTIATE(TaskCommandRule, Iterator, Context)

}  // namespace mload::grammar
