#include "interp/script/preview.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "grammar/lexis.hpp"
#include "grammar/parse.hpp"
#include "interp/bind/task.hpp"
#include "interp/script/script_reader.hpp"
#include "interp/script/variables.hpp"
#include "interp/sql/execution.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// Files that run each other many times over are left to be found out as they run.
constexpr std::size_t most_files_read_ahead = 1000;

// These do not depend on what the tables are.
bool is_certain(Mistake mistake) {
  return mistake == Mistake::field_type || mistake == Mistake::unknown_field || mistake == Mistake::bad_option ||
         mistake == Mistake::value_count;
}

class Previewer {
 public:
  Previewer(Preview& preview, const Site& site, bool is_whole)
      : preview_(preview), site_(site), catalog_(site, site.settings), knows_all_(is_whole), knows_tasks_(is_whole) {}

  void read(const std::shared_ptr<const ScriptFile>& file) {
    reader_.enter(file);
    std::optional<ScriptError> first;
    for (bool more = true; more;) {
      // Secrets must be found to the end, or the mistake's excerpt might show one.
      try {
        more = step();
      } catch (const ScriptError& error) {
        if (!first) first = error;
        knows_tasks_ = false;
      }
    }
    preview_.secrets.hide_foreseen();
    if (first) throw ScriptError(*first);
  }

 private:
  bool step() {
    const std::optional<Cut> cut = reader_.next();
    if (!cut) return finish(), false;
    note_variables(*cut);
    const bool is_sure = branches_.depth() == 0;
    if (cut->is("IF")) branches_.on_if(*cut, true);
    if (cut->is("ELSE") && (knows_all_ || !is_sure)) branches_.on_else(*cut);
    if (cut->is("ENDIF") && (knows_all_ || !is_sure)) branches_.on_endif(*cut);
    preview_.may_log_on |= cut->is("LOGON") || cut->piece.head.empty();
    preview_.surely_logs_on |= cut->is("LOGON");

    files_may_change_ |= cut->is("SYSTEM") || cut->is("DISPLAY") || cut->is("ROUTE");

    bool has_variable = false;
    const auto written =
        std::make_shared<Written>(cut->file, cut->piece, [&has_variable](const grammar::Reference& reference) {
          has_variable |= !reference.in_comment;
          return std::nullopt;
        });
    if (is_sure && !has_variable) {
      written->locate([&] { check(*cut, written); });
    } else {
      pass_over(*cut);
    }
    return !is_sure || !(cut->is("LOGOFF") || cut->is("EOC"));
  }

  void pass_over(const Cut& cut) {
    const bool declares =
        cut.piece.is_command ? grammar::is_among(cut.piece.head, grammar::task_command_words) : declarations_.in_task();
    knows_tasks_ &= !declares && !cut.piece.head.empty();
    if (cut.is("RUN")) lose_track();
  }

  void lose_track() {
    knows_all_ = knows_tasks_ = false;
    preview_.secrets.expect_unread_logon();
    preview_.may_log_on = true;
  }

  void check(const Cut& cut, const std::shared_ptr<const Written>& written) {
    if (!cut.piece.is_command) {
      const ast::Sql statement = grammar::parse_sql(written->text());
      if (knows_tasks_ && declarations_.in_task()) declarations_.declare(statement, written);
      if (const auto* query = std::get_if<ast::Query>(&statement)) refuse_in_job(*query);
      return;
    }
    const ast::Command command = grammar::parse_command(written->text());
    if (const auto* run = std::get_if<ast::Run>(&command)) return follow(*run, cut);
    if (!knows_tasks_ || !Declarations::is_declaration(command)) return;
    if (const std::optional<TaskDeclaration> task = declarations_.declare(command, written)) check(*task);
  }

  void check(const TaskDeclaration& task) const {
    const auto has_table_fields = [](const ImportDeclaration& import) {
      return !import.layout || std::ranges::any_of(import.layout->members, [](const auto& member) {
        return std::holds_alternative<ast::TableFields>(member.tree);
      });
    };
    if (std::ranges::any_of(task.imports, has_table_fields)) return;
    const auto variable = [this](const std::string& name) {
      return variables_.contains(to_upper(name)) || Variables::is_system(name) ? make_constant({}, {}) : nullptr;
    };
    bind_task(task, {site_, site_.settings, catalog_, variable, [](const ScriptError& error) {
                       if (is_certain(error.mistake)) throw ScriptError(error);
                     }});
  }

  void follow(const ast::Run& run, const Cut& cut) {
    std::error_code error;
    const bool readable =
        !files_may_change_ && std::filesystem::is_regular_file(site_.find_file(run.file.text).path, error);
    if (!readable || ++files_read_ > most_files_read_ahead) return lose_track();
    reader_.enter(open_run_file(run, site_), &cut);
  }

  void finish() {
    if (std::exchange(finished_, true)) return;
    if (knows_all_) branches_.on_end_of_script();
    if (knows_tasks_ && knows_all_) declarations_.require_closed();
  }

  void note_variables(const Cut& cut) {
    preview_.secrets.foresee(cut);
    if (!cut.is("SET") && !cut.is("ACCEPT")) return;
    const std::string_view text = cut.piece.body.in(cut.file->text());
    for (std::size_t at = 0; at < text.size(); at = std::max(grammar::skip_word(text, at), at + 1))
      variables_.insert(grammar::word_at(text, at));
  }

  Preview& preview_;
  const Site& site_;
  Catalog catalog_;
  ScriptReader reader_;
  Branches branches_;
  Declarations declarations_;
  bool knows_all_;
  bool knows_tasks_;
  bool files_may_change_ = false;
  bool finished_ = false;
  std::size_t files_read_ = 0;

  std::set<std::string> variables_;
};

}  // namespace

void Preview::read(const std::shared_ptr<const ScriptFile>& file, const Site& site, bool is_whole) {
  Previewer(*this, site, is_whole).read(file);
}

}  // namespace mload
