#include "runtime/value/fault.hpp"

#include <array>

namespace mload {
namespace {

constexpr FaultInfo same(Fault fault, int code, std::string_view cause) { return {fault, code, code, code, cause}; }

// The one table of Teradata's error numbers. Several are unconfirmed: docs/errors.md says which.
constexpr std::array faults{
    same(Fault::none, 0, "no error"),
    same(Fault::short_record, 2673, "the record is too short for its layout"),
    same(Fault::malformed_text, 6705, "the bytes are not text in the character set named by -c"),
    FaultInfo{Fault::bad_packed_decimal, 2620, 2679, 2620, "the bytes are not a packed decimal"},
    FaultInfo{Fault::bad_number, 2620, 2679, 2621, "a character does not belong in a number"},
    FaultInfo{Fault::decimal_comma, 2620, 2679, 2621,
              "a comma does not group digits; for a decimal comma write OREPLACE(:field, ',', '.')"},
    FaultInfo{Fault::overflow, 2616, 2683, 2617, "the number is too large for its type"},
    FaultInfo{Fault::precision_loss, 2614, 2682, 2614, "the database would round the number in this column"},
    same(Fault::division_by_zero, 2618, "division by zero"),
    same(Fault::bad_argument, 2603, "a function's argument is out of range"),
    FaultInfo{Fault::bad_date, 2665, 2665, 2666, "not a valid date"},
    same(Fault::bad_time, 6758, "not a valid time"),
    same(Fault::bad_timestamp, 6760, "not a valid timestamp"),
    same(Fault::bad_interval, 6757, "not a valid interval"),
    same(Fault::bad_period, 9105, "not a valid period, whose end must follow its beginning"),
    same(Fault::datetime_overflow, 7454, "the date or time does not fit its type"),
    same(Fault::interval_overflow, 7453, "the interval does not fit its type"),
    FaultInfo{Fault::picture_overflow, 2616, 2683, 2617, "the number has more digits than its FORMAT"},
    same(Fault::function_failed, 9134, "a function could not use its arguments"),
    same(Fault::substring_bounds, 2663, "a substring's length is negative"),
    same(Fault::untranslatable, 6706, "the text has a NUL, or a character outside the column's CHARACTER SET"),
    same(Fault::text_cut, 3996, "the text is longer than its column"),
    same(Fault::unreadable, 2620, "the table holds a value that is not of the column's type"),
    FaultInfo{Fault::null_value, 3604, 2689, 3604, "NULL in a NOT NULL column"},
    same(Fault::check, 5317, "a CHECK constraint is violated"),
    same(Fault::partition, 5728, "the row belongs to no partition"),
    same(Fault::foreign_key, 2700, "a foreign key is violated"),
    FaultInfo{Fault::unique_key, 2801, 2794, 2794, "a unique key is repeated"},

    FaultInfo{Fault::duplicate_insert, 2802, 2796, 2796, "the SET table already holds this row"},
    FaultInfo{Fault::duplicate_update, 2802, 2795, 2795, "the update would repeat a row of the SET table"},
    same(Fault::missing_update, 2797, "no row to update"),
    same(Fault::missing_delete, 2798, "no row to delete"),
    same(Fault::missing_upsert, 2799, "no row to update, so the insert was tried"),
    same(Fault::row_too_long, 2805, "the row is too long"),
    same(Fault::several_sources, 7547, "several source rows match one target row"),
    same(Fault::several_values, 3669, "a subquery gives more than one value"),
    same(Fault::refused, 5317, "the database refused the row"),
    same(Fault::no_such_table, 3807, "the object does not exist"),
    same(Fault::no_such_column, 5628, "the column does not exist"),
    same(Fault::no_such_database, 3802, "the database does not exist"),
    same(Fault::no_such_index, 3526, "the index does not exist"),
    same(Fault::column_exists, 3560, "the column already exists"),
    same(Fault::wrong_object, 3853, "the object is of another kind"),
    same(Fault::table_exists, 3803, "the table already exists"),
    same(Fault::index_exists, 3534, "the index already exists"),
    same(Fault::database_exists, 5612, "the database already exists"),
    same(Fault::syntax, 3706, "syntax error"),
    same(Fault::no_privilege, 3523, "the user lacks a privilege"),
    same(Fault::bad_logon, 8017, "the logon failed"),
    same(Fault::lock_timeout, 2574, "another session holds the table"),
    same(Fault::no_room, 2644, "there is no more room in the database"),
    same(Fault::helper_table_exists, 2554, "an error table is left from an earlier run"),
    same(Fault::reserved_column, 3861, "a target column is named like an error table's"),
    same(Fault::unplannable, 3610, "the database cannot run a statement of this form"),
    same(Fault::database_failure, 3610, "the database failed"),
};

constexpr bool in_enum_order() {
  for (std::size_t i = 0; i < faults.size(); ++i) {
    if (static_cast<std::size_t>(faults[i].fault) != i) return false;
  }
  return faults.back().fault == Fault::database_failure;
}
static_assert(in_enum_order());

}  // namespace

std::string_view cause_of_code(int code) {
  if (code == describe(Fault::bad_number).acquisition_code || code == describe(Fault::bad_number).sql_code)
    return "not a valid number";
  if (code == describe(Fault::check).application_code)
    return "a CHECK constraint, a trigger or the column's type refuses the row";
  for (const FaultInfo& info : faults) {
    if (info.acquisition_code == code || info.application_code == code) return info.cause;
  }
  return "unknown";
}

const FaultInfo& describe(Fault fault) { return faults[static_cast<std::size_t>(fault)]; }

}  // namespace mload
