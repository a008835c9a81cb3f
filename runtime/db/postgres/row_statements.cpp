#include "runtime/db/postgres/row_statements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "runtime/db/postgres/shard_routing.hpp"
#include "runtime/db/postgres/wire_format.hpp"
#include "runtime/db/row_sql.hpp"

namespace mload {
namespace {

// Such a type may itself be an array, so it travels as text and is cast afterwards.
bool is_opaque(const Slot& slot) { return slot.column->type.kind == Kind::opaque; }

class Parameters {
 public:
  Parameters(Slots slots, Rows rows, RowStatements::Marks marks)
      : slots_(std::move(slots)), rows_(rows), marks_(marks) {}

  bool are_arrays() const { return RowStatements::takes_arrays(slots_, rows_); }

  std::string mark(std::size_t number) const {
    return marks_ == RowStatements::Marks::numbered ? fmt::format("${}", number) : "?";
  }

  // The arrays as a table, for a FROM clause.
  std::string source() const {
    std::vector<std::string> arrays;
    std::vector<std::string> names;
    for (const Slot& slot : slots_) {
      arrays.push_back(
          fmt::format("{}::{}[]", mark(arrays.size() + 1), is_opaque(slot) ? "text" : slot.column->cast_type));
      names.push_back(fmt::format("c{}", arrays.size()));
    }
    return fmt::format("unnest({}) v ({})", fmt::join(arrays, ", "), fmt::join(names, ", "));
  }

  // Spells the slots' values in turn, from the one after `skipped`.
  ValueSql values(std::size_t skipped = 0) const {
    return [this, next = skipped](const Slot& slot) mutable {
      if (!are_arrays()) return as_value(slot, mark(++next));
      return as_value(slot,
                      fmt::format("v.c{}{}", ++next,
                                  is_opaque(slot) && slot.column->reader.empty() ? "::" + slot.column->cast_type : ""));
    };
  }

  RowStatements::Statement given_to(std::string sql) const {
    RowStatements::Statement statement{std::move(sql), {}, are_arrays()};
    for (const Slot& slot : slots_) {
      std::optional<std::string>& text = statement.parameters.emplace_back();
      const Value& first = rows_.front()[slot.index];
      if (are_arrays()) {
        text = array_parameter(slot, rows_);
      } else if (first.is_present()) {
        append_parameter(text.emplace(), first, slot.column->type);
      }
    }
    return statement;
  }

 private:
  Slots slots_;
  Rows rows_;
  RowStatements::Marks marks_;
};

}  // namespace

RowStatements::Statement RowStatements::fetch(const Table& table, std::span<const Column* const> wanted,
                                              const Match& match, Rows keys) const {
  return with_condition(fmt::format("SELECT {} FROM {} t WHERE ", select_list(dialect_, wanted, "t."), table.sql),
                        table, match, keys);
}

RowStatements::Statement RowStatements::insert(const Table& table, const Slots& values, Rows rows) const {
  const Parameters parameters(values, rows, marks_);
  const std::string start = fmt::format("INSERT INTO {} ({})", table.sql, name_list(dialect_, values));
  const std::string list = value_list(values, parameters.values());
  return parameters.given_to(parameters.are_arrays()
                                 ? fmt::format("{} SELECT {} FROM {}", start, list, parameters.source())
                                 : fmt::format("{} VALUES ({})", start, list));
}

RowStatements::Statement RowStatements::update(const Table& table, const Slots& values, const Match& match,
                                               Rows rows) const {
  const Parameters parameters(joined(values, match.equal), rows, marks_);
  return parameters.given_to(fmt::format("UPDATE {} t SET {}{} WHERE {}{}", table.sql,
                                         assignment_list(dialect_, values, parameters.values()),
                                         parameters.are_arrays() ? " FROM " + parameters.source() : "",
                                         match_condition(dialect_, match, "t.", parameters.values(values.size())),
                                         shard_hints(table, match, rows, values.size())));
}

RowStatements::Statement RowStatements::erase(const Table& table, const Match& match, Rows rows) const {
  return with_condition(fmt::format("DELETE FROM {} t WHERE ", table.sql), table, match, rows);
}

RowStatements::Statement RowStatements::find_shards(const Table& table, const Slot& slot, Rows rows) const {
  const Parameters parameters({slot}, rows, marks_);
  return parameters.given_to(fmt::format("SELECT get_shard_id_for_distribution_column({}, {}) FROM {}",
                                         Dialect::string_literal(table.sql), parameters.values()(slot),
                                         parameters.source()));
}

std::string RowStatements::shard_hints(const Table& table, const Match& match, Rows rows, std::size_t skipped) const {
  const bool lists_shards = are_for_few_shards_ && takes_arrays(match.equal, rows);
  return within_range(dialect_, table, match, rows) +
         (lists_shards ? within_shards(dialect_, table, match, skipped) : "");
}

RowStatements::Statement RowStatements::with_condition(const std::string& start, const Table& table, const Match& match,
                                                       Rows rows) const {
  const Parameters parameters(match.equal, rows, marks_);
  if (!parameters.are_arrays())
    return parameters.given_to(start + match_condition(dialect_, match, "t.", parameters.values()));
  // = ANY walks the index once, where a join would start again for each key.
  const Column& first = *match.equal.front().column;
  if (match.equal.size() == 1 && match.null.empty() && first.equality == Equality::plain) {
    const std::string is_listed =
        fmt::format("t.{} = ANY ({}::{}[])", dialect_.quote(first.name), parameters.mark(1), first.cast_type);
    // IS TRUE hides the list from the index and from Citus, which would work out a shard for each key.
    const std::string range = are_for_few_shards_ ? "" : within_range(dialect_, table, match, rows);
    return parameters.given_to(start + (range.empty() ? is_listed : fmt::format("({}) IS TRUE{}", is_listed, range)));
  }
  return parameters.given_to(start + membership_condition(dialect_, match, parameters.source(), parameters.values()) +
                             (are_for_few_shards_ ? shard_hints(table, match, rows, 0) : ""));
}

}  // namespace mload
