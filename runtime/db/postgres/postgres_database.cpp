#include "runtime/db/postgres/postgres_database.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <unordered_map>
#include <utility>

#include "runtime/db/postgres/libpq.hpp"
#include "runtime/db/postgres/log_writer_alarm.hpp"
#include "runtime/db/postgres/postgres_dialect.hpp"
#include "runtime/db/postgres/row_statements.hpp"
#include "runtime/db/postgres/shard_routing.hpp"
#include "runtime/db/postgres/wire_format.hpp"
#include "runtime/db/row_sql.hpp"
#include "runtime/stop_request.hpp"
#include "runtime/value/canonical.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::size_t copy_piece_size = 32 << 10;
constexpr std::size_t most_rows_in_pipeline = 500;

class PostgresDatabase final : public Database, private Libpq {
 public:
  PostgresDatabase(const std::string& url, const Credentials& credentials)
      : url_(url),
        credentials_(credentials.user.empty() || names_a_user(url) ? Credentials() : credentials),
        connection_(connect()) {
    if (PQstatus(connection()) != CONNECTION_OK) {
      const bool refused = PQconnectionUsedPassword(connection()) != 0 || PQconnectionNeedsPassword(connection()) != 0;
      throw DatabaseError(refused ? Fault::bad_logon : Fault::database_failure, connection_message());
    }

    set_dialect(make_postgres_dialect(*this, true));
  }

  std::string description() const override {
    return fmt::format("PostgreSQL {}, database {} on {}:{} as {}", PQserverVersion(connection()) / 10000,
                       PQdb(connection()), PQhost(connection()), PQport(connection()), PQuser(connection()));
  }

  std::uint64_t run(const std::string& sql) override {
    if (sql.starts_with("ROLLBACK")) abandon_copy();
    end_copy();
    check_sent(PQsendQuery(connection(), sql.c_str()));
    return finish();
  }

  void query(const std::string& sql, std::span<const Type> types, const RowSink& sink) override {
    end_copy();
    check_sent(PQsendQuery(connection(), sql.c_str()));
    read(types, sink);
  }

  // A statement keeps its parameter types, and the table may have been replaced since it was prepared.
  void begin() override {
    execute(prepared_.empty() ? "BEGIN" : "DEALLOCATE ALL; BEGIN");
    prepared_.clear();
  }

  // COMMIT of a failed transaction "succeeds" by rolling back.
  void commit() override {
    if (PQtransactionStatus(connection()) == PQTRANS_INERROR)
      throw DatabaseError(Fault::database_failure, "the transaction has failed");
    Database::commit();
  }

  void assist_writes() override {
    if (!alarm_) alarm_.emplace(connect());
    alarm_->ring();
  }

  void fetch(const Table& table, std::span<const Column* const> wanted, const Match& match, Rows keys,
             const RowSink& sink) override {
    bool goes_on = true;
    by_shards(table, match, keys, [&](const RowStatements& statements, Rows part) {
      if (!goes_on) return;
      send(statements.fetch(table, wanted, match, part));
      goes_on = read(types_of(wanted), sink);
    });
  }

  std::uint64_t insert(const Table& table, const Slots& values, Rows rows) override {
    const std::string target = fmt::format("{} ({})", table.sql, name_list(dialect(), values));
    if (table.takes_bulk_copy && (rows.size() > 1 || target == copy_target_)) return copy(target, values, rows);
    send(statements().insert(table, values, rows));
    return finish();
  }

  // The first row goes alone, and has the statement prepared.
  std::vector<std::uint64_t> insert_each(const Table& table, const Slots& values, Rows rows) override {
    send(statements().insert(table, values, rows.first(1)));
    std::vector<std::uint64_t> counts{finish()};
    while (counts.size() < rows.size()) {
      const Rows part = rows.subspan(counts.size(), std::min(rows.size() - counts.size(), most_rows_in_pipeline));
      in_pipeline(
          part.size(), [&](std::size_t i) { send(statements().insert(table, values, part.subspan(i, 1))); }, counts);
    }
    return counts;
  }

  std::uint64_t update(const Table& table, const Slots& values, const Match& match, Rows rows) override {
    std::uint64_t changed = 0;
    by_shards(table, match, rows, [&](const RowStatements& statements, Rows part) {
      send(statements.update(table, values, match, part));
      changed += finish();
    });
    return changed;
  }

  std::uint64_t erase(const Table& table, const Match& match, Rows rows) override {
    std::uint64_t changed = 0;
    by_shards(table, match, rows, [&](const RowStatements& statements, Rows part) {
      send(statements.erase(table, match, part));
      changed += finish();
    });
    return changed;
  }

 private:
  Connection connect() const {
    const std::string user = to_lower(credentials_.user);
    const char* timeout = std::getenv("PGCONNECT_TIMEOUT");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
    // What the URL says overrides the keywords before it.
    const std::array<const char*, 7> keywords{
        "connect_timeout", "fallback_application_name", "user", "password", "dbname", "client_encoding"};
    const std::array<const char*, 7> values{timeout == nullptr ? "10" : timeout, "mload",      user.c_str(),
                                            credentials_.password.c_str(),       url_.c_str(), "UTF8"};
    Connection opened(PQconnectdbParams(keywords.data(), values.data(), 1), PQfinish);
    PQsetNoticeProcessor(opened.get(), [](void*, const char*) {}, nullptr);
    return opened;
  }

  PGconn* connection() const { return connection_.get(); }
  RowStatements statements() const { return {dialect(), RowStatements::Marks::numbered}; }

  // Gives `work` all the rows, or on Citus those of a few shards at a time.
  void by_shards(const Table& table, const Match& match, Rows rows,
                 const std::function<void(const RowStatements&, Rows)>& work) {
    const auto parts = divide_by_shards(table, match, rows, [&](const Slot& slot, const RowSink& sink) {
      send(statements().find_shards(table, slot, rows));
      read(std::array{Type::of(Kind::bigint)}, sink);
    });
    if (parts.empty()) work(statements(), rows);
    for (const std::vector<Row>& part : parts) work(statements().for_few_shards(), part);
  }

  bool names_a_user(const std::string& url) const {
    const std::unique_ptr<PQconninfoOption, decltype(&::PQconninfoFree)> options(PQconninfoParse(url.c_str(), nullptr),
                                                                                 PQconninfoFree);
    for (const PQconninfoOption* option = options.get(); option != nullptr && option->keyword != nullptr; ++option) {
      if (std::string_view(option->keyword) == "user") return option->val != nullptr;
    }
    return false;
  }

  std::string connection_message() const {
    std::string message = PQerrorMessage(connection());
    return std::string(strip(message, "\n", false, true));
  }

  void check_sent(int status) const {
    if (status != 1) throw DatabaseError(Fault::database_failure, connection_message());
  }

  // Statements of one row come by the million, so they are prepared. Batches are planned for their own size.
  void send(const RowStatements::Statement& statement) {
    end_copy();
    const std::string& sql = statement.sql;
    std::vector<const char*> texts;
    for (const auto& text : statement.parameters) texts.push_back(text ? text->c_str() : nullptr);
    const auto count = static_cast<int>(texts.size());
    if (statement.has_arrays)
      return check_sent(
          PQsendQueryParams(connection(), sql.c_str(), count, nullptr, texts.data(), nullptr, nullptr, 0));
    auto found = prepared_.find(sql);
    if (found == prepared_.end()) {
      const std::string name = fmt::format("mload_{}", ++statements_prepared_);
      check_sent(PQsendPrepare(connection(), name.c_str(), sql.c_str(), 0, nullptr));
      finish();
      found = prepared_.emplace(sql, name).first;
    }
    check_sent(PQsendQueryPrepared(connection(), found->second.c_str(), count, texts.data(), nullptr, nullptr, 0));
  }

  // A statement that holds up a stop, as one that waits for a lock does, is cancelled. Those that record the stop are
  // not.
  void await_answer() {
    while (PQisBusy(connection()) != 0) {
      pollfd socket{.fd = PQsocket(connection()), .events = POLLIN};
      if (::poll(&socket, 1, stop_check_milliseconds) == 0 && stop_is_requested && !std::exchange(has_cancelled_, true))
        PQrequestCancel(connection());
      if (PQconsumeInput(connection()) == 0) return;
    }
  }

  // Passes each result to `take`. The first error is thrown only after the last result, to leave the connection free.
  template <typename Take>
  void drain(const Take& take) {
    await_answer();
    std::exception_ptr failure;
    while (const Result result{PQgetResult(connection()), PQclear}) {
      try {
        if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) fail(result.get());
        if (!failure) take(result.get());
      } catch (const std::exception&) {
        if (!failure) failure = std::current_exception();
      }
      if (PQresultStatus(result.get()) == PGRES_COPY_IN) break;
    }
    if (failure) std::rethrow_exception(failure);
  }

  // Sends statements without waiting for each, and adds their counts. After a failure the server skips the rest, but
  // each still has a result to be read.
  void in_pipeline(std::size_t count, const std::function<void(std::size_t)>& send_one,
                   std::vector<std::uint64_t>& counts) {
    std::exception_ptr failure;
    const auto go_on_after = [&failure](const auto& step) {
      try {
        step();
      } catch (const DatabaseError&) {
        if (!failure) failure = std::current_exception();
      }
    };
    check_sent(PQenterPipelineMode(connection()));
    std::size_t sent = 0;
    go_on_after([&] {
      for (; sent < count; ++sent) send_one(sent);
    });
    check_sent(PQpipelineSync(connection()));
    for (; sent > 0; --sent) go_on_after([&] { counts.push_back(finish()); });
    const Result end_of_pipeline{PQgetResult(connection()), PQclear};
    go_on_after([this] { check_sent(PQexitPipelineMode(connection())); });
    if (failure) std::rethrow_exception(failure);
  }

  // The server's DETAIL quotes the row, and so is left out.
  [[noreturn]] void fail(const PGresult* result) const {
    const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const std::string message = primary == nullptr ? connection_message() : primary;
    throw DatabaseError(dialect().classify(state == nullptr ? "" : state, 0, message), message);
  }

  std::uint64_t finish() {
    std::uint64_t changed = 0;
    drain([&](PGresult* result) { changed = std::strtoull(PQcmdTuples(result), nullptr, 10); });
    return changed;
  }

  // False if the sink has had enough.
  bool read(std::span<const Type> types, const RowSink& sink) {
    PQsetSingleRowMode(connection());
    std::vector<Value> values(types.size());
    bool wanted = true;
    drain([&](PGresult* result) {
      for (int row = 0; wanted && row < PQntuples(result); ++row) {
        arena_.reset();
        for (int i = 0; i < std::ssize(values); ++i) {
          const std::string_view text(PQgetvalue(result, row, i),
                                      static_cast<std::size_t>(PQgetlength(result, row, i)));
          const auto column = static_cast<std::size_t>(i);
          values[column] = PQgetisnull(result, row, i) != 0 ? Value() : read_canonical(text, types[column], arena_);
        }
        wanted = sink(values);
      }
    });
    return wanted;
  }

  // Small pieces keep the server busy while the next is encoded. In haste, one COPY takes batch after batch.
  std::uint64_t copy(const std::string& target, const Slots& values, Rows rows) {
    if (target != copy_target_) {
      const bool binary = can_copy_binary(values);
      execute(fmt::format("COPY {} FROM STDIN{}", target, binary ? " (FORMAT binary)" : ""));
      copy_target_ = target;
      copies_binary_ = binary;
      unsent_ = binary ? binary_copy_header : "";
    }
    for (const Row row : rows) {
      (copies_binary_ ? append_binary_row : append_text_row)(unsent_, values, row);
      if (unsent_.size() >= copy_piece_size) send_copy_data();
    }
    return is_hasty() ? rows.size() : end_copy();
  }

  void send_copy_data() {
    check_sent(PQputCopyData(connection(), unsent_.data(), static_cast<int>(unsent_.size())));
    unsent_.clear();
  }

  std::uint64_t end_copy() {
    if (copy_target_.empty()) return 0;
    if (copies_binary_) unsent_ += binary_copy_trailer;
    send_copy_data();
    check_sent(PQputCopyEnd(connection(), nullptr));
    copy_target_.clear();
    return finish();
  }

  void abandon_copy() {
    if (std::exchange(copy_target_, {}).empty()) return;
    check_sent(PQputCopyEnd(connection(), "rolled back"));
    while (const Result result{PQgetResult(connection()), PQclear}) {
    }
  }

  std::string url_;
  Credentials credentials_;
  Connection connection_;
  std::optional<LogWriterAlarm> alarm_;
  std::unordered_map<std::string, std::string> prepared_;
  std::size_t statements_prepared_ = 0;
  Arena arena_;
  std::string copy_target_;  // of the COPY that is under way, if any
  bool copies_binary_ = false;
  bool has_cancelled_ = false;
  std::string unsent_;
};

}  // namespace

std::unique_ptr<Database> open_postgres(const std::string& url, const Credentials& credentials) {
  return std::make_unique<PostgresDatabase>(url, credentials);
}

}  // namespace mload
