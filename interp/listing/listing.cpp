#include "interp/listing/listing.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "runtime/db/database.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::string_view date_format = "%a %b %d, %Y";
constexpr std::string_view time_format = "%H:%M:%S";

std::string boxed(std::initializer_list<std::string_view> lines) {
  const std::string rule = fmt::format("     {:=<72}\n", "");
  const auto line = [](std::string_view text) { return fmt::format("     =          {:<60}=\n", text); };
  std::string box = rule + line("");
  for (const std::string_view text : lines) box += line(text);
  return box + line("") + rule;
}

std::string indented(std::string_view text) {
  std::string lines = boost::replace_all_copy(std::string(text), "\r\n", "\n");
  return boost::replace_all_copy(lines, "\n", "\n     ");
}

}  // namespace

std::string version_text() { return "mload " MLOAD_VERSION; }

Listing::Listing(const Site& site, Channels& channels) : site_(site), channels_(channels) {}

void Listing::route(const std::string& path) {
  if (!path.empty()) main_ = &channels_.open(path, site_.listing_encoding, return_code::no_destination);
}

void Listing::echo_to(const std::string& path) {
  echo_ = path.empty() ? nullptr : &channels_.open(path, site_.listing_encoding, return_code::no_destination);
}

std::string Listing::masked(std::string_view text) const {
  std::string shown(text);
  for (const std::string& secret : secrets_) mask_word(shown, secret);
  return shown;
}

void Listing::raw(std::string_view text) {
  for (const Channel** channel : {&main_, &echo_}) {
    // A destination that has failed is not tried again, so that the job can still end in good order.
    const Channel* working = std::exchange(*channel, nullptr);
    if (working != nullptr) working->write(text);
    *channel = working;
  }
}

void Listing::open() {
  route("*");
  if (!site_.error_log.empty())
    error_log_ = &channels_.open(site_.error_log, site_.listing_encoding, return_code::no_destination);
  raw(boxed({"MultiLoad Utility    Release " + version_text(), "Platform LINUX"}));
  message(2411, "Processing start date: " + local_time(start_, date_format));
  section("Logon/Connection");
}

void Listing::close(int return_code) {
  const auto moment = [](std::time_t time) {
    return local_time(time, time_format) + " - " + local_time(time, date_format);
  };
  message(2410, fmt::format("Total processor time used = '{:.2f} Seconds'\n.       Start : {}\n.       End   : {}\n.   "
                            "    Highest return code encountered = '{}'.",
                            static_cast<double>(std::clock()) / CLOCKS_PER_SEC, moment(start_),
                            moment(std::time(nullptr)), return_code));
}

void Listing::section(std::string_view title) {
  if (std::exchange(section_, title) != title) raw(boxed({title}));
}

void Listing::statement(std::string_view text) { raw(fmt::format("{:04} {}\n", ++statements_, indented(text))); }

void Listing::stamped(std::string_view label, std::string_view text) {
  raw(fmt::format("**** {} {} {}\n", local_time(std::time(nullptr), time_format), label, indented(masked(text))));
}

void Listing::message(int number, std::string_view text) { stamped(fmt::format("UTY{:04}", number), text); }

void Listing::replayed(int code, std::string_view failure) {
  message(failure.empty() ? 1012 : 1011,
          fmt::format("A restart is in progress.  This request has already been executed.  The return code was: {}{}{}",
                      code, failure.empty() ? "." : ", ", failure));
}

void Listing::note(std::string_view text) { stamped("MLOAD  ", text); }

void Listing::diagnose(std::string_view text) {
  Channel::standard_error().line(masked(text));
  if (const Channel* log = std::exchange(error_log_, nullptr)) {
    log->line(masked(text));
    error_log_ = log;
  }
}

void Listing::warn(std::string_view text) {
  diagnose(fmt::format("mload: {}", text));
  note(text);
}

void Listing::error(const JobError& error) {
  diagnose(error_text(error));
  const std::string help = error.help().empty() ? "" : "\n" + error.help();
  const auto* located = dynamic_cast<const ScriptError*>(&error);
  const auto* failed = dynamic_cast<const DatabaseError*>(&error);
  const Fault fault = failed != nullptr ? failed->fault() : located != nullptr ? located->fault() : Fault::none;
  if (fault != Fault::none)
    return message(805, fmt::format("RDBMS failure, {}: {}{}", describe(fault).sql_code, error.what(), help));
  if (located == nullptr) return note(fmt::format("Error: {}{}", error.what(), help));
  const auto [line, column] = located->place.file->position(located->place.span.begin);
  message(located->mistake == Mistake::syntax ? 12 : 5,
          fmt::format("Bad {} in {} at line {}, position {}:\n{}{}",
                      located->mistake == Mistake::syntax ? "keyword" : "data", located->place.file->name(), line,
                      column, error.what(), help));
}

}  // namespace mload
