#include "interp/lint/analysis.hpp"

#include <filesystem>

#include <fmt/format.h>
#include "grammar/lexis.hpp"
#include "grammar/parse.hpp"
#include "interp/lint/sql_gaps.hpp"
#include "interp/script/preview.hpp"
#include "interp/script/script_reader.hpp"
#include "interp/script/variables.hpp"
#include "interp/sql/execution.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

constexpr std::size_t most_run_files = 1000;
constexpr std::string_view declaring_commands = "BEGIN|END|LAYOUT|FIELD|FILLER|TABLE|DML|IMPORT|PAUSE";

// The table or view whose definition a statement gives or changes, if any.
const ast::TableName* made_by(const ast::Sql& statement) {
  if (const auto* create = std::get_if<ast::CreateTable>(&statement)) return &create->table;
  if (const auto* view = std::get_if<ast::CreateView>(&statement)) return &view->view;
  if (const auto* alter = std::get_if<ast::AlterTable>(&statement)) return &alter->table;
  const auto* rename = std::get_if<ast::Rename>(&statement);
  return rename == nullptr ? nullptr : &rename->to;
}

class Analyser {
 public:
  Analyser(Analysis& analysis, Session& session, bool knows_all_tables, const std::set<std::string>& outside)
      : analysis_(analysis),
        session_(session),
        tables_(session.catalog),
        settings_(session.settings),
        outside_(outside),
        knows_all_tables_(knows_all_tables) {
    settings_ = session.site.settings;
    session.read_clock();
  }

  void run() {
    reader_.enter(analysis_.file);
    for (bool more = true; more;) {
      attempt([&] {
        const std::optional<Cut> cut = reader_.next();
        more = cut.has_value();
        if (cut) read(*cut);
      });
    }
    attempt([this] { branches_.on_end_of_script(); });
    if (const auto& task = declarations_.open_task())
      report(
          Cut{task->begin.origin->file, task->begin.origin->piece}.error(Mistake::order, "this task has no END MLOAD"));
  }

 private:
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const ScriptError& error) {
      report(error);
    }
  }

  // A mistake may only be the echo of something that could not be read, or of a value that is not known yet.
  void report(const ScriptError& error) {
    const Mistake mistake = error.mistake;
    const bool depends_on_others = mistake == Mistake::order || mistake == Mistake::unknown_declaration ||
                                   mistake == Mistake::unknown_field || mistake == Mistake::upsert_shape ||
                                   mistake == Mistake::missing_value;
    const bool is_guessed = std::ranges::any_of(guesses_, [&error](const Place& guess) {
      return guess.file == error.place.file && guess.span.begin < error.place.span.end &&
             error.place.span.begin < guess.span.end;
    });
    const bool is_unknown_table = mistake == Mistake::unknown_table && !knows_all_tables_;
    if (!is_guessed && !is_unknown_table && !(depends_on_others && lacks_declarations_))
      analysis_.errors.push_back(error);
  }

  void read(const Cut& cut) {
    if (cut.is("IF")) enter_branch(cut);
    if (cut.is("ELSE") || cut.is("ENDIF")) return leave_branch(cut);
    // A value known only at run time may be a name or a number, so each is tried.
    const std::size_t guessed = guesses_.size();
    std::optional<Step> step = parse(cut, false);
    if (!step && guesses_.size() > guessed) step = parse(cut, true);
    if (!step) return pass_over(cut);
    analysis_.steps.push_back(*step);
    step->origin->locate([&] { std::visit([&](const auto& tree) { follow(tree, cut, step->origin); }, step->tree); });
  }

  // Both branches start from the same declarations.
  void enter_branch(const Cut& cut) {
    if (branches_.depth() <= max_if_depth) before_branches_.push_back(declarations_);
    branches_.on_if(cut, true);
  }

  void leave_branch(const Cut& cut) {
    const bool was_kept = branches_.depth() == before_branches_.size();
    cut.is("ELSE") ? branches_.on_else(cut) : branches_.on_endif(cut);
    if (was_kept && cut.is("ELSE")) declarations_ = before_branches_.back();
    if (was_kept && cut.is("ENDIF")) before_branches_.pop_back();
  }

  std::optional<Step> parse(const Cut& cut, bool guess_numbers) {
    const std::size_t guessed = guesses_.size();
    const auto origin = std::make_shared<Written>(cut.file, cut.piece, [&](const grammar::Reference& reference) {
      return value_of(reference, cut, guess_numbers);
    });
    if (cut.piece.head.empty() && guesses_.size() > guessed) return std::nullopt;
    try {
      return origin->locate([&] {
        Step step{origin, ast::Sql{}, branches_.depth() > 0, declarations_.in_task()};
        if (grammar::cut_statement(origin->text(), 0).value_or(cut.piece).is_command) {
          step.tree = grammar::parse_command(origin->text());
        } else {
          step.tree = grammar::parse_sql(origin->text());
        }
        return step;
      });
    } catch (const ScriptError& error) {
      if (guesses_.size() == guessed) report(error);
      return std::nullopt;
    }
  }

  std::optional<std::string> value_of(const grammar::Reference& reference, const Cut& cut, bool guess_numbers) {
    if (reference.in_comment) return std::nullopt;
    const std::optional<Variables::Variable> variable = variables_.find(reference.name);
    const bool is_secret = cut.is("LOGON") || cut.is("LOGDATA");
    if (variable && variable->value && !Variables::is_system(reference.name) && !is_secret) return variable->text;
    const Place place{cut.file,
                      {cut.piece.body.begin + reference.span.begin, cut.piece.body.begin + reference.span.end}};
    if (!variable && !is_secret && analysis_.is_whole && !outside_.contains(to_upper(reference.name)) &&
        !guess_numbers) {
      const Place name{cut.file, Span::of(place.span.begin + 1, place.span.begin + 1 + reference.name.size())};
      report({name, BindError::unknown(Mistake::unknown_variable, {},
                                       fmt::format("the variable {} is not set", reference.name), reference.name,
                                       variables_.names())});
    }
    guesses_.push_back(place);
    return guess_numbers ? "1" : "unknown_" + reference.name;
  }

  void pass_over(const Cut& cut) {
    const bool may_be_anything = cut.piece.head.empty() || cut.is("RUN") || cut.is("ACCEPT") || cut.is("LOGTABLE");
    analysis_.is_whole &= !may_be_anything;
    lacks_declarations_ |= cut.piece.head.empty() || cut.is("RUN") || declarations_.in_task() ||
                           grammar::is_among(cut.piece.head, declaring_commands);
    knows_all_tables_ &= cut.piece.is_command && !cut.is("RUN");
    if (cut.is("SET")) variables_.set({variable_set_by(cut)}, {});
  }

  void follow(const ast::Command& command, const Cut& cut, const Declarations::Origin& origin) {
    if (const auto* set = std::get_if<ast::Set>(&command)) follow(*set, origin);
    if (const auto* form = std::get_if<ast::Dateform>(&command)) settings_.ansi_dates = form->ansi;
    if (const auto* run = std::get_if<ast::Run>(&command)) follow(*run, cut);
    if (const auto* accept = std::get_if<ast::Accept>(&command)) {
      for (const ast::Name& name : accept->variables) variables_.set(name, {});
    }
    if (const auto* branch = std::get_if<ast::If>(&command);
        branch != nullptr && !has_guess(*origin) && analysis_.is_whole)
      variables_.holds(branch->condition, settings_);
    if (!Declarations::is_declaration(command)) return;
    if (std::optional<TaskDeclaration> task = declarations_.declare(command, origin)) bind(std::move(*task));
  }

  bool has_guess(const Written& origin) const {
    return !guesses_.empty() && guesses_.back().file == origin.file &&
           guesses_.back().span.begin >= origin.piece.body.begin;
  }

  void follow(const ast::Set& set, const Declarations::Origin& origin) {
    if (same_name(set.variable.text, "MATCHLEN")) return;
    Variables::Variable value;
    if (!has_guess(*origin) && analysis_.is_whole)
      attempt([&] { value = origin->locate([&] { return variables_.evaluate(set.value, settings_); }); });
    variables_.set(set.variable, branches_.depth() == 0 ? value : Variables::Variable{});
  }

  // A file is sought as the job would seek it, and then beside the script. One that is missing may yet be written.
  void follow(ast::Run run, const Cut& cut) {
    namespace fs = std::filesystem;
    std::error_code error;
    if (!fs::is_regular_file(analysis_.site.find_file(run.file.text).path, error))
      run.file.text = fs::path(cut.file->name()).parent_path() / run.file.text;
    if (!fs::is_regular_file(analysis_.site.find_file(run.file.text).path, error) || ++files_run_ > most_run_files)
      return pass_over(cut);
    reader_.enter(open_run_file(run, analysis_.site), &cut);
  }

  void follow(const ast::Sql& statement, const Cut& /*cut*/, const Declarations::Origin& origin) {
    if (declarations_.in_task()) return declarations_.declare(statement, origin);
    find_gaps(statement, tables_, [&](const BindError& error) { report({origin->place(error.span()), error}); });
    try {
      origin->locate([&] { execute(statement, origin->text(), session_); });
      if (branches_.depth() > 0) doubt(statement);
      return;
    } catch (const ScriptError& error) {
      if (is_worth_reporting(error, statement, *origin)) report(error);
    } catch (const DatabaseError& error) {
      if (!is_tolerated(error.fault())) throw;
      if (error.fault() == Fault::table_exists && branches_.depth() == 0) return;  // the job goes on with the old one
    }
    if (const ast::TableName* table = made_by(statement)) lose(*table);
  }

  // A statement within IF may not run, except that a table that is created there is taken to exist either way.
  void doubt(const ast::Sql& statement) {
    if (std::holds_alternative<ast::CreateTable>(statement)) return;
    if (const ast::TableName* table = made_by(statement)) lose(*table);
    knows_all_tables_ &= !std::holds_alternative<ast::Drop>(statement);
  }

  // Scripts clean up tables that may not exist, and read error tables that may not.
  bool is_worth_reporting(const ScriptError& error, const ast::Sql& statement, const Written& origin) const {
    if (error.mistake != Mistake::unknown_table) return error.mistake == Mistake::unsupported || !has_guess(origin);
    return analysis_.tasks.empty() && !has_guess(origin) &&
           (std::holds_alternative<ast::Insert>(statement) || std::holds_alternative<ast::Update>(statement) ||
            std::holds_alternative<ast::Merge>(statement));
  }

  void lose(const ast::TableName& table) {
    tables_.assume(tables_.resolve(table), std::nullopt);
    knows_all_tables_ = false;
  }

  std::vector<TableName> tables_in_the_way(const LoadPlan& plan, bool has_acquisition) const {
    std::vector<TableName> names;
    Dialect& dialect = session_.database().dialect();
    const auto check = [&](const TableName& name) {
      const std::optional<Table> found = tables_.find(name);
      if (found && (!found->find("SourceSeq") || (dialect.describe(name) && !dialect.is_empty(*found))))
        names.push_back(name);
    };
    for (const Target& target : plan.targets) {
      if (has_acquisition) check(target.acquisition_errors);
      check(target.application_errors);
    }
    return names;
  }

  void bind(TaskDeclaration task) {
    bool is_bound = !lacks_declarations_;
    bool lacks_fields = false;
    const auto note = [&](const ScriptError& error) {
      const bool is_target = error.mistake == Mistake::unknown_table && error.place.file == task.begin.origin->file &&
                             error.place.span.begin < task.begin.origin->piece.body.end &&
                             error.place.span.begin >= task.begin.origin->piece.body.begin;
      is_bound &= is_target;
      // A field of a bad type, or a TABLE that is not known, leaves its names undeclared.
      if (error.mistake != Mistake::unknown_field || !lacks_fields) report(error);
      lacks_fields |= !is_target && (error.mistake == Mistake::unknown_table || error.mistake == Mistake::field_type);
    };
    const auto variable = [this](const std::string& name) {
      const ExprPtr value = variables_.operand(name);
      return value || analysis_.is_whole ? value : make_constant({}, {});
    };
    LoadPlan plan = bind_task(task, {analysis_.site, settings_, tables_, variable, note});
    is_bound &= plan.imports.size() == task.imports.size();
    std::vector<TableName> in_the_way = tables_in_the_way(plan, !task.begin.tree.deletes);
    analysis_.tasks.push_back(
        {std::move(task), std::move(plan), is_bound, analysis_.steps.size(), std::move(in_the_way)});
  }

  Analysis& analysis_;
  Session& session_;
  Catalog& tables_;
  Settings& settings_;
  const std::set<std::string>& outside_;
  ScriptReader reader_;
  Branches branches_;
  Variables variables_;  // one without a value is known only at run time
  Declarations declarations_;
  std::vector<Declarations> before_branches_;
  std::vector<Place> guesses_;
  bool lacks_declarations_ = false;
  bool knows_all_tables_;
  std::size_t files_run_ = 0;
};

}  // namespace

Analysis analyse(const std::shared_ptr<const ScriptFile>& file, Session& session, bool knows_all_tables,
                 const std::set<std::string>& outside) {
  Analysis analysis{session.site, file};
  Analyser(analysis, session, knows_all_tables, outside).run();
  const auto is_set = [](const Step& step) { return step.command<ast::Set>() != nullptr; };
  try {
    // A preview hides the SETs that a password comes from.
    if (!analysis.errors.empty() || std::ranges::any_of(analysis.steps, is_set))
      Preview().read(file, session.site, true);
  } catch (const JobError&) {  // NOLINT(bugprone-empty-catch): the analysis has it too
  }
  return analysis;
}

}  // namespace mload::lint
