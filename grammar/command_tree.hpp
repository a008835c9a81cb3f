#pragma once

#include <variant>

#include "grammar/expression_tree.hpp"

// Syntax trees of MultiLoad's commands. A file's name or a string is a Name too, for the sake of its span.
namespace mload::ast {

struct Logtable {
  TableName table;
};

struct Logon {
  Name tdpid;
  Name user;
  Name password;
};

struct Logmech {};

struct Logdata {};

struct Logoff {
  Expr code;
};

struct Dateform {
  bool ansi = false;
};

struct Set {
  Name variable;
  Expr value;
};

// Positions of each line to leave out, from 1.
struct Ignore {
  std::int64_t first = 1;
  std::optional<std::int64_t> last;
};

struct Accept {
  Names variables;
  bool from_environment = false;
  Name source;
  std::optional<Ignore> ignore;
};

struct Run {
  Name file;
  std::optional<Ignore> ignore;
};

struct Display {
  Name text;
  Name file;
};

struct Route {
  Name file;
  Name echo;
  bool echo_off = false;
};

struct System {
  Name command;
};

struct If {
  Expr condition;
};

struct Else {};
struct Endif {};
struct Version {};
struct EndOfConsole {};

struct Begin {
  struct ErrorTables {
    TableName first;
    std::optional<TableName> second;
  };

  struct Notify {
    std::string level;
    Name message;
    Name exit;
  };

  bool deletes = false;
  std::vector<TableName> tables;
  std::vector<TableName> work_tables;
  std::vector<ErrorTables> error_tables;
  std::optional<std::int64_t> error_limit;
  std::optional<std::int64_t> error_percent;
  static constexpr std::int64_t least_checkpoint_records = 60;  // a lower number is minutes
  std::int64_t checkpoint = 15;
  std::optional<std::int64_t> most_sessions;  // -1 stands for *
  std::optional<std::int64_t> least_sessions;
  std::int64_t tenacity = 4;  // hours
  std::optional<std::int64_t> table_wait;
  std::string amp_check;
  std::optional<Notify> notify;
  Span span;
};

struct Layout {
  struct Continuation {
    std::int64_t position = 1;
    Expr marker;
  };

  Name name;
  std::optional<Continuation> continue_if;
  bool indicators = false;
};

struct Field {
  struct Drop {
    bool leading = false;
    bool nulls = false;
  };

  bool filler = false;
  Name name;
  std::int64_t start = -1;  // -1 stands for *
  std::optional<DataType> type;
  Exprs parts;  // of a concatenation
  Expr null_if;
  std::vector<Drop> drops;
  Span span;
};

struct TableFields {
  TableName table;
};

struct Label {
  struct Option {
    bool mark = false;
    bool missing = false;  // otherwise DUPLICATE
    std::string verb;      // INSERT, UPDATE, DELETE, or empty for both that apply
    Span span;
  };

  Name name;
  std::vector<Option> options;
  bool upsert = false;
};

struct Import {
  struct Apply {
    Name label;
    Expr where;
  };

  Name file;
  Name access_module;
  Name inmod;
  std::optional<std::int64_t> from;
  std::optional<std::int64_t> count;
  std::optional<std::int64_t> thru;
  Name format;
  std::optional<Name> delimiter;
  bool display_errors = false;
  Name error_file;
  bool no_stop = false;
  std::string trim;
  std::optional<Name> pad;
  std::string quote;
  Names quotes;
  Name layout;
  std::vector<Apply> applies;
  Span span;
};

struct Pause {};
struct End {};

using Command =
    std::variant<EndOfConsole, Logtable, Logon, Logmech, Logdata, Logoff, Dateform, Set, Accept, Run, Display, Route,
                 System, If, Else, Endif, Version, Begin, Layout, Field, TableFields, Label, Import, Pause, End>;

}  // namespace mload::ast
