#include "interp/bind/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interp/bind/types.hpp"
#include "interp/bind/views.hpp"
#include "runtime/value/conversion.hpp"
#include "runtime/value/interval.hpp"
#include "runtime/value/operators.hpp"
#include "runtime/value/text.hpp"
#include "runtime/value/time_picture.hpp"

namespace mload {
namespace {

constexpr std::size_t max_fields = 32768;
constexpr int longest_varying_field = 64000;

int text_width(const Type& type) {
  return type.kind == Kind::interval ? interval_width(type) : TimePicture::teradata("", type, {}).width();
}
bool travels_as_text(const Type& type) {
  return type.kind == Kind::time || type.kind == Kind::timestamp || type.kind == Kind::interval;
}

void check_delimited(const Field& field, Span span, const RecordFormat& format) {
  if (!format.delimited || field.type.kind == Kind::varchar || field.type.kind == Kind::varbyte) return;
  BindError error(Mistake::field_type, span,
                  fmt::format("under FORMAT VARTEXT a field is VARCHAR or VARBYTE, not {}", to_string(field.type)),
                  "the text is converted to the column's type when it is loaded");
  if (field.type.kind == Kind::character) error.replacement = to_string(Type::varchar(field.type.length));
  throw error;
}

// An export gives a character of a column this many bytes.
int bytes_per_character(const Type& type, const Charset& charset) {
  if (charset.family == Charset::Family::utf16) return 2;
  if (charset.family != Charset::Family::utf8 || charset.is_default) return 1;
  return type.repertoire == Repertoire::latin ? 2 : 3;
}

Delimiting bind_delimiting(const ast::Import& import) {
  Delimiting rules;
  if (import.delimiter)
    rules.delimiter =
        same_name(import.delimiter->text, "TAB") || import.delimiter->text == "\\t" ? "\t" : import.delimiter->text;
  rules.quoting = import.quote == "YES" ? Quoting::yes : import.quote == "OPTIONAL" ? Quoting::optional : Quoting::no;
  rules.quoting_stated = !import.quote.empty();
  if (!import.quotes.empty())
    std::tie(rules.open_quote, rules.close_quote) = std::pair(import.quotes.front().text, import.quotes.back().text);
  rules.trim_leading = import.trim == "LEADING" || import.trim == "BOTH";
  rules.trim_trailing = import.trim == "TRAILING" || import.trim == "BOTH";
  if (import.pad) rules.pad = import.pad->text;
  const bool overlaps = rules.quoting != Quoting::no && (rules.delimiter.find(rules.open_quote) != std::string::npos ||
                                                         rules.close_quote.find(rules.delimiter) != std::string::npos);
  if (rules.delimiter.empty() || rules.open_quote.empty() || rules.close_quote.empty() || overlaps) {
    throw BindError(Mistake::bad_option, import.format.span,
                    "the delimiter and the quotes must not be empty, or hold each other");
  }
  return rules;
}

Framing framing_of(const std::string& format, const DataSet& data_set, bool mainframe) {
  // A mainframe's data set brings its own record boundaries.
  if (data_set.record_format == 'V') return Framing::variable;
  if (data_set.is_text) return format == "VARTEXT" ? Framing::vartext : Framing::text;
  if (data_set.record_format == 'F' || data_set.record_length > 0) return Framing::fixed;
  if (format.empty()) return mainframe ? Framing::fixed : Framing::fastload;
  static const std::map<std::string, Framing> framings{{"FASTLOAD", Framing::fastload},
                                                       {"BINARY", Framing::binary},
                                                       {"TEXT", Framing::text},
                                                       {"UNFORMAT", Framing::unformat},
                                                       {"VARTEXT", Framing::vartext}};
  return framings.at(format);
}

}  // namespace

// The expressions that the utility evaluates on a record: a bare name is a field or a variable.
class Fields::Binder final : public ExpressionBinder {
 public:
  Binder(Fields& fields, const BindContext& context, bool as_read)
      : ExpressionBinder(context.settings), fields_(fields), context_(context), as_read_(as_read) {
    for_utility_ = true;
    charset_ = fields.charset_;
  }

 private:
  ExprPtr value_of(std::size_t index, Span span) const {
    const Field& field = fields_.layout_.fields[index];
    if (as_read_ && field.concatenation)
      throw BindError(Mistake::bad_expression, span, fmt::format("{} is itself a concatenation", field.name));
    Type type = as_read_ ? field.type : field.value_type();
    type.case_specific = true;
    return make_slot(Expr::Form::input, index, type);
  }

  ExprPtr find_name(const ast::Expr& name) override {
    const auto index = fields_.find(name.path.back().text);
    return index ? value_of(*index, name.span) : context_.variable(name.path.back().text);
  }

  BindError unknown_name(const ast::Expr& name) const override { return fields_.unknown(name.path.back()); }

  ExprPtr bind_field(const ast::Expr& field) override {
    return value_of(fields_.require(field.path.back()), field.span);
  }

  Fields& fields_;
  const BindContext& context_;
  bool as_read_;
};

bool BindContext::attempt(const Written& origin, const std::function<void()>& work) const {
  try {
    origin.locate(work);
    return true;
  } catch (const ScriptError& error) {
    report(error);
    return false;
  }
}

RecordFormat bind_format(const ast::Import& import, const DataSet& data_set, const BindContext& context) {
  const Site& site = context.site;
  RecordFormat format{.delimited = import.format.text == "VARTEXT",
                      .record_length = data_set.record_length,
                      .charset = site.charset.empty() ? Charset{} : Charset::named(site.charset),
                      .ansi_dates = context.settings.ansi_dates,
                      .match_length = site.match_length,
                      .positions = site.positions};
  format.mainframe = site.mainframe || format.charset.ebcdic;
  format.framing = framing_of(import.format.text, data_set, format.mainframe);
  if (format.delimited) {
    format.delimiting = bind_delimiting(import);
  } else if (import.delimiter || !import.quote.empty() || !import.trim.empty()) {
    throw BindError(Mistake::bad_option, import.format.text.empty() ? import.span : import.format.span,
                    "a delimiter, QUOTE and TRIM go with FORMAT VARTEXT");
  }
  return format;
}

Fields::Fields(const LayoutDeclaration& declaration, const RecordFormat& format, const BindContext& context)
    : charset_(format.charset) {
  const ast::Layout& tree = declaration.layout.tree;
  layout_ = {.name = tree.name.text, .indicators = tree.indicators};
  context.attempt(*declaration.layout.origin, [&] {
    if (tree.indicators && format.delimited)
      throw BindError(Mistake::bad_option, tree.name.span, "INDICATORS cannot go with FORMAT VARTEXT");
    if (!tree.continue_if) return;
    const ast::Expr& marker = tree.continue_if->marker;
    if (tree.continue_if->position < 1 || marker.text.empty())
      throw BindError(Mistake::bad_option, marker.span, "CONTINUEIF needs a position from 1, and some characters");
    const bool is_hexadecimal = marker.kind == ast::Expr::Kind::bytes;
    layout_.continue_if = {static_cast<std::size_t>(tree.continue_if->position - 1), marker.text, is_hexadecimal};
  });

  std::vector<std::size_t> indexes;
  for (const auto& [member, origin] : declaration.members) {
    indexes.push_back(layout_.fields.size());
    context.attempt(*origin, [&, &member = member] {
      if (const auto* field = std::get_if<ast::Field>(&member)) return add_field(*field, format);
      const ast::TableName& table = std::get<ast::TableFields>(member).table;
      const Table found = context.catalog.require(table);
      const bool is_own_view = found.is_view && !found.rules.empty();
      add_columns(is_own_view ? table_behind(found, context.catalog, context.settings).value_or(found) : found,
                  table.span, format);
    });
  }
  // A condition may name a later field, so these wait until all are known.
  for (std::size_t i = 0; i < indexes.size(); ++i) {
    const auto* field = std::get_if<ast::Field>(&declaration.members[i].tree);
    if (field == nullptr || (!field->null_if && field->parts.empty()) || indexes[i] == layout_.fields.size()) continue;
    context.attempt(*declaration.members[i].origin, [&] { derive(indexes[i], *field, context); });
  }
}

void Fields::add(Field field) {
  if (!field.name.empty()) by_name_.try_emplace(to_upper(field.name), layout_.fields.size());
  layout_.fields.push_back(std::move(field));
}

void Fields::add_field(const ast::Field& tree, const RecordFormat& format) {
  if (layout_.fields.size() == max_fields)
    throw BindError(Mistake::unsupported, tree.span, fmt::format("a layout has at most {} fields", max_fields));
  // It joins the layout first, so that a mistake here is not followed by others about an unknown field.
  add({.name = tree.name.text,
       .type = Type::varchar(),
       .filler = tree.filler,
       .concatenation = tree.type ? nullptr : make_text("")});
  Field& field = layout_.fields.back();
  for (const ast::Field::Drop& drop : tree.drops)
    (drop.leading ? field.drop_leading : field.drop_trailing) += drop.nulls ? '\0' : ' ';
  if (!tree.type) return;

  const Type type = bind_type(*tree.type);
  if (travels_as_text(type)) {
    const std::string text =
        to_string(Type::text(format.delimited ? Kind::varchar : Kind::character, text_width(type)));
    BindError error(Mistake::field_type, tree.type->span, fmt::format("a field cannot be {}", to_string(type)),
                    fmt::format("declare it as {}; the text is converted when it is loaded", text));
    error.replacement = text;
    throw error;
  }
  field.type = type;
  field.type.length = std::min(type.length, static_cast<int>(max_record_size));
  field.graphic = tree.type->name.ends_with("GRAPHIC");
  if (tree.start == 0 || tree.start > static_cast<std::int64_t>(max_record_size)) {
    throw BindError(Mistake::bad_option, tree.span, fmt::format("a start position is from 1 to {}", max_record_size));
  }
  if (tree.start > 0) field.start = static_cast<std::size_t>(tree.start - 1);
  if (!tree.drops.empty() && !type.is_text())
    throw BindError(Mistake::field_type, tree.type->span, "DROP is for character fields");
  check_delimited(field, tree.type->span, format);
}

void Fields::add_columns(const Table& table, Span span, const RecordFormat& format) {
  for (const std::size_t index : table.visible_columns()) {
    const Column& column = table.columns[index];
    Field field{.name = column.shown(), .type = column.type};
    Type& type = field.type;
    if (travels_as_text(type)) {
      type = Type::text(Kind::character, text_width(type) * (format.charset.family == Charset::Family::utf16 ? 2 : 1));
    } else if (type.is_text()) {
      const std::int64_t bytes = std::int64_t{type.length} * bytes_per_character(type, format.charset);
      type = Type::text(type.kind == Kind::character ? Kind::character : Kind::varchar,
                        static_cast<int>(std::min<std::int64_t>(bytes, longest_varying_field)));
    }
    type.format.clear();
    type.held_as_double = false;
    if (find(field.name))
      throw BindError(Mistake::declared_twice, span,
                      fmt::format("this layout has a field named {} already", field.name));
    check_delimited(field, span, format);
    add(std::move(field));
  }
}

void Fields::derive(std::size_t index, const ast::Field& tree, const BindContext& context) {
  Field& field = layout_.fields[index];
  Binder binder(*this, context, true);
  if (!tree.parts.empty()) {
    ExprPtr joined = make_text("");
    for (const ast::Expr& part : tree.parts) {
      const ExprPtr value = binder.bind(part);
      if (!value->type.is_text())
        throw BindError(Mistake::field_type, part.span, "only character fields and strings can be concatenated");
      joined = &part == tree.parts.data() ? value : concatenate(joined, value, context.settings);
    }
    // A part that DROP has shortened makes the length vary.
    const bool varies = std::ranges::any_of(
        inputs_of(*joined), [this](std::size_t i) { return layout_.fields[i].value_type().kind == Kind::varchar; });
    field.type = Type::text(varies ? Kind::varchar : joined->type.kind, joined->type.length);
    field.concatenation = nullptr;  // its own NULLIF may name it
    if (tree.null_if) field.null_if = binder.bind_condition(tree.null_if);
    field.concatenation = joined;
  } else {
    field.null_if = binder.bind_condition(tree.null_if);
  }
}

std::optional<std::size_t> Fields::find(const std::string& name) const {
  const auto found = by_name_.find(to_upper(name));
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

BindError Fields::unknown(const ast::Name& name) const {
  if (layout_.name.empty())
    return {Mistake::unknown_field, name.span, fmt::format("there is no IMPORT to give {} a value", name.text)};
  std::vector<std::string> known;
  for (const Field& field : layout_.fields) known.push_back(field.name);
  return BindError::unknown(Mistake::unknown_field, name.span,
                            fmt::format("layout {} has no field named {}", layout_.name, name.text), name.text, known);
}

std::size_t Fields::require(const ast::Name& name) const {
  if (const auto index = find(name.text)) return *index;
  throw unknown(name);
}

ExprPtr Fields::use(std::size_t index) {
  for (std::vector<std::size_t> pending{index}; !pending.empty();) {
    Field& field = layout_.fields[pending.back()];
    pending.pop_back();
    if (std::exchange(field.used, true)) continue;
    for (const ExprPtr& expr : {field.null_if, field.concatenation}) {
      if (expr) std::ranges::copy(inputs_of(*expr), std::back_inserter(pending));
    }
  }
  return make_slot(Expr::Form::input, index, layout_.fields[index].value_type());
}

ExprPtr Fields::bind_condition(const ast::Expr& condition, const BindContext& context) {
  ExprPtr bound = Binder(*this, context, false).bind_condition(condition);
  for (const std::size_t index : inputs_of(*bound)) use(index);
  return bound;
}

}  // namespace mload
