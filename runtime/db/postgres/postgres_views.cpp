#include "runtime/db/postgres/postgres_views.hpp"

#include <fmt/format.h>

#include "runtime/db/dialect.hpp"

namespace mload {
namespace {

// The note is the end of the comment on the view's rule: a line of this and a name for each relation that it waits
// for, then its definition as it was before the first of them was renamed.
constexpr std::string_view waits_for = "\nmload waits for ";
constexpr std::string_view definition_mark = "\nmload will define ";

constexpr std::string_view view_columns = R"(
SELECT DISTINCT format('%I.%I', n.nspname, v.relname), obj_description(r.oid, 'pg_rewrite'),
       coalesce('WITH (' || array_to_string(v.reloptions, ', ') || ') ', '') || 'AS ' || rtrim(pg_get_viewdef(v.oid), ';')
FROM pg_rewrite r JOIN pg_class v ON v.oid = r.ev_class AND v.relkind = 'v' JOIN pg_namespace n ON n.oid = v.relnamespace)";

constexpr std::string_view grants_query = R"(
SELECT format('GRANT %s%s ON %s TO %s%s', privilege_type, columns, {0}::text, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
              CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
FROM (SELECT '' AS columns, (aclexplode(relacl)).* FROM pg_class WHERE oid = {0}::regclass UNION ALL
      SELECT format(' (%I)', attname), (aclexplode(attacl)).* FROM pg_attribute WHERE attrelid = {0}::regclass) g
UNION ALL SELECT format('COMMENT ON VIEW %s IS %L', {0}::text, obj_description(oid, 'pg_class')) FROM pg_class WHERE oid = {0}::regclass
UNION ALL SELECT format('ALTER VIEW %s OWNER TO %s', {0}::text, relowner::regrole) FROM pg_class WHERE oid = {0}::regclass)";

// For each view, one with the same columns that reads nothing, and fails with a message that says why.
constexpr std::string_view stand_ins_query = R"(
SELECT format('CREATE OR REPLACE VIEW %s AS SELECT %s WHERE %L::text::boolean', ev_class::regclass,
              (SELECT string_agg(format('NULL::%s %s AS %I', format_type(atttypid, atttypmod),
                                        'COLLATE ' || nullif(attcollation, 0)::regcollation, attname), ', ' ORDER BY attnum)
               FROM pg_attribute WHERE attrelid = ev_class), 'this view waits for the table ' || {0})
FROM pg_rewrite r WHERE obj_description(oid, 'pg_rewrite') LIKE 'mload rules %' AND ev_class <> {0}::regclass
 AND oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_rewrite'::regclass AND refobjid = {0}::regclass))";

// Empty if there is no such relation.
std::string full_name(Database& database, const std::string& relation) {
  const auto rows = database.ask(
      fmt::format(
          "SELECT format('%I.%I', nspname, relname) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
          "WHERE c.oid = to_regclass({})",
          Dialect::string_literal(relation)),
      1);
  return rows.empty() ? "" : rows[0][0];
}

void set_comment(Database& database, const std::string& view, const std::string& comment) {
  database.execute(fmt::format("COMMENT ON RULE \"_RETURN\" ON {} IS {}", view, Dialect::string_literal(comment)));
}

}  // namespace

void detach_views(Database& database, const std::string& relation) {
  const std::string name = full_name(database, relation);
  if (name.empty()) return;
  // With no search path, a definition names every table's schema.
  const std::string path = database.ask("SELECT current_setting('search_path')", 1).at(0).at(0);
  database.ask("SELECT set_config('search_path', '', true)", 1);
  const auto views =
      database.ask(fmt::format("{} JOIN pg_depend d ON d.objid = r.oid AND d.classid = 'pg_rewrite'::regclass "
                               "WHERE d.refobjid = {}::regclass AND v.oid <> d.refobjid",
                               view_columns, Dialect::string_literal(name)),
                   3);
  database.ask(fmt::format("SELECT set_config('search_path', {}, true)", Dialect::string_literal(path)), 1);
  for (const auto& view : views) {
    std::string comment = view[1];
    if (comment.find(definition_mark) == std::string::npos) comment += fmt::format("\n{}{}", definition_mark, view[2]);
    const std::size_t definition = comment.find(definition_mark);
    // A table that the view only followed here is not one that it waits for.
    if (comment.find(name, definition) != std::string::npos)
      comment.insert(definition - 1, fmt::format("{}{}", waits_for, name));
    set_comment(database, view[0], comment);
  }
}

void suspend_views(Database& database, const std::string& relation) {
  const auto stand_ins = database.ask(fmt::format(stand_ins_query, Dialect::string_literal(relation)), 1);
  if (!stand_ins.empty()) detach_views(database, relation);
  for (const auto& stand_in : stand_ins) database.execute(stand_in[0]);
}

void attach_views(Database& database, const std::string& relation) {
  const std::string line = fmt::format("{}{}\n", waits_for, full_name(database, relation));
  for (const auto& view :
       database.ask(fmt::format("{} JOIN pg_description c ON c.objoid = r.oid WHERE strpos(c.description, {}) > 0",
                                view_columns, Dialect::string_literal(line)),
                    3)) {
    std::string comment = view[1];
    comment.erase(comment.find(line), line.size() - 1);
    if (const std::size_t definition = comment.find(definition_mark); comment.find(waits_for) == std::string::npos) {
      define_view(database, view[0], view[0] + " " + comment.substr(definition + definition_mark.size()));
      comment.resize(definition - 1);
    }
    set_comment(database, view[0], comment);
  }
}

void define_view(Database& database, const std::string& view, const std::string& definition) {
  if (database.is_rehearsing() || full_name(database, view).empty()) {
    database.execute("CREATE OR REPLACE VIEW " + definition);
    return;
  }
  Savepoint savepoint(database, "mload_view");
  try {
    database.execute("CREATE OR REPLACE VIEW " + definition);
    savepoint.keep();
  } catch (const DatabaseError&) {  // its columns have changed
    savepoint.undo();
    const auto grants = database.ask(fmt::format(grants_query, Dialect::string_literal(view)), 1);
    database.execute("DROP VIEW " + view);
    database.execute("CREATE VIEW " + definition);
    for (const auto& grant : grants) database.execute(grant[0]);
  }
}

}  // namespace mload
