#include "interp/script/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/load/change.hpp"
#include "runtime/load/rejection.hpp"
#include "runtime/value/canonical.hpp"

namespace mload {
namespace {

constexpr int records_shown = 3;

// Gives what its source has given before, and then goes on with that source.
class ReplayingSource final : public Source {
 public:
  struct Shared {
    std::unique_ptr<Source> source;
    std::string seen;
  };

  ReplayingSource(std::shared_ptr<Shared> shared, bool remembers) : shared_(std::move(shared)), remembers_(remembers) {}

  std::size_t read(std::span<char> buffer) override {
    const bool replays = at_ < shared_->seen.size();
    const std::size_t count =
        replays ? shared_->seen.copy(buffer.data(), buffer.size(), at_) : shared_->source->read(buffer);
    if (!replays && remembers_) shared_->seen.append(buffer.data(), count);
    at_ += count;
    return count;
  }

 private:
  std::shared_ptr<Shared> shared_;
  bool remembers_;
  std::size_t at_ = 0;
};

std::string shown(const Value& value, const Type& type) {
  if (value.is_fault()) return fmt::format("error: {}", describe(value.fault()).cause);
  if (!value.is_present()) return value.is_null() ? "NULL" : "the database's default";
  const std::string text = printable(to_canonical(value, type));
  return type.is_text() ? "'" + text + "'" : text;
}

std::string field_lines(const Import& import, const Cutter& cutter) {
  std::string text;
  std::size_t items = 0;
  for (std::size_t i = 0; i < import.layout.fields.size(); ++i) {
    const Field& field = import.layout.fields[i];
    const auto [begin, end] = cutter.range(i);
    const std::string place = field.concatenation       ? ""
                              : import.format.delimited ? fmt::format("item {}", ++items)
                                                        : fmt::format("{}-{}", begin + 1, end);
    text += fmt::format("\n  {:<11} {:<20} {}", place, field.name, shown(cutter.values()[i], field.type));
  }
  return text;
}

std::string column_lines(const LoadPlan& plan, const Statement& statement, Frame& frame) {
  const Table& table = plan.targets[statement.target].table;
  std::string text = fmt::format("\n  {} {}", name_of(statement.verb), table.name.shown);
  for (const Parameter& parameter : statement.parameters) {
    if (parameter.column == no_column || parameter.value->type != table.columns[parameter.column].type) continue;
    text += fmt::format("\n    {:<30} {}", table.columns[parameter.column].shown(),
                        shown(evaluate(*parameter.value, frame), parameter.value->type));
  }
  return statement.else_insert ? text + column_lines(plan, *(&statement + 1), frame) : text;
}

Problem foreseen(const Change& change, const Table& table, Frame& frame) {
  const Statement& statement = *change.statement;
  for (std::size_t i = 0; i < statement.parameters.size(); ++i) {
    if (change.parameters[i].is_fault()) return {change.parameters[i].fault(), statement.parameters[i].column};
  }
  frame.arena.reset();
  frame.row = change.parameters.data();
  return statement.verb == Verb::insert ? failed_check(table, frame) : Problem{};
}

}  // namespace

void show_first_records(const LoadPlan& plan, Import& import, Listing& listing) {
  const auto shared = std::make_shared<ReplayingSource::Shared>(ReplayingSource::Shared{import.open()});
  Import sample = import;
  sample.open = [shared] { return std::make_unique<ReplayingSource>(shared, true); };
  import.open = [shared] { return std::make_unique<ReplayingSource>(shared, false); };
  Layout every_field = import.layout;
  for (Field& field : every_field.fields) field.used = true;
  int count = 0;
  read_first_records(sample, every_field, false, [&](std::uint64_t number, const Cutter& cutter, Frame& frame) {
    std::string text = fmt::format("Record {} of '{}':{}", number, import.name, field_lines(sample, cutter));
    for (const Apply& apply : import.applies) {
      if (apply.condition && !evaluate(*apply.condition, frame).is_true()) continue;
      for (const std::size_t statement : apply.statements)
        text += column_lines(plan, plan.statements[statement], frame);
    }
    listing.note(text);
    return ++count < records_shown;
  });
}

void foresee_rejects(const LoadPlan& plan, Acquisition& acquired, const Resources& resources) {
  Outcome& outcome = acquired.outcome();
  Frame frame;
  for (std::size_t i = 0; i < acquired.streams().size(); ++i) {
    const Stream& stream = acquired.streams()[i];
    const bool has_unique_key =
        stream.method == Stream::Method::by_key && !plan.targets[stream.targets.front()].table.unique_keys.empty();
    const bool keys_must_differ = has_unique_key || (stream.inserts_only && stream.method != Stream::Method::in_order);
    SpoolReader reader = acquired.changes(i).read();
    Batch batch(0);
    std::string last_key;  // that was inserted, and has not been deleted since
    for (bool more = true; more;) {
      more = batch.fill(reader, plan, resources.batch_rows, resources.batch_memory());
      for (const Change& change : batch.changes()) {
        const Statement& statement = *change.statement;
        Problem problem = foreseen(change, plan.targets[statement.target].table, frame);
        if (statement.verb == Verb::erase) last_key.clear();
        if (!problem && keys_must_differ && statement.verb == Verb::insert &&
            std::exchange(last_key, change.key) == change.key) {
          problem.fault = stream.method == Stream::Method::by_key ? Fault::unique_key
                          : statement.mark_duplicates             ? Fault::duplicate_insert
                                                                  : Fault::none;
        }
        if (!problem) continue;
        ++outcome.targets[statement.target].application_errors;
        outcome.tally.add({Tally::Stage::application, static_cast<std::size_t>(&statement - plan.statements.data()),
                           problem.column, problem.fault, no_field, problem.check},
                          change.record);
      }
    }
  }
}

}  // namespace mload
