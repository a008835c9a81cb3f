#include "runtime/load/converter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/job_error.hpp"
#include "runtime/load/change.hpp"
#include "runtime/load/parameters.hpp"
#include "runtime/value/key.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::size_t flaws_explained = 3;

std::size_t column_fed_by(const Statement& statement, std::size_t field) {
  for (const Parameter& parameter : statement.parameters) {
    if (includes(parameter.fields, field)) return parameter.column;
  }
  return no_column;
}

// The one field that feeds the column, if it holds only blanks, zeros and separators, as a missing date does.
std::size_t unfilled_field(const Statement& statement, std::size_t column, const Cutter& cutter) {
  const auto parameter = std::ranges::find(statement.parameters, column, &Parameter::column);
  if (parameter == statement.parameters.end() || parameter->fields.size() != 1) return no_field;
  const Value& value = cutter.values()[parameter->fields.front()];
  const bool is_unfilled =
      value.state() == Value::State::text && value.text().find_first_not_of(" 0-/") == std::string_view::npos;
  return is_unfilled ? parameter->fields.front() : no_field;
}

}  // namespace

Problem check_fields(const Statement& statement, const Cutter& cutter) {
  // This goes before any other fault, as it bears on the record's other statements too.
  for (const std::size_t field : statement.fields) {
    if (cutter.values()[field].fault() == Fault::short_record) return {.fault = Fault::short_record, .field = field};
  }
  for (const std::size_t field : statement.typed_fields) {
    if (cutter.is_padded(field) && cutter.values()[field].is_present())
      return {.fault = Fault::short_record, .field = field};
  }
  for (const std::size_t field : statement.fields) {
    if (const Value& value = cutter.values()[field]; value.is_fault())
      return {value.fault(), column_fed_by(statement, field)};
  }
  return {};
}

bool spells_field_names(const Cutter& cutter, const Import& import, const LoadPlan& plan) {
  std::size_t used = 0;
  std::size_t named = 0;
  for (std::size_t i = 0; i < import.layout.fields.size(); ++i) {
    const Value& value = cutter.values()[i];
    if (!import.layout.fields[i].used || value.state() != Value::State::text) continue;
    const std::string_view text = trim(value.text());
    const auto has_column = [text](const Target& target) { return target.table.find(text).has_value(); };
    ++used;
    named += same_name(text, import.layout.fields[i].name) || std::ranges::any_of(plan.targets, has_column) ? 1U : 0U;
  }
  return named * 2 > used;
}

Converter::Converter(const LoadPlan& plan, const std::vector<Stream>& streams, const Import& import,
                     const RecordFormat& format)
    : plan_(plan),
      streams_(streams),
      import_(import),
      format_(format),
      cutter_(import.layout, format),
      builders_(streams.size()) {
  for (const Statement& statement : plan.statements) {
    const auto stream =
        std::ranges::find_if(streams, [&](const Stream& s) { return includes(s.targets, statement.target); });
    stream_of_.push_back(static_cast<std::size_t>(stream - streams.begin()));
    numbers_of_.push_back(numbers_from_text(statement));
  }
}

Converted Converter::convert(const Block& block) {
  try {
    for (std::size_t i = 0; i < block.records.size(); ++i) {
      record_ = block.records[i];
      record_number_ = block.first_number + i;
      if (record_number_ < import_.first_record) {
        ++result_.counts.skipped;
      } else if (cutter_.is_empty_line(record_)) {
        ++result_.counts.empty_lines;
      } else {
        convert_record(block.last_is_unterminated && i + 1 == block.records.size());
      }
    }
  } catch (const JobError&) {
    result_.failure = std::current_exception();
  }
  for (RunBuilder& builder : builders_) result_.changes.push_back(builder.finish());
  result_.error_rows = error_builder_.finish();
  return std::exchange(result_, {});
}

void Converter::convert_record(bool unterminated) {
  ImportCounts& counts = result_.counts;
  ++counts.considered;
  frame_.arena.reset();
  cut_columns_.clear();
  blank_fields_.clear();
  if (const Flaw flaw = cutter_.cut(record_, unterminated, frame_); flaw != Flaw::none) return reject_flawed(flaw);
  const auto count = [this](std::uint64_t& total, FirstRecords& first) {
    ++total;
    first.add(record_number_);
  };
  shortfall_ = cutter_.was_padded() || cutter_.has_faults() ? find_shortfall() : Problem{};
  if (cutter_.was_padded() && !shortfall_) count(counts.padded_lines, counts.first_padded);
  if (cutter_.had_surplus()) count(counts.overfull_lines, counts.first_overfull);

  bool selected = false;
  for (const Apply& apply : import_.applies) {
    const Value holds = apply.condition ? evaluate(*apply.condition, frame_) : Value::truth(true);
    if (!holds.is_true() && !holds.is_fault()) continue;
    ++counts.satisfied;
    if (!std::exchange(selected, true)) ++result_.sent;
    // A condition that cannot be tested might have held, so the record must not vanish.
    if (holds.is_fault()) {
      reject(apply.statements.front(), {holds.fault()});
      continue;
    }
    for (const std::size_t statement : apply.statements) convert_statement(statement);
  }
  if (!selected) count(counts.not_applied, counts.first_not_applied);
  if (record_number_ == 1 && selected) result_.has_header = spells_field_names(cutter_, import_, plan_);
}

// A record that is cut short for one statement is damaged for all: another would write its padding over good values.
Problem Converter::find_shortfall() {
  for (const Apply& apply : import_.applies) {
    if (apply.condition && !evaluate(*apply.condition, frame_).is_true()) continue;
    for (const std::size_t first : apply.statements) {
      const Statement& statement = plan_.statements[first];
      for (const Statement& half : std::span(&statement, statement.else_insert ? 2 : 1)) {
        if (const Problem problem = check_fields(half, cutter_); problem.fault == Fault::short_record) return problem;
      }
    }
  }
  return {};
}

void Converter::reject_flawed(Flaw flaw) {
  // These two say that the whole file is being misread, which NOSTOP is not for.
  const bool misread = flaw == Flaw::counts_characters || flaw == Flaw::unexpected_quotes;
  if (misread || !import_.skips_flawed_records) throw cutter_.error(flaw, record_, record_number_, import_.name);
  const bool explained = ++result_.counts.rejected <= flaws_explained;
  if (!explained && !import_.keeps_flawed_records) return;
  result_.flawed.push_back({record_number_, explained ? cutter_.explain(flaw, record_).problem : "",
                            std::string(import_.keeps_flawed_records ? record_ : "")});
}

void Converter::convert_statement(std::size_t number) {
  values_.clear();
  values_.push_back(Value::exact(number));
  values_.push_back(Value::exact(record_number_));
  if (const Problem problem = convert_parameters(number)) return reject(number, problem);

  const Statement& statement = plan_.statements[number];
  if (const std::size_t update_end = values_.size(); statement.else_insert) {
    if (const Problem problem = convert_parameters(number + 1)) {
      reject(number + 1, problem);
      values_.resize(update_end);
    }
  }
  const Change change{.statement = &statement, .parameters = std::span(values_).subspan(Change::header_values)};
  const auto& columns = plan_.targets[statement.target].table.columns;
  key_.clear();
  for (const std::size_t column : streams_[stream_of_[number]].key)
    append_key(key_, change.value_for(column), columns[column].type);
  builders_[stream_of_[number]].add(key_, values_);
}

Problem Converter::convert_parameters(std::size_t number) {
  const Statement& statement = plan_.statements[number];
  if (shortfall_) return shortfall_;
  if (cutter_.has_faults()) {
    if (const Problem problem = check_fields(statement, cutter_)) return problem;
  }
  const std::size_t start = values_.size();
  Problem problem = add_parameters(statement, plan_.targets[statement.target].table, frame_, values_,
                                   [&](std::size_t column) { count_cut(number, column); });
  if (!problem) count_blank_numbers(number, values_.data() + start);
  if (concerns_spelling_of_time(problem.fault)) problem.field = unfilled_field(statement, problem.column, cutter_);
  return problem;
}

void Converter::count_blank_numbers(std::size_t number, Row parameters) {
  for (const auto& [parameter, field] : numbers_of_[number]) {
    const Value& text = cutter_.values()[field];
    if (!text.is_present() || !trim_right(text.text()).empty() || !parameters[parameter].is_present() ||
        includes(blank_fields_, field))
      continue;
    blank_fields_.push_back(field);
    // The count is the field's, whichever statement reads it.
    const std::size_t first = import_.applies.front().statements.front();
    result_.remarks.add({Tally::Stage::blank_number, first, no_column, Fault::none, field}, record_number_);
  }
}

void Converter::count_cut(std::size_t statement, std::size_t column) {
  const std::pair place(plan_.statements[statement].target, column);
  if (std::ranges::find(cut_columns_, place) != cut_columns_.end()) return;
  cut_columns_.push_back(place);
  result_.remarks.add({Tally::Stage::cut, statement, column, Fault::none}, record_number_);
}

void Converter::reject(std::size_t statement, Problem problem) {
  // An upsert's INSERT takes the values of its UPDATE too.
  const std::size_t widest = statement + (plan_.statements[statement].else_insert ? 1 : 0);
  for (const Problem& further : further_faults(plan_.statements[widest], problem.column, frame_))
    result_.remarks.add({Tally::Stage::further, widest, further.column, further.fault}, record_number_);
  frame_.cut_text = false;
  if (problem.fault == Fault::malformed_text && format_.charset.is_default) {
    throw JobError(
        fmt::format("record {} of '{}' is not valid UTF-8", record_number_, import_.name),
        "name the file's character set with -c, such as -c ASCII for Windows-1252, -c LATIN1_0A or -c EBCDIC");
  }
  result_.errors.push_back({{Tally::Stage::acquisition, statement, problem.column, problem.fault, problem.field},
                            record_number_,
                            result_.sent});
  const std::array row{Value::exact(statement), Value::exact(record_number_),
                       Value::exact(static_cast<std::int64_t>(problem.column)), Value(problem.fault),
                       Value::text(record_)};
  error_builder_.add({}, row);
}

}  // namespace mload
