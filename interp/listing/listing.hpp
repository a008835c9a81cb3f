#pragma once

#include <ctime>
#include <set>
#include <string>
#include <string_view>

#include "interp/listing/output.hpp"
#include "interp/site.hpp"

namespace mload {

// The job log, in the original's form, since wrappers read it.
class Listing {
 public:
  Listing(const Site& site, Channels& channels);

  // Later lines go to `path`, if it is not empty.
  void route(const std::string& path);
  // They also go to `path`, or no longer do if it is empty.
  void echo_to(const std::string& path);

  void open();
  void close(int return_code);

  // Starts a section, unless it is the current one.
  void section(std::string_view title);
  void statement(std::string_view text);
  void message(int number, std::string_view text);
  // For a step that a restart skips. `failure` is its message, if it had one.
  void replayed(int code, std::string_view failure = {});
  // An addition of mload's own, which has no UTY number.
  void note(std::string_view text);
  // The same, also on standard error and in the error log.
  void warn(std::string_view text);
  // Only on standard error and in the error log.
  void diagnose(std::string_view text);
  void error(const JobError& error);
  void raw(std::string_view text);

  // Keeps a secret out of all messages from now on.
  void mask(const std::string& secret) { secrets_.insert(secret); }
  std::string masked(std::string_view text) const;
  bool goes_to(const Channel& channel) const { return &channel == main_ || &channel == echo_; }
  bool is_brief() const { return site_.brief; }

 private:
  void stamped(std::string_view label, std::string_view text);

  const Site& site_;
  Channels& channels_;
  const Channel* main_ = nullptr;
  const Channel* echo_ = nullptr;
  const Channel* error_log_ = nullptr;
  std::time_t start_ = std::time(nullptr);
  std::set<std::string> secrets_;
  std::string section_;
  int statements_ = 0;
};

std::string version_text();

}  // namespace mload
