#include "interp/sql/execution.hpp"

#include <fmt/format.h>

#include <utility>

#include "interp/sql/definitions.hpp"
#include "interp/sql/scope.hpp"
#include "interp/sql/writes.hpp"

namespace mload {
namespace {

template <typename Tree>
concept WriteTree = requires(const Tree& tree, Session& session) { run_write(tree, session); };

template <typename Tree>
concept Definition = requires(const Tree& tree, Definitions& definitions) { definitions.run(tree); };

class Executor {
 public:
  Executor(const std::string& text, Session& session, const Journal& journal)
      : text_(text), session_(session), journal_(journal), database_(session.database()), definitions_(session, [this] {
          note_intent();
        }) {}

  template <WriteTree Tree>
  std::uint64_t operator()(const Tree& tree) {
    std::uint64_t changed = 0;
    in_transaction([&] {
      changed = run_write(tree, session_);
      // Each statement is a transaction, and ON COMMIT DELETE ROWS is a volatile table's default.
      if (const auto table = volatile_target(tree.table); table && !table->keeps_rows)
        database_.execute("DELETE FROM " + table->sql);
    });
    return changed;
  }

  template <Definition Tree>
  std::uint64_t operator()(const Tree& tree) {
    if constexpr (std::is_same_v<Tree, ast::CreateTable>) {
      // Its checks had passed, so a table of this name is its own unfinished work.
      const auto unfinished =
          journal_.may_have_run ? database_.dialect().describe(session_.catalog.resolve(tree.table)) : std::nullopt;
      if (unfinished) database_.dialect().drop(*unfinished);
    }
    return define([&] { definitions_.run(tree); });
  }

  std::uint64_t operator()(const ast::CreateView& view) {
    return define([&] { definitions_.run(view, text_); });
  }

  std::uint64_t operator()(const ast::Database& database) {
    const bool exists =
        database_.is_rehearsing() || database_.dialect().has_schema(session_.site.schema_of(database.name.text));
    if (!exists)
      throw DatabaseError(Fault::no_such_database, fmt::format("Database '{}' does not exist.", database.name.text));
    session_.catalog.set_default_database(database.name.text);
    return done();
  }

  // No table is ever left locked, so there is nothing to release.
  std::uint64_t operator()(const ast::ReleaseMload& release) {
    for (const ast::TableName& table : release.tables) session_.catalog.require(table);
    return done();
  }

  std::uint64_t operator()(const ast::SessionDateform& form) {
    session_.settings.ansi_dates = form.ansi;
    return done();
  }

  std::uint64_t operator()(const ast::DropOfNothing& /*drop*/) {
    throw DatabaseError(Fault::no_such_table, "The object does not exist.");
  }

  std::uint64_t operator()(const ast::Inert& /*inert*/) { return done(); }

  std::uint64_t operator()(const ast::NotSql& /*text*/) {
    throw DatabaseError(Fault::syntax, "Syntax error: this begins no Teradata statement.");
  }

  std::uint64_t operator()(const ast::Query& query) { refuse_in_job(query); }

 private:
  std::uint64_t done() const {
    journal_.note_success();
    return 0;
  }

  std::optional<Table> volatile_target(const ast::TableName& name) const {
    return session_.catalog.is_volatile(name) ? session_.catalog.find(session_.catalog.resolve(name)) : std::nullopt;
  }

  void in_transaction(const std::function<void()>& work) {
    if (database_.is_rehearsing()) return work();
    Transaction transaction(database_);
    work();
    done();
    transaction.commit();
  }

  void note_intent() {
    if (!database_.dialect().commits_ddl() || database_.is_rehearsing() || std::exchange(noted_intent_, true)) return;
    journal_.note_intent();
    database_.commit();
    database_.begin();
  }

  std::uint64_t define(const std::function<void()>& work) {
    try {
      in_transaction(work);
    } catch (const DatabaseError& error) {
      if (!journal_.may_have_run || concerns_a_row(error.fault()) || !is_tolerated(error.fault())) throw;
      return done();  // what it found missing or in the way is its own earlier work
    } catch (const BindError& error) {
      if (!journal_.may_have_run || !is_about_a_table(error.mistake)) throw;
      return done();
    }
    return 0;
  }

  const std::string& text_;
  Session& session_;
  const Journal& journal_;
  Database& database_;
  Definitions definitions_;
  bool noted_intent_ = false;
};

}  // namespace

std::uint64_t execute(const ast::Sql& statement, const std::string& text, Session& session, const Journal& journal) {
  session.read_clock();
  std::uint64_t changed = 0;
  session.database().dialect().run_statement(
      [&] { changed = std::visit(Executor(text, session, journal), statement); });
  return changed;
}

void refuse_in_job(const ast::Query& query) {
  throw BindError(Mistake::unsupported, query.span, "a job cannot SELECT", "run the query with `mload sql`");
}

bool lasts_for_session(const ast::Sql& statement, const Catalog& catalog) {
  if (const auto* create = std::get_if<ast::CreateTable>(&statement)) return create->is_volatile;
  return std::visit(
      [&catalog]<typename Tree>(const Tree& tree) {
        if constexpr (requires { tree.table; }) return catalog.is_volatile(tree.table);
        return std::is_same_v<Tree, ast::Database> || std::is_same_v<Tree, ast::SessionDateform>;
      },
      statement);
}

Query::Query(const ast::Query& tree, Session& session) : tree_(tree), session_(session) {
  session.read_clock();
  relation_ = translate();
}

Relation Query::translate() const {
  Translation translation(session_.database(), session_.catalog, session_.settings);
  return typed_at(tree_.span, [&] {
    return make_relation(translate_query(tree_, translation), Pushdown::least, *translation.printer, true);
  });
}

void Query::run(const std::function<void(std::span<const Value>)>& take) const {
  bool is_first_try = true;
  session_.database().dialect().run_statement(
      [&] { read(std::exchange(is_first_try, false) ? relation_ : translate(), take); });
}

void Query::read(const Relation& relation, const std::function<void(std::span<const Value>)>& take) const {
  Frame frame;
  std::vector<Value> values;
  relation.rows(session_.database())([&](std::span<const Value> row) {
    frame.arena.reset();
    frame.inputs = row.data();
    values.clear();
    for (const Output& output : relation.outputs) {
      const Value& value = values.emplace_back(evaluate(*output.value, frame));
      if (value.is_fault()) throw DatabaseError(value.fault());
    }
    take(values);
  });
}

}  // namespace mload
