#pragma once

#include "grammar/command_tree.hpp"
#include "interp/listing/listing.hpp"
#include "runtime/load/outcome.hpp"
#include "runtime/load/plan.hpp"

// What the listing says of a task. None of it shows a record's contents.
namespace mload {

void list_options(Listing& listing, const ast::Begin& begin, std::size_t threads);
// Ways in which a target will not behave as it would on Teradata.
void list_target_notes(Listing& listing, const LoadPlan& plan);
void list_import(Listing& listing, const Outcome& outcome, std::size_t import);
void list_changes(Listing& listing, const LoadPlan& plan, const Outcome& outcome);
void list_error_tables(Listing& listing, const LoadPlan& plan, const Outcome& outcome, bool has_acquisition);
// Each kind of reject and cut, with its cause and its first records.
void list_troubles(Listing& listing, const LoadPlan& plan, const Outcome& outcome);

std::string trouble_text(const LoadPlan& plan, const Tally::Kind& kind, const Tally::Entry& entry);
// One line on the rows in error tables; empty if there are none.
std::string reject_summary(const LoadPlan& plan, const Outcome& outcome);

// "1 row", "2 rows"
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace mload
