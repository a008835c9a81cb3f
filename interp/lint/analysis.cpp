#include "interp/lint/analysis.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "grammar/lexis.hpp"
#include "grammar/parse.hpp"
#include "interp/lint/blind_spots.hpp"
#include "interp/lint/guesses.hpp"
#include "interp/lint/sql_gaps.hpp"
#include "interp/script/helper_tables.hpp"
#include "interp/script/preview.hpp"
#include "interp/script/script_reader.hpp"
#include "interp/script/support.hpp"
#include "interp/script/variables.hpp"
#include "interp/sql/execution.hpp"
#include "runtime/db/dialect.hpp"
#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

constexpr std::size_t most_run_files = 1000;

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
  Analyser(Analysis& analysis, Session& session, const Surroundings& surroundings, Paths& paths)
      : analysis_(analysis),
        session_(session),
        tables_(session.catalog),
        settings_(session.settings),
        surroundings_(surroundings),
        paths_(paths) {
    settings_ = session.site.settings;
    session.read_clock();
  }

  void run() {
    if (!surroundings_.knows_all_tables) blind_.doubt_tables();
    analysis_.is_whole = surroundings_.has_start;
    if (!surroundings_.has_start) blind_.pass_over_anything(declarations_);
    reader_.enter(analysis_.file);
    if (surroundings_.first_commands) reader_.enter(surroundings_.first_commands);
    for (bool more = true; more;) {
      attempt([&] {
        const std::optional<Cut> cut = reader_.next();
        more = cut.has_value();
        if (cut) read(*cut);
      });
    }
    analysis_.is_whole &= surroundings_.has_end;
    if (!surroundings_.has_end) return;
    attempt([this] { branches_.on_end_of_script(); });
    attempt([this] { declarations_.require_closed(); });
  }

 private:
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const ScriptError& error) {
      report(error);
    }
  }

  // IFs may exclude each other in ways that Paths does not see.
  void report(const ScriptError& error) {
    const bool may_be_alternative = error.mistake == Mistake::declared_twice && branches_.depth() > 0;
    if (!blind_.explains(error) && !may_be_alternative) analysis_.errors.push_back(error);
  }

  void read(const Cut& cut) {
    if (cut.is("IF")) paths_.on_if(cut), branches_.on_if(cut, true);
    if (cut.is("ELSE")) return branches_.on_else(cut), paths_.on_else();
    if (cut.is("ENDIF")) return branches_.on_endif(cut), paths_.on_endif();
    const bool declares = cut.piece.is_command ? grammar::is_among(cut.piece.head, grammar::task_command_words)
                                               : declarations_.in_task() || skips_task_;
    if (declares && !paths_.reaches()) return skip(cut);
    const bool is_cut_off = !surroundings_.has_end && !cut.piece.has_semicolon && cut.file == analysis_.file &&
                            grammar::skip_space(cut.file->text(), cut.piece.whole.end) == cut.file->text().size();
    if (is_cut_off) return;
    Reading reading = read_with_guesses(
        cut, [&](const grammar::Reference& reference, const Place& place) { return value_of(reference, place, cut); });
    blind_.add_guesses(reading.guesses, cut);
    if (reading.error) analysis_.errors.push_back(*reading.error);
    if (!reading.tree) return pass_over(cut, !reading.error);
    const Step& step = analysis_.steps.emplace_back(
        Step{reading.origin, std::move(*reading.tree), branches_.depth() > 0, declarations_.in_task()});
    step.origin->locate([&] { std::visit([&](const auto& tree) { follow(tree, cut, step.origin); }, step.tree); });
  }

  void skip(const Cut& cut) {
    analysis_.has_other_paths = true;
    if (cut.is("BEGIN") || cut.is("END")) skips_task_ = cut.is("BEGIN");
  }

  // A counter is known only at run time, but any day's date will do.
  std::optional<std::string> value_of(const grammar::Reference& reference, const Place& place, const Cut& cut) {
    if (cut.is("LOGON") || cut.is("LOGDATA")) return std::nullopt;
    // What a SET gets from outside the script may be a password.
    if (cut.is("SET") && accepted_.contains(to_upper(reference.name))) return std::nullopt;
    if (const auto known = surroundings_.values.find(place.span.begin);
        !cut.is("SET") && cut.file == analysis_.file && known != surroundings_.values.end())
      return known->second;
    const std::optional<Variables::Variable> variable = variables_.find(reference.name);
    if (variable && variable->value && !(Variables::is_system(reference.name) && variable->value->type.is_numeric()))
      return variable->text;
    if (!variable && analysis_.is_whole && !surroundings_.variables.contains(to_upper(reference.name))) {
      const Place name{cut.file, Span::of(place.span.begin + 1, place.span.begin + 1 + reference.name.size())};
      report({name, BindError::unknown(Mistake::unknown_variable, {},
                                       fmt::format("the variable {} is not set", reference.name), reference.name,
                                       variables_.names())});
    }
    return std::nullopt;
  }

  void pass_over(const Cut& cut, bool may_be_sound) {
    if (may_be_sound && !cut.is("LOGON") && !cut.is("LOGDATA")) analysis_.unread.push_back(cut.place());
    analysis_.is_whole &= !cut.piece.head.empty() && !cut.is("RUN") && !cut.is("ACCEPT") && !cut.is("LOGTABLE");
    blind_.pass_over(cut, declarations_);
    if (cut.is("SET")) variables_.set({variable_set_by(cut)}, {});
  }

  void follow(const ast::Command& command, const Cut& cut, const Declarations::Origin& origin) {
    if (const auto* set = std::get_if<ast::Set>(&command)) follow(*set, origin);
    if (const auto* form = std::get_if<ast::Dateform>(&command)) settings_.ansi_dates = form->ansi;
    if (const auto* run = std::get_if<ast::Run>(&command)) follow(*run, cut);
    if (const auto* accept = std::get_if<ast::Accept>(&command)) follow(*accept);
    if (const auto* branch = std::get_if<ast::If>(&command);
        branch != nullptr && !has_guess(*origin) && analysis_.is_whole)
      variables_.holds(branch->condition, settings_);
    if (Declarations::is_declaration(command)) declare(command, origin);
  }

  void declare(const ast::Command& command, const Declarations::Origin& origin) {
    std::optional<TaskDeclaration> task;
    attempt([&] { task = origin->locate([&] { return declarations_.declare(command, origin); }); });
    if (const auto* begin = std::get_if<ast::Begin>(&command)) {
      const auto is_guessed = [&origin](const ast::TableName& table) {
        return origin->substituted.touches_variable(table.span);
      };
      blind_.begin_task(has_guess(*origin) && std::ranges::any_of(begin->tables, is_guessed));
      skips_task_ = false;
    }
    if (std::holds_alternative<ast::Import>(command) && declarations_.in_task()) {
      for (const BindError& error : declarations_.import_mistakes()) report({origin->place(error.span()), error});
    }
    if (task) bind(std::move(*task));
  }

  bool has_guess(const Written& origin) const { return blind_.has_guess(origin); }

  void follow(const ast::Set& set, const Declarations::Origin& origin) {
    if (same_name(set.variable.text, "MATCHLEN")) return;
    Variables::Variable value;
    try {
      if (!has_guess(*origin)) value = origin->locate([&] { return variables_.evaluate(set.value, settings_); });
    } catch (const ScriptError& error) {
      if (analysis_.is_whole) report(error);  // otherwise a part that cannot be read may have set what it needs
    }
    variables_.set(set.variable, branches_.depth() == 0 ? value : Variables::Variable{});
  }

  // Where data is read, so are the values that would name it today.
  void follow(const ast::Accept& accept) {
    const bool is_read = surroundings_.reads_data && branches_.depth() == 0;
    const auto values =
        (is_read ? peek_accepted(accept, analysis_.site) : std::nullopt).value_or(std::vector<Accepted>{});
    for (std::size_t i = 0; i < accept.variables.size(); ++i) {
      variables_.set(accept.variables[i], i < values.size() ? Variables::from_text(values[i].text, values[i].quoted)
                                                            : Variables::Variable{});
      accepted_.insert(to_upper(accept.variables[i].text));
    }
  }

  // A file is sought as the job would seek it, and then beside the script. One that is missing may yet be written.
  void follow(ast::Run run, const Cut& cut) {
    namespace fs = std::filesystem;
    std::error_code error;
    if (!fs::is_regular_file(analysis_.site.find_file(run.file.text).path, error))
      run.file.text = fs::path(cut.file->name()).parent_path() / run.file.text;
    if (!fs::is_regular_file(analysis_.site.find_file(run.file.text).path, error) || ++files_run_ > most_run_files)
      return pass_over(cut, true);
    const std::shared_ptr<const ScriptFile> file = open_run_file(run, analysis_.site);
    const auto outer = analysis_.run_at.find(cut.file->name());
    analysis_.run_at.try_emplace(file->name(), outer == analysis_.run_at.end() ? cut.piece.body : outer->second);
    reader_.enter(file, &cut);
  }

  void follow(const ast::Sql& statement, const Cut& /*cut*/, const Declarations::Origin& origin) {
    find_gaps(statement, tables_, [&](const BindError& error) { report({origin->place(error.span()), error}); });
    if (declarations_.in_task()) return declarations_.declare(statement, origin);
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
    if (std::holds_alternative<ast::Drop>(statement)) blind_.doubt_tables();
  }

  // Scripts clean up tables that may not exist, and read error tables that may not.
  bool is_worth_reporting(const ScriptError& error, const ast::Sql& statement, const Written& origin) const {
    if (error.mistake == Mistake::unknown_field) return !blind_.hides_part_of_task();  // a task may have begun unseen
    if (error.mistake != Mistake::unknown_table) return error.mistake == Mistake::unsupported || !has_guess(origin);
    return analysis_.tasks.empty() && !has_guess(origin) &&
           (std::holds_alternative<ast::Insert>(statement) || std::holds_alternative<ast::Update>(statement) ||
            std::holds_alternative<ast::Merge>(statement));
  }

  void lose(const ast::TableName& table) {
    tables_.assume(tables_.resolve(table), std::nullopt);
    blind_.doubt_tables();
  }

  void bind(TaskDeclaration task) {
    bool is_bound = !blind_.hides_part_of_task();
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
    is_bound &= plan.imports.size() == task.imports.size() &&
                std::ranges::all_of(task.imports, [](const ImportDeclaration& import) {
                  return import.labels.size() == import.import.tree.applies.size();
                });
    Task& bound =
        analysis_.tasks.emplace_back(Task{std::move(task), std::move(plan), is_bound, analysis_.steps.size()});
    bound.tables_in_the_way =
        error_tables_in_the_way(bound.plan, !bound.declared.begin.tree.deletes, tables_, session_.database().dialect());
    note_guesses(bound);
  }

  void note_guesses(Task& task) const {
    for (const ImportDeclaration& import : task.declared.imports) {
      task.reads_by_guess |= has_guess(*import.import.origin);
      for (std::size_t i = 0; import.layout && i < import.layout->members.size(); ++i)
        task.reads_by_guess |= has_guess(*import.layout->members[i].origin);
    }
    for (const LabelDeclaration& label : task.declared.labels) {
      for (const Declared<Dml>& statement : label.statements) task.writes_by_guess |= has_guess(*statement.origin);
    }
  }

  Analysis& analysis_;
  Session& session_;
  Catalog& tables_;
  Settings& settings_;
  const Surroundings& surroundings_;
  Paths& paths_;
  std::set<std::string> accepted_;  // in upper case
  ScriptReader reader_;
  Branches branches_;
  Variables variables_;  // one without a value is known only at run time
  Declarations declarations_;
  BlindSpots blind_;
  bool skips_task_ = false;  // its BEGIN is on another path
  std::size_t files_run_ = 0;
};

}  // namespace

Analysis analyse(const std::shared_ptr<const ScriptFile>& file, Session& session, const Surroundings& surroundings,
                 Paths& paths) {
  Analysis analysis{session.site, surroundings, file};
  Analyser(analysis, session, surroundings, paths).run();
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
