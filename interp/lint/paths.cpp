#include "interp/lint/paths.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

#include "runtime/value/text.hpp"

namespace mload::lint {
namespace {

constexpr int most_paths = 32;
constexpr const char* any_other = "*";

// Without the spellings that make no difference to a comparison.
std::string condition_of(const Cut& cut) {
  std::string text = to_upper(cut.piece.body.in(cut.file->text()));
  for (const char* unequal : {" NE ", "^=", "!="}) boost::replace_all(text, unequal, "<>");
  boost::replace_all(text, " EQ ", "=");
  std::erase_if(text, [](char c) { return std::string_view(" \t\r\n'&.()").find(c) != std::string_view::npos; });
  return text.ends_with("THEN") ? text.substr(0, text.size() - 4) : text;
}

}  // namespace

void Paths::on_if(const Cut& cut) {
  const std::string text = condition_of(cut);
  const std::size_t at = std::min(text.find_first_of("<>="), text.size());
  const std::size_t end = std::min(text.find_first_not_of("<>=", at), text.size());
  const std::string op = text.substr(at, end - at);
  const bool is_simple = (op == "=" || op == "<>") && text.find_first_of("<>=", end) == std::string::npos;
  const Open& open = open_.emplace_back(Open{{cut.file->name(), cut.piece.body.begin, false},
                                             is_simple ? text.substr(0, at) : text,
                                             is_simple ? text.substr(end) : "",
                                             !is_simple || op == "="});
  values_.try_emplace(open.subject, open.wants_equal ? open.value : any_other);
}

void Paths::on_else() {
  std::get<bool>(open_.back().branch) = true;
  open_.back().wants_equal = !open_.back().wants_equal;
}

void Paths::on_endif() { open_.pop_back(); }

bool Paths::reaches() {
  if (open_.empty()) return true;
  const Branch& branch = open_.back().branch;
  if (std::ranges::all_of(open_, [this](const Open& open) { return is_taken(open); })) {
    tried_.insert(branch);
    untried_.erase(branch);
    return true;
  }
  if (tried_.contains(branch)) return false;
  Values wanted = values_;
  for (const Open& open : open_) {
    if ((wanted[open.subject] == open.value) != open.wants_equal)
      wanted[open.subject] = open.wants_equal ? open.value : any_other;
  }
  untried_.try_emplace(branch, std::move(wanted));
  return false;
}

// A value that the script never names comes last, as the paths before it may reach its branches too.
bool Paths::next() {
  if (untried_.empty() || ++taken_ > most_paths) return false;
  const auto chosen = std::ranges::min_element(untried_, {}, [](const auto& path) {
    return std::ranges::count(path.second, any_other, &Values::value_type::second);
  });
  tried_.insert(chosen->first);
  values_ = std::move(chosen->second);
  untried_.erase(chosen);
  open_.clear();
  return true;
}

}  // namespace mload::lint
