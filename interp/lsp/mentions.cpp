#include "interp/lsp/mentions.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "runtime/value/text.hpp"

namespace mload::lsp {
namespace {

using Sort = Mention::Kind;

class Indexer {
 public:
  Indexer(const lint::Analysis& analysis, std::vector<Mention>& mentions) : analysis_(analysis), mentions_(mentions) {}

  void run() {
    for (const lint::Step& step : analysis_.steps) {
      origin_ = step.origin.get();
      add_references();
      if (const auto* command = std::get_if<ast::Command>(&step.tree))
        std::visit([this](const auto& tree) { add_command(tree); }, *command);
    }
    for (const lint::Task& task : analysis_.tasks) {
      for (std::size_t i = 0; i < task.declared.imports.size(); ++i) {
        if (task.declared.imports[i].layout) add_statements(task.declared, task.declared.imports[i]);
        if (task.plan.imports.size() == task.declared.imports.size())
          describe(*task.declared.imports[i].layout, task.plan.imports[i]);
      }
    }
    for (Mention& mention : mentions_) {
      mention.is_used_unseen |=
          !unseen_.empty() && (unseen_.contains(identity(mention.kind, mention.name, mention.scope)) ||
                               unseen_.contains(identity(mention.kind, "*", mention.scope)));
    }
  }

 private:
  using Identity = std::tuple<Sort, std::string, std::string>;

  static Identity identity(Sort kind, const std::string& name, const std::string& scope) {
    return {kind, to_upper(name), to_upper(scope)};
  }

  // A name that a variable supplies is not written here.
  void add(Sort kind, const ast::Name& name, const std::string& scope, bool defines = false) {
    if (name.text.empty()) return;
    if (origin_->file != analysis_.file || origin_->substituted.touches_variable(name.span)) {
      unseen_.insert(identity(kind, name.text, scope));
      return;
    }
    if (defines) definitions_[origin_] = mentions_.size();
    mentions_.push_back({kind, name.text, scope, origin_->place(name.span).span, defines});
    if (defines && (kind == Sort::variable || kind == Sort::label))
      mentions_.back().detail = origin_->file->shown(origin_->piece.body);
  }

  void add_references() {
    for (const grammar::Reference& reference : grammar::find_references(origin_->raw())) {
      const std::size_t begin = origin_->piece.body.begin + reference.span.begin + 1;
      if (origin_->file != analysis_.file) unseen_.insert(identity(Sort::variable, reference.name, ""));
      if (origin_->file == analysis_.file && !reference.name.empty())
        mentions_.push_back({Sort::variable, reference.name, "", Span::of(begin, begin + reference.name.size())});
    }
  }

  // In DML a field has a colon. In a condition, a bare name is a field or else a variable.
  void add_names(const ast::Expr& expr, const std::string& layout, bool takes_bare_names) {
    ast::for_each_node(expr, [&](const ast::Expr& node) {
      if (node.kind != ast::Expr::Kind::field && (node.kind != ast::Expr::Kind::name || !takes_bare_names)) return;
      const ast::Name& name = node.path.back();
      const bool is_variable =
          node.kind == ast::Expr::Kind::name && (layout.empty() || variables_.contains(to_upper(name.text)));
      add(is_variable ? Sort::variable : Sort::field, name, is_variable ? "" : layout);
    });
  }

  void add_variable(const ast::Name& name) {
    variables_.insert(to_upper(name.text));
    add(Sort::variable, name, "", true);
  }

  template <typename Other>
  void add_command(const Other& /*names nothing*/) {}
  void add_command(const ast::Begin& /*begin*/) { task_ = std::to_string(origin_->piece.body.begin); }
  void add_command(const ast::If& branch) { add_names(branch.condition, "", true); }
  void add_command(const ast::Logoff& logoff) { add_names(logoff.code, "", true); }
  void add_command(const ast::Accept& accept) {
    for (const ast::Name& name : accept.variables) add_variable(name);
  }
  void add_command(const ast::Label& label) { add(Sort::label, label.name, task_, true); }

  void add_command(const ast::Set& set) {
    add_variable(set.variable);
    add_names(set.value, "", true);
  }

  void add_command(const ast::Layout& layout) {
    layout_ = layout.name.text;
    add(Sort::layout, layout.name, "", true);
  }

  void add_command(const ast::Field& field) {
    add(Sort::field, field.name, layout_, true);
    add_names(field.null_if, layout_, true);
    for (const ast::Expr& part : field.parts) add_names(part, layout_, true);
  }

  void add_command(const ast::Import& import) {
    add(Sort::layout, import.layout, "");
    for (const ast::Import::Apply& apply : import.applies) {
      add(Sort::label, apply.label, task_);
      add_names(apply.where, import.layout.text, true);
    }
  }

  void add_statements(const TaskDeclaration& task, const ImportDeclaration& import) {
    const std::string& layout = import.import.tree.layout.text;
    for (const std::size_t label : task.begin.tree.deletes ? std::vector<std::size_t>{0} : import.labels) {
      for (const auto& [dml, origin] : task.labels[label].statements) {
        origin_ = origin.get();
        if (!indexed_.emplace(origin_, to_upper(layout)).second) continue;
        if (const auto* insert = std::get_if<ast::Insert>(&dml); insert != nullptr && insert->all_fields)
          unseen_.insert(identity(Sort::field, "*", layout));
        for (const ast::Expr* expr : expressions_of(dml)) add_names(*expr, layout, false);
      }
    }
  }

  void describe(const LayoutDeclaration& declared, const Import& import) {
    const auto note = [this](const Written* origin, const std::string& what, const std::string& hint) {
      const auto found = definitions_.find(origin);
      if (found == definitions_.end()) return;
      mentions_[found->second].detail = hint.empty() ? what : what + ", " + hint;
      mentions_[found->second].hint = hint;
    };
    const auto length = import.format.delimited ? std::nullopt : fixed_length(import.layout, import.format);
    note(declared.layout.origin.get(), "layout", length ? fmt::format("{} bytes", *length) : "");
    if (declared.members.size() != import.layout.fields.size()) return;
    const auto offsets = fixed_offsets(import.layout, import.format);
    std::size_t item = 0;
    for (std::size_t i = 0; i < declared.members.size(); ++i) {
      const Field& field = import.layout.fields[i];
      const Extent extent = extent_of(field, import.format);
      item += field.concatenation ? 0 : 1;
      const std::string place = field.concatenation       ? ""
                                : import.format.delimited ? fmt::format("item {}", item)
                                : offsets[i] && extent.prefix == 0
                                    ? fmt::format("bytes {}-{}", *offsets[i] + 1, *offsets[i] + extent.size)
                                    : "";
      note(declared.members[i].origin.get(), to_string(field.type), place);
    }
  }

  const lint::Analysis& analysis_;
  std::vector<Mention>& mentions_;
  const Written* origin_ = nullptr;
  std::string layout_;
  std::string task_;
  std::set<std::string> variables_;
  std::set<Identity> unseen_;
  std::set<std::pair<const Written*, std::string>> indexed_;
  std::unordered_map<const Written*, std::size_t> definitions_;
};

}  // namespace

void find_mentions(const lint::Analysis& analysis, std::vector<Mention>& mentions) {
  Indexer(analysis, mentions).run();
}

}  // namespace mload::lsp
