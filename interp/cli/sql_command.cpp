#include "interp/cli/sql_command.hpp"

#include <fmt/format.h>

#include "grammar/lexis.hpp"
#include "grammar/parse.hpp"
#include "interp/script/script_reader.hpp"
#include "interp/sql/definitions.hpp"
#include "interp/sql/execution.hpp"
#include "runtime/record/source.hpp"

namespace mload {
namespace {

// Gives each statement to `work`, and reports its failure. Returns the highest code.
int for_each_statement(const std::shared_ptr<const ScriptFile>& file, bool continues,
                       const std::function<void(const Cut&, const Written&)>& work) {
  ScriptReader reader;
  reader.enter(file);
  int highest = 0;
  while (const std::optional<Cut> cut = reader.next()) {
    const Written written(cut->file, cut->piece);
    Fault fault = Fault::none;
    try {
      written.locate([&] { work(*cut, written); });
      continue;
    } catch (const DatabaseError& error) {
      fault = error.fault();
      const ScriptError located =
          cut->error(Mistake::syntax, fmt::format("{}: {}", describe(fault).sql_code, error.what()), error.help());
      Channel::standard_error().line(error_text(located));
      if (!continues || !is_tolerated(fault))
        highest = std::max(highest, fault == Fault::syntax ? return_code::user_error : error.code());
    } catch (const ScriptError& error) {
      fault = error.fault();
      Channel::standard_error().line(
          render(error.place, "error",
                 fault == Fault::none ? error.what() : fmt::format("{}: {}", describe(fault).sql_code, error.what()),
                 error.help()));
      if (!continues || fault == Fault::none) highest = std::max(highest, error.code());
    }
    if (!continues || grammar::encloses_statements(written.text())) break;
  }
  return highest;
}

// Text that is no statement, and has no semicolon, runs into the definition after it.
void refuse_hidden_definition(const Cut& cut, std::string_view text) {
  if (grammar::encloses_statements(text)) return;
  for (std::size_t at = 0; at < text.size(); at = grammar::skip_space(text, grammar::skip_token(text, at))) {
    if (grammar::word_at(text, at) == "CREATE" && grammar::bears_on_tables(text.substr(at)) &&
        cut.piece.head != "GRANT" && cut.piece.head != "REVOKE")
      throw cut.error(Mistake::syntax, "this text runs into the CREATE after it, which is not adopted",
                      "remove it, or end it with a semicolon");
  }
}

void print_rows(const Query& query, const Channel& out, Grid::Format format) {
  std::vector<Grid::Heading> headings;
  for (const Output& output : query.outputs()) {
    // JSON would keep only one of two that are named alike.
    const bool is_taken =
        format == Grid::Format::json && std::ranges::count(headings, output.name, &Grid::Heading::name) > 0;
    const std::string numbered = fmt::format("{}{}", is_taken ? output.name : "column", headings.size() + 1);
    headings.push_back({output.name.empty() || is_taken ? numbered : output.name, output.value->type});
  }
  Grid grid(out, format, std::move(headings));
  query.run([&grid](std::span<const Value> row) { grid.add(row); });
  grid.finish();
}

}  // namespace

int run_sql_command(const Site& site, const SqlOptions& options) {
  const Channel out("*", site.listing_encoding, return_code::no_destination);
  const auto file = options.text.empty()
                        ? ScriptFile::decode_sql("<stdin>", read_whole(std::string(standard_input), max_script_size),
                                                 site.script_encoding)
                        : std::make_shared<ScriptFile>("<sql>", options.text);
  Session session(site);
  session.warn = [](const std::string& text) { Channel::standard_error().line("mload: " + text); };
  const bool only_translates = session.site.dry_run |= options.only_translates;
  session.connect(nullptr);
  if (only_translates) session.database().rehearse([&out](const std::string& sql) { out.line(sql + ";"); });
  return for_each_statement(file, options.continues, [&](const Cut& cut, const Written& written) {
    if (cut.is("DATEFORM")) {
      session.settings.ansi_dates = std::get<ast::Dateform>(grammar::parse_command(written.text())).ansi;
      return;
    }
    if (cut.piece.has_dot)
      throw cut.error(Mistake::unsupported, "`mload sql` takes SQL, not commands", "run a script with `mload SCRIPT`");
    const ast::Sql statement = grammar::parse_sql(written.text());
    const auto* select = std::get_if<ast::Query>(&statement);
    if (select == nullptr) return static_cast<void>(execute(statement, written.text(), session));
    const Query query(*select, session);
    return only_translates ? out.line(query.sql() + ";") : print_rows(query, out, options.format);
  });
}

int run_adopt_command(Site site, const std::string& ddl_file) {
  const Channel out("*", site.listing_encoding, return_code::no_destination);
  const auto file = ScriptFile::decode_sql(ddl_file, read_whole(ddl_file, max_script_size), site.script_encoding);
  Session session(std::move(site));
  session.connect(nullptr);
  Definitions definitions(session, [] {});
  int failures = 0;
  int adopted = 0;
  const int unread = for_each_statement(file, true, [&](const Cut& cut, const Written& written) {
    if (cut.is("DATEFORM"))
      session.settings.ansi_dates = std::get<ast::Dateform>(grammar::parse_command(written.text())).ansi;
    // A DDL file is full of DROPs and the like, none of which must run.

    if (cut.piece.is_command || !grammar::bears_on_tables(written.text()))
      return refuse_hidden_definition(cut, written.text());
    ++failures;
    const ast::Sql statement = grammar::parse_sql(written.text());
    if (const auto* database = std::get_if<ast::Database>(&statement))
      session.catalog.set_default_database(database->name.text);
    Transaction transaction(session.database());
    if (const auto* index = std::get_if<ast::CreateIndex>(&statement)) definitions.adopt(*index);
    const auto* create = std::get_if<ast::CreateTable>(&statement);
    const std::vector<std::string> notes = create == nullptr ? std::vector<std::string>{} : definitions.adopt(*create);
    transaction.commit();
    --failures;
    if (create == nullptr) return;
    ++adopted;
    out.line(fmt::format("{}: adopted", create->table.text()));
    for (const std::string& note : notes) out.line("  " + note);
  });
  if (failures == 0 && unread != 0) return unread;
  if (failures + adopted == 0)
    throw JobError(fmt::format("'{}' has no CREATE TABLE", ddl_file), {}, return_code::user_error);
  return failures == 0 ? 0 : return_code::fatal;
}

}  // namespace mload
