#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "grammar/sql_tree.hpp"
#include "interp/sql/selection.hpp"
#include "interp/sql/session.hpp"

// Runs Teradata SQL outside a task.
namespace mload {

// Where a restart log joins in.
struct Journal {
  // Where DDL commits by itself: called before it runs, and outside any transaction.
  std::function<void()> note_intent = [] {};
  // Called within the statement's transaction, if it has one.
  std::function<void()> note_success = [] {};
  // An earlier run noted the intent and no more, so the statement may have taken effect in whole or in part.
  bool may_have_run = false;
};

// Runs a statement other than SELECT in a transaction of its own, and returns the number of rows changed.
// Throws BindError, DatabaseError or JobError.
std::uint64_t execute(const ast::Sql& statement, const std::string& text, Session& session,
                      const Journal& journal = {});

// Whether the statement's effect ends with the session, so that a restart has to run it again.
bool lasts_for_session(const ast::Sql& statement, const Catalog& catalog);

// A translated SELECT.
class Query {
 public:
  Query(const ast::Query& tree, Session& session);

  const std::vector<Output>& outputs() const { return relation_.outputs; }
  const std::string& sql() const { return relation_.sql; }
  // Gives the outputs' values for each row.
  void run(const std::function<void(std::span<const Value>)>& take) const;

 private:
  Relation translate() const;
  void read(const Relation& relation, const std::function<void(std::span<const Value>)>& take) const;

  ast::Query tree_;
  Session& session_;
  Relation relation_;
};

// A job has nowhere to put its rows.
[[noreturn]] void refuse_in_job(const ast::Query& query);

}  // namespace mload
