#include "interp/bind/views.hpp"

#include <algorithm>

#include "grammar/parse.hpp"
#include "interp/bind/table_rules.hpp"
#include "runtime/value/operators.hpp"

namespace mload {
namespace {

// Views can name each other in a circle.
constexpr int most_views_deep = 64;

const ast::Select* select_of_one_table(const ast::Query& query) {
  const ast::Select& select = query.terms.front().select;
  const bool is_plain = query.terms.size() == 1 && query.with.empty() && select.from.size() == 1 &&
                        !select.from[0].table.name.text.empty() && select.group_by.empty() && !select.having &&
                        !select.distinct && !select.qualify && !select.top;
  return is_plain ? &select : nullptr;
}

// False if the view shows anything but columns, or one of them twice.
bool show_columns(Table& table, const ast::Select& select, const ast::Names& given_names) {
  Columns visible;
  std::vector<std::string> names;
  for (const ast::SelectItem& item : select.items) {
    const auto named =
        item.value.kind == ast::Expr::Kind::name ? table.find(item.value.path.back().text) : std::nullopt;
    if (!named && item.value.kind != ast::Expr::Kind::star) return false;
    for (const std::size_t column : named ? Columns{*named} : table.visible_columns()) {
      if (includes(visible, column)) return false;
      visible.push_back(column);
      names.push_back(item.alias.text.empty() ? table.columns[column].shown() : item.alias.text);
    }
  }
  for (std::size_t i = 0; i < visible.size(); ++i)
    table.columns[visible[i]].ddl_name = i < given_names.size() ? given_names[i].text : names[i];
  table.view_columns = std::move(visible);
  return true;
}

std::optional<Table> table_behind(const Table& view, const Catalog& catalog, const Settings& settings, int depth) {
  const ViewDefinition definition(view.rules);
  const ast::Select* select = select_of_one_table(*definition.tree.query);
  if (select == nullptr || depth > most_views_deep) return std::nullopt;
  std::optional<Table> table = catalog.find(catalog.resolve_under(definition.default_database, select->from[0].table));
  if (table && table->is_view && !table->rules.empty()) table = table_behind(*table, catalog, settings, depth + 1);
  if (!table) return std::nullopt;
  try {
    if (select->where) {
      const ExprPtr condition = bind_row_condition(select->where, *table, settings);
      table->view_condition = table->view_condition ? all_of({table->view_condition, condition}) : condition;
    }
  } catch (const BindError&) {  // it has a subquery
    return std::nullopt;
  }
  if (!show_columns(*table, *select, definition.tree.columns)) return std::nullopt;
  table->name.shown = view.name.shown;
  return table;
}

}  // namespace

ViewDefinition::ViewDefinition(const std::string& rules)
    : default_database(rules.substr(0, rules.find('\n'))),
      tree(std::get<ast::CreateView>(grammar::parse_sql(rules.substr(default_database.size() + 1)))) {}

std::string ViewDefinition::rules(const std::string& default_database, const std::string& statement) {
  return default_database + "\n" + statement;
}

std::optional<Table> table_behind(const Table& view, const Catalog& catalog, const Settings& settings) {
  return table_behind(view, catalog, settings, 0);
}

}  // namespace mload
