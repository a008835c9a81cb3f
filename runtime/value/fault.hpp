#pragma once

#include <cstdint>
#include <string_view>

namespace mload {

// Everything that can be wrong with a value, a row or a statement, whichever database or stage finds it.
enum class Fault : std::uint8_t {
  none,
  // A field as read.
  short_record,
  malformed_text,
  bad_packed_decimal,
  // A value.
  bad_number,
  decimal_comma,
  overflow,
  precision_loss,
  division_by_zero,
  bad_argument,
  bad_date,
  bad_time,
  bad_timestamp,
  bad_interval,
  bad_period,
  datetime_overflow,
  interval_overflow,
  picture_overflow,
  function_failed,
  substring_bounds,
  untranslatable,
  text_cut,
  unreadable,
  null_value,
  // A row.
  check,
  partition,
  foreign_key,
  unique_key,

  duplicate_insert,
  duplicate_update,
  missing_update,
  missing_delete,
  missing_upsert,
  row_too_long,
  several_sources,
  several_values,
  refused,
  // A statement, failing as it would on Teradata.
  no_such_table,
  no_such_column,
  no_such_database,
  no_such_index,
  column_exists,
  wrong_object,
  table_exists,
  index_exists,
  database_exists,
  syntax,
  // The job.
  no_privilege,
  bad_logon,
  lock_timeout,
  no_room,
  helper_table_exists,
  reserved_column,
  unplannable,
  database_failure,
};

// Teradata numbers one fault differently in plain SQL and in each error table.
struct FaultInfo {
  Fault fault;
  int sql_code;
  int acquisition_code;
  int application_code;
  std::string_view cause;
};

const FaultInfo& describe(Fault fault);

// What an error table's code means, in general words where several faults share it.
std::string_view cause_of_code(int code);

constexpr bool concerns_bytes(Fault fault) { return fault > Fault::none && fault <= Fault::bad_packed_decimal; }

// Whether one row's data is to blame, so that the other rows can still load.
constexpr bool concerns_a_row(Fault fault) { return fault > Fault::none && fault <= Fault::refused; }

// A unique key, or a row of a SET table.
constexpr bool concerns_repetition(Fault fault) {
  return fault >= Fault::unique_key && fault <= Fault::duplicate_update;
}

// Whether a job goes on after SQL outside a task fails this way.
constexpr bool is_tolerated(Fault fault) { return fault > Fault::none && fault <= Fault::syntax; }

}  // namespace mload
