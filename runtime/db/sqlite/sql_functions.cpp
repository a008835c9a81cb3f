#include "runtime/db/sqlite/sql_functions.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <deque>
#include <mutex>

#include "runtime/db/sqlite/sqlite_values.hpp"
#include "runtime/value/number_reader.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

struct Loan {
  ExprPtr expr;
  std::vector<Type> types;
  std::vector<Value> inputs;
};

// Translated SQL runs on the thread that translated it.
thread_local std::deque<Loan> loans;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void give(sqlite3_context* context, const Value& value, const Type& type) {
  if (value.is_fault()) {
    const std::string message =
        fmt::format("{}{}{}]", describe(value.fault()).cause, fault_mark, static_cast<int>(value.fault()));
    return sqlite3_result_error(context, message.c_str(), -1);
  }
  if (value.state() != Value::State::text) {
    std::string scratch;
    return return_value(context, value, type, scratch);
  }
  const char* text = value.text().empty() ? "" : value.text().data();
  const auto size = static_cast<int>(value.text().size());
  if (type.is_bytes()) return sqlite3_result_blob(context, text, size, SQLITE_TRANSIENT);
  sqlite3_result_text(context, text, size, SQLITE_TRANSIENT);
}

void eval(sqlite3_context* context, int count, sqlite3_value** arguments) {
  const auto number = count == 0 ? loans.size() : static_cast<std::size_t>(sqlite3_value_int64(arguments[0]));
  if (number >= loans.size() || std::ssize(loans[number].types) != count - 1) {
    return sqlite3_result_error(context, "only mload can evaluate this", -1);
  }
  Loan& loan = loans[number];
  thread_local Frame frame;
  frame.arena.reset();
  for (std::size_t i = 0; i < loan.types.size(); ++i)
    loan.inputs[i] = read_value(arguments[i + 1], loan.types[i], frame.arena);
  frame.inputs = loan.inputs.data();
  give(context, evaluate(*loan.expr, frame), loan.expr->type);
}

// SQLite starts it as zeros.
struct Sum {
  Value total;
  std::int64_t count;
};

// The arguments are the number and perhaps its scale.
template <int Sign>
void add_to_sum(sqlite3_context* context, int count, sqlite3_value** arguments) {
  static thread_local Arena arena(0);
  const int scale = count > 1 ? sqlite3_value_int(arguments[1]) : floating_scale;
  const Value value = read_value(arguments[0], {.kind = Kind::number, .scale = scale}, arena);
  auto* sum = static_cast<Sum*>(sqlite3_aggregate_context(context, sizeof(Sum)));
  if (value.is_null() || sum == nullptr || sum->total.is_fault()) return;
  sum->count += Sign;
  sum->total = value.is_fault() ? value
                                : add(sum->total.is_null() ? Value::exact(0) : sum->total,
                                      Sign < 0 ? negate(value) : value, scale, Rounding::half_away);
}

void give_sum(sqlite3_context* context) {
  const auto* sum = static_cast<Sum*>(sqlite3_aggregate_context(context, 0));
  give(context, sum == nullptr || sum->count == 0 ? Value() : sum->total, Type::number());
}

void note_single(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  auto** only = static_cast<sqlite3_value**>(sqlite3_aggregate_context(context, sizeof(void*)));
  if (only == nullptr || *only != nullptr) return give(context, Fault::several_values, {});
  *only = sqlite3_value_dup(arguments[0]);
}

void give_single(sqlite3_context* context) {
  auto** only = static_cast<sqlite3_value**>(sqlite3_aggregate_context(context, 0));
  if (only == nullptr || *only == nullptr) return;
  sqlite3_result_value(context, *only);
  sqlite3_value_free(*only);
}

template <std::strong_ordering (*Compare)(std::string_view, std::string_view)>
int collate(void* /*unused*/, int left_size, const void* left, int right_size, const void* right) {
  const auto view = [](const void* data, int size) {
    return std::string_view(static_cast<const char*>(data), static_cast<std::size_t>(size));
  };
  const std::strong_ordering order = Compare(view(left, left_size), view(right, right_size));
  return order < 0 ? -1 : order == 0 ? 0 : 1;
}

template <bool CaseSpecific>
std::strong_ordering as_text(std::string_view left, std::string_view right) {
  return compare_text(left, right, CaseSpecific);
}

std::strong_ordering as_numbers(std::string_view left, std::string_view right) {
  return compare_exact(read_exact(left, {}, floating_scale, Rounding::truncate),
                       read_exact(right, {}, floating_scale, Rounding::truncate));
}

int extend(sqlite3* connection, char** /*error*/, const sqlite3_api_routines* /*api*/) {
  constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
  sqlite3_create_function(connection, "mload_eval", -1, flags, nullptr, eval, nullptr, nullptr);
  sqlite3_create_function(connection, "mload_single", 1, flags, nullptr, nullptr, note_single, give_single);
  for (const int count : {1, 2})
    sqlite3_create_window_function(connection, "mload_sum", count, flags, nullptr, add_to_sum<1>, give_sum, give_sum,
                                   add_to_sum<-1>, nullptr);
  sqlite3_create_collation(connection, "mload_ci", SQLITE_UTF8, nullptr, collate<as_text<false>>);
  sqlite3_create_collation(connection, "mload_cs", SQLITE_UTF8, nullptr, collate<as_text<true>>);
  sqlite3_create_collation(connection, "mload_number", SQLITE_UTF8, nullptr, collate<as_numbers>);
  // Before 3.42 a join's Bloom filter hashes text by its length, and so drops matches that differ in trailing blanks.
  constexpr unsigned bloom_filters = 0x00180000;
  if (sqlite3_libversion_number() < 3042000)
    sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, connection, bloom_filters);
  return SQLITE_OK;
}

}  // namespace

void prepare_sqlite() {
  static std::once_flag once;
  std::call_once(once, [] {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);              // it would take a mutex round every allocation
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, nullptr, 0, 0);  // or every temporary table starts with twenty pages
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(extend));
  });
}

std::size_t lend_to_sqlite(ExprPtr expr, std::vector<Type> inputs) {
  const std::size_t count = inputs.size();
  loans.push_back({std::move(expr), std::move(inputs), std::vector<Value>(count)});
  return loans.size() - 1;
}

std::optional<Fault> evaluator_fault(std::string_view message) {
  const std::size_t mark = message.rfind(fault_mark);
  if (mark == std::string_view::npos) return std::nullopt;
  const auto fault = static_cast<Fault>(
      std::atoi(std::string(message.substr(mark + fault_mark.size())).c_str()));  // NOLINT(cert-err34-c)
  return concerns_a_row(fault) ? std::optional(fault) : std::nullopt;
}

}  // namespace mload
