#include "interp/listing/grid.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::size_t rows_for_widths = 1000;
constexpr std::size_t write_size = 64 << 10;

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// A spreadsheet would run text that begins like a formula; an apostrophe keeps it text.
std::string csv_text(std::string text) {
  const bool is_number = text.size() > 1 && text.find_first_not_of("0123456789.", 1) == std::string::npos &&
                         text[0] != '=' && text[0] != '@';
  if (text.find_first_of("=+-@\t\r") == 0 && !is_number) text.insert(0, 1, '\'');
  const bool needs_quotes = text.empty() || text.find_first_of(",\"\r\n") != std::string::npos;
  return needs_quotes ? fmt::format("\"{}\"", boost::replace_all_copy(text, "\"", "\"\"")) : text;
}

}  // namespace

Grid::Grid(const Channel& out, Format format, std::vector<Heading> headings)
    : out_(out), format_(format), headings_(std::move(headings)) {
  std::vector<std::string> names;
  for (const Heading& heading : headings_) names.push_back(cell(Value::text(heading.name), Type::varchar()));
  if (format == Format::csv) pending_ = fmt::format("{}\n", fmt::join(names, ","));
  if (format == Format::json) pending_ = "[";
  held_.push_back(std::move(names));
}

std::string Grid::cell(const Value& value, const Type& type) const {
  if (!value.is_present()) return format_ == Format::table ? "NULL" : format_ == Format::json ? "null" : "";
  std::string text = to_canonical(value, type);
  if (type.kind == Kind::character) text.resize(trim_right(text).size());
  if (type.is_numeric() || type.kind == Kind::boolean) return text;
  return format_ == Format::table ? printable(text) : format_ == Format::json ? json_string(text) : csv_text(text);
}

void Grid::add(std::span<const Value> row) {
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < row.size(); ++i) {
    cells.push_back((format_ == Format::json ? held_.front()[i] + ": " : "") + cell(row[i], headings_[i].type));
  }
  ++rows_;
  if (format_ == Format::csv) {
    pending_ += fmt::format("{}\n", fmt::join(cells, ","));
  } else if (format_ == Format::json) {
    pending_ += fmt::format("{}\n  {{{}}}", rows_ > 1 ? "," : "", fmt::join(cells, ", "));
  } else if (rows_ > rows_for_widths) {
    add_table_line(cells);
  } else {
    held_.push_back(std::move(cells));
    if (rows_ == rows_for_widths) lay_out_table();
  }
  if (pending_.size() < write_size) return;
  out_.write(pending_);
  pending_.clear();
}

void Grid::finish() {
  if (format_ == Format::table && rows_ < rows_for_widths) lay_out_table();
  if (format_ == Format::json) pending_ += rows_ == 0 ? "]\n" : "\n]\n";
  out_.write(pending_);
}

void Grid::lay_out_table() {
  widths_.resize(headings_.size());
  for (const auto& cells : held_) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths_[i] = std::max(widths_[i], character_count(cells[i]));
  }
  std::vector<std::string> rules;
  for (const std::size_t width : widths_) rules.emplace_back(width, '-');
  held_.insert(held_.begin() + 1, rules);
  for (const auto& cells : held_) add_table_line(cells);
}

void Grid::add_table_line(const std::vector<std::string>& cells) {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string padding(widths_[i] - std::min(widths_[i], character_count(cells[i])), ' ');
    line += (headings_[i].type.is_numeric() ? padding + cells[i] : cells[i] + padding) + "  ";
  }
  pending_.append(trim_right(line)).append("\n");
}

}  // namespace mload
