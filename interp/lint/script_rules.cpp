// Rules that need only the script.

#include <fmt/format.h>

#include <filesystem>

#include "grammar/lexis.hpp"
#include "interp/lint/rule.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

bool mentions(const Step& step, std::string_view variable) {
  return (step.command<ast::If>() != nullptr || step.command<ast::Logoff>() != nullptr ||
          step.command<ast::Set>() != nullptr) &&
         to_upper(step.origin->raw()).find(variable) != std::string::npos;
}

void check_opening(const Analysis& analysis, const Flag& flag) {
  int logtables = 0;
  int logons = 0;
  bool needs_log = false;
  for (const Step& step : analysis.steps) {
    const bool is_logtable = step.command<ast::Logtable>() != nullptr;
    const bool is_logon = step.command<ast::Logon>() != nullptr;
    if (((is_logtable && logtables > 0) || (is_logon && logons > 0)) && !step.is_conditional)
      flag({step.origin->place(), "a job has one " + step.origin->piece.head});
    if (((is_logtable && logtables == 0) || (is_logon && logons == 0)) && needs_log)
      flag({step.origin->place(), step.origin->piece.head + " must come before any SQL or task"});
    needs_log |=
        !step.is_conditional && (step.command<ast::Begin>() != nullptr || std::holds_alternative<ast::Sql>(step.tree));
    logtables += is_logtable ? 1 : 0;
    logons += is_logon ? 1 : 0;
  }
  // A file with no whole job in it is one that another runs.
  const auto logs_off = [](const Step& step) { return step.command<ast::Logoff>() != nullptr && !step.is_conditional; };
  const bool is_job = logons > 0 || std::ranges::any_of(analysis.steps, logs_off);
  if (logtables == 0 && analysis.is_whole && is_job && !analysis.tasks.empty())
    flag({analysis.tasks.front().declared.begin.origin->place(), "the job has no LOGTABLE",
          "begin it with .LOGTABLE my_job_log;"});
}

void check_unused(const Analysis& analysis, const Flag& flag) {
  std::map<const Written*, std::pair<Remark, bool>> fields;
  for (const Task& task : analysis.tasks) {
    if (!task.is_bound || analysis.has_other_paths) return;
    std::set<std::size_t> applied;
    for (std::size_t i = 0; i < task.declared.imports.size(); ++i) {
      const ImportDeclaration& import = task.declared.imports[i];
      applied.insert(import.labels.begin(), import.labels.end());
      const auto& bound = task.plan.imports[i].layout.fields;
      for (std::size_t j = 0; j < bound.size() && bound.size() == import.layout->members.size(); ++j) {
        const auto& [member, origin] = import.layout->members[j];
        const auto* field = std::get_if<ast::Field>(&member);
        if (field == nullptr || field->filler || to_upper(field->name.text).starts_with("FILLER")) continue;
        auto& [remark, used] = fields[origin.get()];
        remark = {origin->place(field->name.span), fmt::format("field {} is never used", field->name.text)};
        used |= bound[j].used;
      }
    }
    for (std::size_t i = 0; i < task.declared.labels.size() && !task.declared.begin.tree.deletes; ++i) {
      const auto& [label, origin] = task.declared.labels[i].label;
      if (!applied.contains(i))
        flag({origin->place(label.name.span), fmt::format("label {} is never applied", label.name.text)});
    }
  }
  for (const auto& [origin, field] : fields) {
    if (!field.second) flag(field.first);
  }
}

void check_text_fields(const Task& task, const Flag& flag) {
  for (const ImportDeclaration& import : task.declared.imports) {
    if (!import.layout || !same_name(import.import.tree.format.text, "TEXT")) continue;
    for (const auto& [member, origin] : import.layout->members) {
      const auto* field = std::get_if<ast::Field>(&member);
      if (field != nullptr && field->type &&
          grammar::is_among(field->type->name, "VARCHAR|INTEGER|INT|SMALLINT|BIGINT|DECIMAL|FLOAT"))
        flag({origin->place(field->type->span), "FORMAT TEXT reads this field as binary",
              "use CHAR(n), which converts to the column's type"});
    }
  }
}

void check_format(const Task& task, const Flag& flag) {
  for (std::size_t i = 0; i < task.plan.imports.size(); ++i) {
    const Import& import = task.plan.imports[i];
    const auto& [tree, origin] = task.declared.imports[i].import;
    const bool is_all_text =
        std::ranges::all_of(import.layout.fields, [](const Field& field) { return field.type.is_text(); });
    const bool is_named_text = to_lower(import.name).ends_with(".txt") || to_lower(import.name).ends_with(".csv");
    if (tree.format.text.empty() && import.format.framing == Framing::fastload && is_all_text && is_named_text &&
        !import.layout.indicators)
      flag({origin->place(tree.file.span), "without a FORMAT, this file is read as binary records",
            "add FORMAT TEXT or FORMAT VARTEXT"});
  }
}

void check_lone_pair(const Task& task, const Flag& flag) {
  for (const auto& [label, statements] : task.declared.labels) {
    const bool is_pair = statements.size() == 2 && std::holds_alternative<ast::Update>(statements[0].tree) &&
                         std::holds_alternative<ast::Insert>(statements[1].tree);
    const auto expects_misses = [](const ast::Label::Option& option) { return option.missing && !option.mark; };
    if (is_pair && !label.tree.upsert && std::ranges::none_of(label.tree.options, expects_misses) &&
        same_name(table_of(statements[0].tree).text(), table_of(statements[1].tree).text()))
      flag({label.origin->place(label.tree.name.span), "both the UPDATE and the INSERT run for every record",
            "for an upsert, add DO INSERT FOR MISSING UPDATE ROWS"});
  }
}

void check_counters(const Analysis& analysis, const Flag& flag) {
  for (const Task& task : analysis.tasks) {
    const auto later = std::span(analysis.steps).subspan(task.ends_at);
    for (const std::string_view counter : {"SYSETCNT", "SYSUVCNT"}) {
      if (!analysis.is_whole || task.declared.begin.tree.deletes ||
          std::ranges::any_of(later, [&](const Step& step) { return mentions(step, counter); }))
        continue;
      flag({analysis.steps[task.ends_at - 1].origin->place(),
            fmt::format("&{} is not tested, so rejects leave the exit code at 0", counter),
            "test it, or run with --strict"});
    }
  }
}

void check_deletes(const Analysis& analysis, const Flag& flag) {
  for (std::size_t i = 0; i + 1 < analysis.steps.size(); ++i) {
    const Step& step = analysis.steps[i];
    if (!step.in_task && step.sql<ast::Delete>() != nullptr && !mentions(analysis.steps[i + 1], "SYSRC") &&
        analysis.steps[i + 1].command<ast::Run>() == nullptr)
      flag({step.origin->place(), "the job goes on if this DELETE fails", "test &SYSRC after it"});
  }
}

void check_exit_code(const ast::Logoff& logoff, const Written& origin, const Flag& flag) {
  const std::string& code = logoff.code.text;
  const bool is_large = logoff.code && logoff.code.kind == ast::Expr::Kind::number &&
                        std::pair(code.size(), code) > std::pair(std::size_t{3}, std::string("255"));
  if (is_large || to_upper(origin.raw()).find("SYSRC") != std::string::npos)
    flag({origin.place(), "a shell sees only the low eight bits of this code", "log off with a number from 21 to 255"});
}

void check_password(const ast::Logon& logon, const Written& origin, const Flag& flag) {
  if (!logon.password.text.empty() && !origin.substituted.touches_variable(logon.password.span) &&
      !logon.password.text.starts_with('$'))
    flag({origin.place(logon.user.span), "the password, which is not shown here, is written in this file",
          "write $tdwallet(NAME) to read it from the environment"});
}

void check_nostop(const ast::Import& import, const Written& origin, const Flag& flag) {
  if (import.no_stop && !import.display_errors)
    flag({origin.place(import.file.span), "malformed records are skipped, and kept nowhere",
          "add DISPLAY ERRORS before NOSTOP"});
}

void check_punctuation(const Analysis& analysis, const Flag& flag) {
  for (const Step& step : analysis.steps) {
    const grammar::Piece& piece = step.origin->piece;
    const auto at = [&step](std::uint32_t offset) { return Place{step.origin->file, {offset, offset}}; };
    if (piece.is_command && !piece.has_dot) flag({at(piece.body.begin), "this command has no dot", "", ".", true});
    if (!piece.has_semicolon) flag({at(piece.body.end), "this statement has no semicolon", "", ";", true});
  }
}

void check_template(const Analysis& analysis, const Flag& flag) {
  if (analysis.surroundings.template_variable)
    flag({{analysis.file, *analysis.surroundings.template_variable},
          "this file is checked as a template",
          "mload does not replace ${...} when it runs a script"});
}

void check_unread(const Analysis& analysis, const Flag& flag) {
  for (const Place& place : analysis.unread) {
    const bool is_run = to_upper(place.span.in(place.file->text())).starts_with(".RUN");
    flag({place, "what this stands for cannot be checked before the job runs",
          is_run ? "its file was not found; PATH.<prefix> in mloadcfg.dat maps an old folder" : ""});
  }
  for (const Task& task : analysis.tasks) {
    for (std::size_t i = 0; analysis.surroundings.reads_data && i < task.declared.imports.size(); ++i) {
      const auto& [import, origin] = task.declared.imports[i].import;
      if (task.reads_by_guess || task.writes_by_guess) {
        flag({origin->place(import.file.span),
              "no sample is converted, as the task depends on a variable that only a run can set",
              "`mload --dry-run` reads it"});
      } else if (std::error_code error;
                 task.is_bound && !std::filesystem::is_regular_file(task.plan.imports[i].path, error)) {
        flag(
            {origin->place(import.file.span), "no sample is taken, as this input is missing or is not a regular file"});
      }
    }
    const bool knows_tables = analysis.surroundings.has_ddl || analysis.surroundings.knows_all_tables;
    for (std::size_t i = 0; knows_tables && i < task.plan.targets.size(); ++i) {
      const auto& [begin, origin] = task.declared.begin;
      if (!task.plan.targets[i].table.columns.empty()) continue;
      const Place place = origin->place(begin.tables[i].span);
      const char* help = analysis.surroundings.variables.empty()
                             ? ""
                             : "a shell variable that the wrapper does not set itself is read from the environment";
      if (origin->substituted.touches_variable(begin.tables[i].span)) {
        flag({place, "this table is not checked, as its name comes from a variable and matches no definition", help});
      } else if (analysis.surroundings.has_ddl) {
        flag({place, "the DDL has no table of this name in this database", help});
      }
    }
  }
}

void check_verbs(const Analysis& analysis, const Flag& flag) {
  for (const Step& step : analysis.steps) {
    // Scripts keep notes after their LOGOFF, and within an IF that never holds.
    if (step.is_conditional) continue;
    if (step.command<ast::Logoff>() != nullptr) return;
    if (step.sql<ast::NotSql>() != nullptr && !step.in_task)
      flag({step.origin->place(), "this begins no Teradata statement"});
  }
}

void check_error_limit(const ast::Begin& begin, const Written& origin, const Flag& flag) {
  if (!begin.deletes && !begin.error_limit)
    flag({origin.place(), "without ERRLIMIT, the task ends well even if every record is bad"});
}

void check_table_layout(const Task& task, const Flag& flag) {
  for (std::size_t i = 0; i < task.plan.imports.size(); ++i) {
    const RecordFormat& format = task.plan.imports[i].format;
    if (format.charset.family != Charset::Family::utf8 || format.charset.is_default || format.framing != Framing::text)
      continue;
    for (const auto& [member, origin] : task.declared.imports[i].layout->members) {
      if (std::holds_alternative<ast::TableFields>(member))
        flag({origin->place(), "with -c UTF8, TABLE gives each character of a column two or three bytes",
              "if the file has one for each, list the fields"});
    }
  }
}

void check_empty_field(const ast::Field& field, const Written& origin, const Flag& flag) {
  if (field.type && field.type->name == "VARCHAR" && field.type->numbers == std::vector<std::int64_t>{0} &&
      !field.filler)
    flag({origin.place(field.type->span), "this field can hold nothing"});
}

}  // namespace

std::vector<Rule> hazard_rules() {
  using enum Level;
  return {
      {"L1",
       error,
       "LOGTABLE and LOGON",
       "A job has one LOGTABLE, and at most one LOGON. They come before any SQL or task.",
       {".LOGTABLE shop_log;", ".LOGON tdp/etl;"},
       check_opening},
      {"L12",
       warning,
       "Binary field in a text file",
       "Under FORMAT TEXT, a number or a VARCHAR is read as its binary form.",
       {"FORMAT VARTEXT '|'", "FORMAT TEXT"},
       each_task(check_text_fields)},
      {"L13",
       warning,
       "No FORMAT",
       "The default format is FASTLOAD, which is binary.",
       {"FORMAT VARTEXT '|'", ""},
       each_task(check_format, true)},
      {"L15",
       warning,
       "VARCHAR(0)",
       "Every record with a value there is refused.",
       {".FIELD name * VARCHAR(20);", ".FIELD name * VARCHAR(0);"},
       each_command<ast::Field>(check_empty_field)},
      {"L16",
       warning,
       "Not an upsert",
       "Without DO INSERT FOR, each record gives an error row for one of the two statements.",
       {".DML LABEL add_shop;", ".DML LABEL add_shop;\nUPDATE shops SET name = :name WHERE id = :id;",
        ".DML LABEL add_shop DO INSERT FOR ROWS;\nUPDATE shops SET name = :name WHERE id = :id;"},
       each_task(check_lone_pair)},
      {"L29",
       warning,
       "Records skipped unseen",
       "NOSTOP alone counts malformed records, but does not keep them.",
       {"'|'", "'|' NOSTOP", "'|' DISPLAY ERRORS NOSTOP"},
       each_command<ast::Import>(check_nostop)},
      {"L32",
       warning,
       "TABLE in a UTF-8 session",
       "Its character fields are as wide as in an export, which a text file's seldom are.",
       {".DML LABEL add_shop;",
        ".LAYOUT whole;\n.TABLE shops;\n.DML LABEL add_all;\nINSERT shops.*;\n.IMPORT INFILE all.txt FORMAT TEXT "
        "LAYOUT whole APPLY add_all;\n.DML LABEL add_shop;",
        ".DML LABEL add_shop;", "-c UTF8"},
       each_task(check_table_layout, true)},
      {"L56",
       warning,
       "Not a statement",
       "It fails with 3706, as on Teradata, and the job goes on without it.",
       {".BEGIN", "DELEET shops;\n.BEGIN"},
       check_verbs},
  };
}

std::vector<Rule> advice_rules() {
  using enum Level;
  return {
      {"L7",
       advice,
       "Unused field or label",
       "It may have been forgotten. FILLER says that a field is skipped on purpose.",
       {"(:id, :name)", "(:id, NULL)"},
       check_unused},
      {"L19",
       advice,
       "Untested error count",
       "Rows in error tables do not change the exit code.",
       {"&SYSETCNT + &SYSUVCNT", "&SYSETCNT"},
       check_counters},
      {"L20",
       advice,
       "Untested DELETE",
       "SQL outside a task can fail without stopping the job.",
       {".BEGIN", "DELETE shops;\n.BEGIN", "DELETE shops;\n.IF &SYSRC <> 0 THEN; .LOGOFF 22; .ENDIF;\n.BEGIN"},
       check_deletes},
      {"L24",
       advice,
       "Exit code over 255",
       "Error 3807 would reach the shell as 223.",
       {".LOGOFF 21;", ".LOGOFF &SYSRC;"},
       each_command<ast::Logoff>(check_exit_code)},
      {"L25",
       advice,
       "Literal password",
       "Scripts get copied and committed.",
       {".LOGTABLE", ".LOGON tdp/etl,secret;\n.LOGTABLE", ".LOGON tdp/etl,$tdwallet(ETL);\n.LOGTABLE"},
       each_command<ast::Logon>(check_password)},
      {"L27",
       advice,
       "Shell template",
       "The linter takes ${NAME} for a value that something else fills in before the job runs.",
       {"shops.txt", "${DAY}.txt"},
       check_template},
      {"L30",
       advice,
       "No ERRLIMIT",
       "ERRLIMIT stops a task whose input is the wrong file. It counts only ET rows.",
       {"shops ERRLIMIT 9", "shops"},
       each_command<ast::Begin>(check_error_limit)},
      {"L54",
       advice,
       "Missing dot or semicolon",
       "mload reads it as meant, but other tools may not. `--fix` adds it.",
       {".END MLOAD;", "END MLOAD;"},
       check_punctuation},
      {"L55",
       advice,
       "Not checked",
       "A file or a value is missing until the job runs, or `--ddl` lacks a table, so mistakes there go unseen.",
       {".BEGIN", ".RUN FILE written_later.txt;\n.BEGIN"},
       check_unread},
  };
}

}  // namespace mload::lint
