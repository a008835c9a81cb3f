#include "interp/bind/statements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "interp/bind/table_rules.hpp"
#include "interp/bind/types.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/functions.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Node = ast::Expr::Kind;
using Form = Expr::Form;

// The columns that decide where a row belongs. Their values are always computed during acquisition.
bool places_row(const Table& table, std::size_t column) {
  bool partitions = false;
  if (table.partition)
    walk(*table.partition, [&](const Expr& node) { partitions |= node.form == Form::column && node.slot == column; });
  return partitions || includes(table.primary_index, column);
}

// A constant or a field, with at most one conversion on its way into the column.
bool is_simple(const ast::Expr& value, const Type& column) {
  if (value.kind != Node::cast && value.kind != Node::ansi_cast) return value.arguments.empty();
  if (!value.arguments.front().arguments.empty()) return false;
  if (!value.attributes->type) return true;
  const Type cast = bind_type(*value.attributes->type);
  return cast.kind == column.kind || (cast.is_integer() && column.is_integer()) || (cast.is_text() && column.is_text());
}

// Whether converting the value to the column's type finds the rows that comparing would.
bool can_look_up(const Type& value, const Type& column) {
  if (value.is_text()) return !column.is_bytes();
  if (value.is_exact()) return column.is_numeric() || column.kind == Kind::opaque;
  return value.kind == column.kind || (value.is_bytes() && column.is_bytes());
}

// The conversion of a value that no row can equal, because it does not fit the column, gives NULL.
ExprPtr null_if_unfit(const ExprPtr& value, const Type& column, Settings settings) {
  settings.strict = false;
  const ExprPtr stored = assign(make_slot(Form::input, 0, value->type), column, settings);
  return make_strict("LOOKUP", column, {value}, [stored](const Value* in, Frame& frame) {
    const Row fields = std::exchange(frame.inputs, in);
    const Value result = evaluate(*stored, frame);
    frame.inputs = fields;
    frame.cut_text = false;
    const Fault fault = result.fault();
    return fault == Fault::overflow || fault == Fault::untranslatable || fault == Fault::precision_loss ? Value()
                                                                                                        : result;
  });
}

class StatementBinder final : public ExpressionBinder {
 public:
  StatementBinder(const Table& table, Fields& fields, const Settings& settings)
      : ExpressionBinder(settings), table_(table), fields_(fields) {
    charset_ = fields.charset();
  }

  Statement operator()(const ast::Insert& insert) {
    const ast::Exprs given = insert.all_fields ? fields_for_columns(insert.table.span) : insert.values;
    const Columns columns = inserted_columns(insert, given.size(), table_);
    Exprs values(table_.columns.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (!given[i]) continue;
      values[columns[i]] = bind(given[i]);
      // Here a conversion that cannot be made is blamed on its own value.
      typed_at(given[i].span, [&] { return assign(values[columns[i]], table_.columns[columns[i]].type, settings()); });
    }
    statement_ = make_insert(values, table_, insert.table.span, settings());
    for (std::size_t i = 0; i < given.size(); ++i) {
      statement_.parameters[columns[i]].early =
          is_simple(given[i], table_.columns[columns[i]].type) || places_row(table_, columns[i]);
    }
    return finish();
  }

  Statement operator()(const ast::Update& update) {
    start(Verb::update, update.table, update.alias);
    bind_where(update.where);
    Columns assigned;
    for (const ast::Assignment& assignment : update.assignments) {
      const std::size_t index = assigned.emplace_back(assigned_column(assignment, table_, assigned));
      const Column& column = table_.columns[index];
      const ExprPtr value =
          typed_at(assignment.value.span, [&] { return assign(bind(assignment.value), column.type, settings()); });
      const Parameter parameter{value, index, is_simple(assignment.value, column.type), !column.nullable};
      statement_.assignments.push_back(
          {index, contains(*value, Form::column) ? over_parameters(value, index) : add_parameter(parameter)});
    }
    return finish();
  }

  Statement operator()(const ast::Delete& erase) {
    start(Verb::erase, erase.table, erase.alias);
    bind_where(erase.where);
    return finish();
  }

 private:
  void start(Verb verb, const ast::TableName& name, const ast::Name& alias) {
    statement_.verb = verb;
    qualifiers_ = {name.name.text, alias.text};
  }

  Statement finish() {
    std::set<std::size_t> used;
    std::set<std::size_t> typed;
    for (Parameter& parameter : statement_.parameters) {
      parameter.fields = inputs_of(*parameter.value);
      used.insert(parameter.fields.begin(), parameter.fields.end());
      if (!parameter.value->type.is_text()) typed.insert(parameter.fields.begin(), parameter.fields.end());
    }
    statement_.fields.assign(used.begin(), used.end());
    statement_.typed_fields.assign(typed.begin(), typed.end());
    return std::move(statement_);
  }

  // INSERT t.* takes fields by the columns' names, or else by position if there are as many.
  ast::Exprs fields_for_columns(Span span) const {
    const auto field = [span](const std::string& name) {
      return ast::Expr{.kind = Node::field, .path = {{name, span}}, .span = span};
    };
    ast::Exprs by_name;
    ast::Exprs by_position;
    bool all_named = true;
    for (const std::size_t index : table_.visible_columns()) {
      const Column& column = table_.columns[index];
      if (column.generated == Generated::computed) continue;
      const bool named = fields_.find(column.shown()).has_value();
      by_name.push_back(named || column.generated == Generated::no ? field(column.shown()) : ast::Expr{});
      all_named &= named || !by_name.back();
    }
    for (const Field& other : fields_.layout().fields) {
      if (!other.filler) by_position.push_back(field(other.name));
    }
    // A field that bears the name of another position's column makes the positions doubtful.
    const bool crossed =
        !std::ranges::equal(by_position, by_name, [this](const ast::Expr& given, const ast::Expr& wanted) {
          return !table_.find(given.path[0].text) || (wanted && same_name(given.path[0].text, wanted.path[0].text));
        });
    return all_named || crossed ? by_name : by_position;
  }

  ExprPtr add_parameter(Parameter parameter) {
    statement_.parameters.push_back(std::move(parameter));
    return make_slot(Form::input, statement_.parameters.size() - 1, statement_.parameters.back().value->type);
  }

  // Whatever does not need the row is computed during acquisition, by the worker threads.
  ExprPtr over_parameters(const ExprPtr& expr, std::size_t column) {
    return rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (node->form == Form::constant) return node;
      return contains(*node, Form::column) ? nullptr : add_parameter({node, column});
    });
  }

  void bind_where(const ast::Expr& where) {
    Exprs rest;
    if (table_.view_condition) rest.push_back(table_.view_condition);
    for (std::vector<const ast::Expr*> terms{&where}; where && !terms.empty();) {
      const ast::Expr& term = *terms.back();
      terms.pop_back();
      if (term.is_operation("AND")) {
        for (auto next = term.arguments.rbegin(); next != term.arguments.rend(); ++next) terms.push_back(&*next);
        continue;
      }
      const ExprPtr condition = bind_condition(term);
      const bool settled = term.is_operation("=") && (add_lookup(term.arguments[0], term.arguments[1]) ||
                                                      add_lookup(term.arguments[1], term.arguments[0]));
      if (!settled) rest.push_back(over_parameters(condition, no_column));
    }
    if (!rest.empty()) statement_.condition = all_of(std::move(rest));
  }

  // Returns whether the lookup says all that the term does.
  bool add_lookup(const ast::Expr& name, const ast::Expr& other) {
    const std::optional<std::size_t> index = name.kind == Node::name ? column_named(name) : std::nullopt;
    if (!index || statement_.lookup_on(*index) != nullptr || is_quantified(other)) return false;
    const Column& column = table_.columns[*index];
    const ExprPtr value = bind(other);
    if (contains(*value, Form::column) || !can_look_up(value->type, column.type)) return false;
    // In a task, a key is built from the record as an INSERT would build it.
    const bool builds_key = includes(table_.primary_index, *index) && contains(*value, Form::input);
    const ExprPtr key =
        builds_key ? assign(value, column.type, settings()) : null_if_unfit(value, column.type, settings());
    statement_.lookups.push_back({*index, add_parameter({key, *index, builds_key})->slot, value});
    return (builds_key && !value->type.case_specific) || column.equality == Equality::unknown;
  }

  std::optional<std::size_t> column_named(const ast::Expr& name) const {
    const auto qualifies = [&name](const std::string& qualifier) {
      return same_name(qualifier, name.path[name.path.size() - 2].text);
    };
    if (statement_.verb == Verb::insert || (name.path.size() > 1 && std::ranges::none_of(qualifiers_, qualifies)))
      return std::nullopt;
    return table_.find(name.path.back().text);
  }

  ExprPtr find_name(const ast::Expr& name) override {
    const std::optional<std::size_t> column = column_named(name);
    return column ? from_column(make_slot(Form::column, *column, table_.columns[*column].type)) : nullptr;
  }

  BindError unknown_name(const ast::Expr& name) const override {
    const std::string& text = name.path.back().text;
    if (!fields_.find(text)) return unknown_column(table_, name.path.back());
    BindError error(Mistake::unknown_field, name.span, fmt::format("{} is a field, and needs a colon before it", text));
    error.replacement = ":" + text;
    return error;
  }

  ExprPtr bind_field(const ast::Expr& field) override {
    const std::size_t index = fields_.require(field.path.back());
    if (fields_.layout().fields[index].filler) {
      throw BindError(Mistake::unknown_field, field.span,
                      fmt::format("{} is a FILLER, which DML cannot use", field.path.back().text),
                      "declare it with FIELD");
    }
    return fields_.use(index);
  }

  const Table& table_;
  Fields& fields_;
  Statement statement_;
  std::vector<std::string> qualifiers_;
};

void refuse_computed(const Column& column, Span span) {
  if (column.generated != Generated::computed) return;
  throw BindError(Mistake::missing_value, span,
                  fmt::format("the database computes column {}, so it cannot be given a value", column.shown()));
}

}  // namespace

Statement bind_statement(const Dml& dml, const Table& table, Fields& fields, const Settings& settings) {
  StatementBinder binder(table, fields, settings);
  return std::visit([&binder](const auto& tree) { return binder(tree); }, dml);
}

Statement bind_without_table(const Dml& dml, Fields& fields, const Settings& settings) {
  Table table{.name = {.shown = table_of(dml).text()}};
  std::set<std::string> names;
  // A column of no type takes a value of any.
  const auto add_column = [&](const std::string& name) {
    if (names.insert(to_upper(name)).second) table.columns.push_back({.name = name});
  };
  const auto add_named = [&](const ast::Expr& expr) {
    ast::for_each_node(expr, [&](const ast::Expr& node) {
      if (node.kind == Node::name && find_function(to_upper(node.path.back().text)) == nullptr)
        add_column(node.path.back().text);
      if (node.kind == Node::name && fields.find(node.path.back().text)) add_column(node.path.back().text);
    });
  };
  if (const auto* insert = std::get_if<ast::Insert>(&dml)) {
    for (const ast::Name& column : insert->columns) add_column(column.text);
    for (std::size_t i = 0; insert->columns.empty() && i < insert->values.size(); ++i) add_column(std::to_string(i));
    for (const Field& field : fields.layout().fields) {
      if (insert->all_fields && !field.filler) add_column(field.name);
    }
  } else {
    const auto* update = std::get_if<ast::Update>(&dml);
    for (const ast::Assignment& assignment : update == nullptr ? std::vector<ast::Assignment>{} : update->assignments)
      add_column(assignment.column.text);
    for (const ast::Expr* expr : expressions_of(dml)) add_named(*expr);
  }
  return bind_statement(dml, table, fields, settings);
}

Columns inserted_columns(const ast::Insert& insert, std::size_t count, const Table& table) {
  Columns columns;
  std::vector<bool> named(table.columns.size());
  for (const ast::Name& name : insert.columns) {
    const bool in_place = table.view_columns.empty() && columns.size() < table.columns.size() &&
                          table.columns[columns.size()].shown() == name.text;
    columns.push_back(in_place ? columns.size() : require_column(table, name));
    refuse_computed(table.columns[columns.back()], name.span);
    if (named[columns.back()])
      throw BindError(Mistake::declared_twice, name.span, fmt::format("column {} is named twice", name.text));
    named[columns.back()] = true;
  }
  for (const std::size_t i : insert.columns.empty() ? table.visible_columns() : Columns{}) {
    if (table.columns[i].generated != Generated::computed) columns.push_back(i);
  }
  if (columns.size() != count) {
    throw BindError(Mistake::value_count, insert.table.span,
                    fmt::format("this INSERT has {} values for {} columns", count, columns.size()));
  }
  return columns;
}

Statement make_insert(const Exprs& values, const Table& table, Span span, const Settings& settings) {
  Statement statement;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Column& column = table.columns[i];
    const bool given = values[i] && column.generated != Generated::always;
    ExprPtr value =
        given ? typed_at(span, [&] { return assign(values[i], column.type, settings); }) : default_for(column);
    if (!value)
      throw BindError(Mistake::missing_value, span,
                      fmt::format("column {} is NOT NULL, and has neither a value nor a default", column.shown()));
    if (given && column.generated == Generated::by_default) {
      value = make_tolerant("IDENTITY", column.type, {value},
                            [](const Value* in, Frame&) { return in->is_null() ? Value::omitted() : *in; });
    }
    statement.parameters.push_back({value, i, true, !column.nullable});
    if (given) statement.lookups.push_back({i, i, values[i]});
  }
  return statement;
}

std::size_t assigned_column(const ast::Assignment& assignment, const Table& table, const Columns& earlier) {
  const std::size_t index = require_column(table, assignment.column);
  refuse_computed(table.columns[index], assignment.column.span);
  if (includes(earlier, index))
    throw BindError(Mistake::declared_twice, assignment.column.span,
                    fmt::format("column {} is set twice", assignment.column.text));
  return index;
}

}  // namespace mload
