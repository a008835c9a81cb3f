// The mistakes that the parser and the binder find, each of which stops a job.

#include "interp/lint/rule.hpp"

namespace mload::lint {
namespace {

auto errors_of(const std::vector<Mistake>& kinds) {
  return [kinds](const Analysis& analysis, const Flag& flag) {
    for (const ScriptError& error : analysis.errors) {
      if (std::ranges::count(kinds, error.mistake) == 0) continue;
      flag({error.place, error.what(), error.help(),
            error.replacement.empty() ? std::nullopt : std::optional(error.replacement)});
    }
  };
}

}  // namespace

std::vector<Rule> structure_rules() {
  using enum Mistake;
  using enum Level;
  return {
      {"L2",
       error,
       "Syntax",
       "The statement cannot be read, or belongs to BTEQ, FastLoad or TPump.",
       {".FIELD id * VARCHAR(9);", ".FIELD id VARCHAR(9);"},
       errors_of({syntax})},
      {"L4",
       error,
       "Statements out of order",
       "IF needs its ENDIF and BEGIN its END, and fields and DML have their places.",
       {".END MLOAD;", ".END MLOAD; .ENDIF;"},
       errors_of({order})},
      {"L5",
       error,
       "Unknown or repeated name",
       "A layout or label is declared once, before the IMPORT that uses it.",
       {"APPLY add_shop", "APPLY add_shops"},
       errors_of({unknown_layout, unknown_label, declared_twice})},
      {"L8",
       error,
       "Not a target",
       "A task changes only the tables that its BEGIN lists.",
       {"INSERT INTO shops", "INSERT INTO stores"},
       errors_of({not_a_target})},
      {"L17",
       error,
       "Wrong statements for a label",
       "A label has a statement, and an upsert has an UPDATE and then an INSERT.",
       {".DML LABEL add_shop;", ".DML LABEL add_shop DO INSERT FOR ROWS;"},
       errors_of({upsert_shape})},
      {"L34",
       error,
       "Not supported",
       "mload cannot run this. The message names the alternative.",
       {"INFILE shops.txt", "INMOD reader"},
       errors_of({unsupported})},
      {"L52",
       error,
       "Bad option",
       "A clause's value is out of range, or conflicts with another clause.",
       {"ERRLIMIT 9", "ERRLIMIT 9 SESSIONS 0"},
       errors_of({bad_option})},
  };
}

std::vector<Rule> meaning_rules() {
  using enum Mistake;
  using enum Level;
  return {
      {"L6",
       error,
       "Unknown field",
       "A name after a colon is a FIELD of the layout, and not a FILLER.",
       {"(:id, :name)", "(:id, :nmae)"},
       errors_of({unknown_field})},
      {"L10",
       error,
       "Wrong number of values",
       "An INSERT has one value for each of its columns.",
       {"(:id, :name)", "(:id, :name, 1)"},
       errors_of({value_count})},
      {"L11",
       error,
       "Wrong field type",
       "VARTEXT takes only VARCHAR and VARBYTE fields, and no format takes TIME or TIMESTAMP.",
       {".FIELD id * VARCHAR(9);", ".FIELD id * INTEGER;"},
       errors_of({field_type})},
      {"L26",
       error,
       "Unknown variable",
       "A variable is set or accepted before it is used. System variables cannot be set.",
       {"&SYSETCNT", "&SYSETCOUNT"},
       errors_of({unknown_variable})},
      {"L31",
       error,
       "Bad expression",
       "The types do not go together, or the FORMAT does not suit its type.",
       {"(:id, :name)", "(:id (DATE, FORMAT 'ZZ9'), :name)"},
       errors_of({bad_expression})},
      {"L37",
       error,
       "No value for a NOT NULL column",
       "A column that has no default and refuses NULL needs a value.",
       {"shops VALUES (:id, :name)", "shops (name) VALUES (:name)"},
       errors_of({missing_value})},
      {"L53",
       error,
       "Unknown table or column",
       "The table's definition has no such column, or the database no such table.",
       {"shops VALUES", "shops (id, title) VALUES"},
       errors_of({unknown_table, unknown_column})},
  };
}

}  // namespace mload::lint
