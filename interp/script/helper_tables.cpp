#include "interp/script/helper_tables.hpp"

#include <fmt/ranges.h>

#include <array>

#include "runtime/db/dialect.hpp"
#include "runtime/load/error_tables.hpp"
#include "runtime/load/writer.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::size_t part_size = 1 << 20;

Table work_table(const TableName& name) {
  const Type integer = Type::of(Kind::integer);
  return {.name = name,
          .columns = {{.name = "mload_import", .type = integer, .nullable = false},
                      {.name = "part", .type = integer, .nullable = false},
                      {.name = "bytes", .type = Type::text(Kind::varbyte, unlimited_length)}},
          .primary_index = {0, 1},
          .unique_keys = {{.columns = {0, 1}}}};
}

// Someone may have dropped a helper table and given its name to one of their own.
bool is_helper(const Table& table) {
  return table.find("mload_import") || (table.find("SourceSeq") && table.find("SMTSeq"));
}

// Another job may since have made a table of the same name, so a job knows its own by the rows that it left there.
void note_rows(Database& database, RestartLog& log, const std::vector<TableName>& names) {
  Json filled = Json::array();
  for (const TableName& name : names)
    filled.push_back({{"table", name}, {"sample", database.dialect().sample(database.dialect().require(name))}});
  if (!names.empty()) log.add(RestartLog::helpers, "", 0, {{"filled", filled}});
}

bool has_own_rows(Database& database, const Table& table, const std::vector<RestartLog::Entry>& entries) {
  const std::string sample = database.dialect().sample(table);
  return std::ranges::any_of(entries, [&](const RestartLog::Entry& entry) {
    return std::ranges::any_of(entry.detail.value("filled", Json::array()), [&](const Json& filled) {
      return filled["sample"] == sample && same_name(TableName(filled["table"]).name, table.name.name);
    });
  });
}

DatabaseError left_from_earlier_run(const std::vector<std::string>& names) {
  const bool is_one = names.size() == 1;
  return {Fault::helper_table_exists,
          fmt::format("the error {} {} {} left from an earlier run", is_one ? "table" : "tables",
                      fmt::join(names, ", "), is_one ? "is" : "are"),
          fmt::format("read {} `mload rejects {}`, run `mload sql \"DROP TABLE {}\"`, then run the job again",
                      is_one ? "it with" : "each as in", names.front(), fmt::join(names, "; DROP TABLE "))};
}

JobError spoilt_work_table(const TableName& name) {
  return JobError(fmt::format("the work table {} no longer has what this job stored in it", name.shown),
                  "abandon the job with `mload release`, and run it again");
}

class StoredSource final : public Source {
 public:
  StoredSource(Database& database, const TableName& name, std::size_t import, std::int64_t parts)
      : table_(database.dialect().require(name)), reader_(database, table_), import_(import), parts_(parts) {}

  std::size_t read(std::span<char> buffer) override {
    if (unread_.empty() && next_part_ < parts_) fetch_part();
    const std::size_t count = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  void fetch_part() {
    const std::array key{Value::exact(import_), Value::exact(next_part_++)};
    reader_.fetch({0, 1}, std::array<Row, 1>{key.data()}, {2}, false, [this](std::span<const Value> row) {
      unread_ = part_ = row[2].text();
      return true;
    });
    if (unread_.empty()) throw spoilt_work_table(table_.name);
  }

  Table table_;
  Writer reader_;
  std::size_t import_;
  std::int64_t parts_;
  std::int64_t next_part_ = 0;
  std::string part_;
  std::string_view unread_;
};

}  // namespace

std::vector<std::string> drop_helpers(Database& database, const RestartLog& log,
                                      const std::vector<RestartLog::Entry>& entries, bool with_rows) {
  std::vector<std::string> kept;
  for (const RestartLog::Entry& entry : entries) {
    for (const char* key : {"error_tables", "work_tables"}) {
      for (const TableName name : entry.detail.value(key, Json::array())) {
        const std::optional<Table> table = database.dialect().describe(name);
        if (!table || !is_helper(*table)) continue;
        const bool is_wanted = !with_rows && !table->find("mload_import");
        if (database.dialect().is_empty(*table) ||
            (!is_wanted && (!log.notes_rows() || has_own_rows(database, *table, entries)))) {
          database.dialect().drop(*table);
        } else if (std::ranges::count(kept, name.shown) == 0) {
          kept.push_back(name.shown);
        }
      }
    }
  }
  return kept;
}

void drop_unfinished_error_tables(Database& database, const RestartLog& log, bool with_rows) {
  std::vector<RestartLog::Entry> entries = log.since_last_task(RestartLog::helpers);
  for (RestartLog::Entry& entry : entries) entry.detail.erase("work_tables");
  drop_helpers(database, log, entries, with_rows);
}

std::vector<TableName> error_tables_in_the_way(const LoadPlan& plan, bool has_acquisition, const Catalog& catalog,
                                               Dialect& dialect) {
  std::vector<TableName> names;
  const auto check = [&](const TableName& name) {
    const std::optional<Table> found = catalog.find(name);
    if (found && (!is_helper(*found) || (dialect.describe(name) && !dialect.is_empty(*found)))) names.push_back(name);
  };
  for (const Target& target : plan.targets) {
    if (has_acquisition) check(target.acquisition_errors);
    check(target.application_errors);
  }
  return names;
}

ErrorTables::ErrorTables(Database& database, RestartLog& log, const LoadPlan& plan, bool has_acquisition)
    : database_(database), log_(log) {
  drop_unfinished_error_tables(database, log, true);
  for (std::size_t i = 0; i < plan.targets.size(); ++i) {
    const Target& target = plan.targets[i];
    if (has_acquisition) missing_.push_back({acquisition_error_table(target.acquisition_errors), i, true});
    missing_.push_back({application_error_table(target.table, target.application_errors), i, false});
  }
  wanted_ = missing_;
  std::erase_if(missing_, [this](const Wanted& wanted) { return borrow(wanted.definition); });
  if (!leftovers_.empty()) throw left_from_earlier_run(leftovers_);
}

// An empty one of the right shape is used as it is, and left in place.
bool ErrorTables::borrow(const Table& definition) {
  const std::optional<Table> existing = database_.dialect().describe(definition.name);
  if (!existing) return false;
  if (has_columns_of(*existing, definition) && existing->not_atomic.empty()) {
    if (database_.dialect().is_empty(*existing)) return true;
    if (has_own_rows(database_, *existing, log_.since_last_task(RestartLog::helpers))) {
      database_.execute("DELETE FROM " + existing->sql);
      return true;
    }
  }
  const std::string& name = definition.name.shown;
  if (!is_helper(*existing)) {
    throw DatabaseError(Fault::helper_table_exists, fmt::format("{} exists, and is not an error table", name),
                        "give the task other ERRORTABLES");
  }
  // A subcommand does not have the job's default database.
  const TableName& table = definition.name;
  leftovers_.push_back(table.schema.empty() || name.find('.') != std::string::npos ? name : table.schema + "." + name);
  return false;
}

void ErrorTables::create() {
  Json names = Json::array();
  for (const Wanted& wanted : missing_) names.push_back(wanted.definition.name);
  log_.add(RestartLog::helpers, "", 0, {{"error_tables", names}});
  for (Wanted& wanted : missing_) database_.dialect().create_table(wanted.definition);
}

bool ErrorTables::Wanted::has_rows(const Outcome& outcome) const {
  const TargetCounts& counts = outcome.targets[target];
  return (is_for_acquisition ? counts.acquisition_errors : counts.application_errors) > 0;
}

void ErrorTables::note_filled(const Outcome& outcome) {
  std::vector<TableName> names;
  for (const Wanted& wanted : wanted_) {
    if (wanted.has_rows(outcome)) names.push_back(wanted.definition.name);
  }
  note_rows(database_, log_, names);
}

void ErrorTables::drop_empty(const Outcome& outcome) {
  for (const Wanted& wanted : missing_) {
    if (!wanted.has_rows(outcome)) database_.dialect().drop(wanted.definition);
  }
}

void WorkTable::store(const LoadPlan& plan, std::size_t count) {
  const std::vector<RestartLog::Entry> pauses = log_.since_last_task(RestartLog::paused);
  Json stored = pauses.empty() ? Json::array() : pauses.back().detail["imports"];
  if (!pauses.empty()) name_ = pauses.back().detail["table"];
  if (stored.empty() && count > 0) {
    drop_helpers(database_, log_, log_.since_last_task(RestartLog::helpers), false);
    if (database_.dialect().describe(name_))
      throw DatabaseError(Fault::helper_table_exists, fmt::format("the work table {} exists already", name_.shown));
    log_.add(RestartLog::helpers, "", 0, {{"work_tables", Json::array({name_})}});
    Table table = work_table(name_);
    database_.dialect().create_table(table);
  }
  Transaction transaction(database_);
  std::string bytes(part_size, '\0');
  for (std::size_t import = stored.size(); import < count; ++import) {
    const Table table = database_.dialect().require(name_);
    const std::unique_ptr<Source> source = plan.imports[import].open();
    std::int64_t parts = 0;
    while (const std::size_t size = source->fill(bytes)) {
      const std::array row{Value::exact(import), Value::exact(parts++), Value::text({bytes.data(), size})};
      Writer(database_, table).insert(std::array<Row, 1>{row.data()});
    }
    stored.push_back({{"file", plan.imports[import].name}, {"parts", parts}});
  }
  if (!stored.empty()) note_rows(database_, log_, {name_});
  log_.add(RestartLog::paused, "", return_code::warning, {{"table", name_}, {"imports", stored}});
  transaction.commit();
}

void WorkTable::redirect(LoadPlan& plan) const {
  const std::vector<RestartLog::Entry> pauses = log_.since_last_task(RestartLog::paused);
  const Json stored = pauses.empty() ? Json::array() : pauses.back().detail["imports"];
  if (!stored.empty() && log_.notes_rows()) {
    const TableName name = pauses.back().detail["table"];
    const std::optional<Table> table = database_.dialect().describe(name);
    if (!table || !has_own_rows(database_, *table, log_.since_last_task(RestartLog::helpers)))
      throw spoilt_work_table(name);
  }
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (i >= plan.imports.size() || to_text(stored[i]["file"]) != to_text(plan.imports[i].name)) {
      throw JobError(
          fmt::format("IMPORT {} is not the one that was read before the pause", i + 1),
          fmt::format("undo the change to the script, or abandon the job with `mload release {}`", log_.name().shown));
    }
    plan.imports[i].path.clear();
    plan.imports[i].open = [&database = database_, name = TableName(pauses.back().detail["table"]), i,
                            parts = stored[i]["parts"].get<std::int64_t>()] {
      return std::make_unique<StoredSource>(database, name, i, parts);
    };
  }
}

}  // namespace mload
