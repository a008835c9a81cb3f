#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "interp/bind/catalog.hpp"
#include "interp/bind/declarations.hpp"
#include "interp/bind/expressions.hpp"
#include "runtime/record/layout.hpp"

namespace mload {

// What binding a task needs from outside it.
struct BindContext {
  const Site& site;
  const Settings& settings;
  const Catalog& catalog;
  // A variable's value by its bare name, or null.
  std::function<ExprPtr(const std::string&)> variable;
  // Takes each mistake. The interpreter throws it; the linter notes it, and binding goes on.
  std::function<void(const ScriptError&)> report;

  // Returns whether `work` was free of mistakes.
  bool attempt(const Written& origin, const std::function<void()>& work) const;
};

// How an IMPORT's records are framed and spelt. Throws BindError.
RecordFormat bind_format(const ast::Import& import, const DataSet& data_set, const BindContext& context);

// A layout being bound, which learns which of its fields are used.
class Fields {
 public:
  Fields() = default;
  Fields(const LayoutDeclaration& declaration, const RecordFormat& format, const BindContext& context);

  std::optional<std::size_t> find(const std::string& name) const;
  // Throws BindError.
  std::size_t require(const ast::Name& name) const;
  // The field's value, with the fields that it depends on marked as used.
  ExprPtr use(std::size_t field);

  // An APPLY condition.
  ExprPtr bind_condition(const ast::Expr& condition, const BindContext& context);

  const Layout& layout() const { return layout_; }
  const Charset& charset() const { return charset_; }

 private:
  class Binder;

  BindError unknown(const ast::Name& name) const;
  void add(Field field);
  void add_field(const ast::Field& field, const RecordFormat& format);
  void add_columns(const Table& table, Span span, const RecordFormat& format);
  void derive(std::size_t index, const ast::Field& field, const BindContext& context);

  Layout layout_;
  Charset charset_;
  std::unordered_map<std::string, std::size_t> by_name_;
};

}  // namespace mload
