#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "interp/script_text.hpp"

namespace spdlog {
class logger;
}

namespace mload {

// A destination of text, written at once. A failure to open or write throws JobError with `failure_code`.
class Channel {
 public:
  // "*" is standard output. An empty encoding is UTF-8.
  Channel(const std::string& path, const std::string& encoding, int failure_code, bool appends = false);
  static Channel& standard_error();

  void write(std::string_view text) const;
  void line(std::string_view text) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

// The files that a job writes. Each is emptied when it is first used, and added to afterwards.
class Channels {
 public:
  const Channel& open(const std::string& path, const std::string& encoding, int failure_code);
  // The file is not to be emptied.
  void keep(const std::string& path) { kept_.insert(path); }

 private:
  std::map<std::string, Channel> channels_;
  std::set<std::string> kept_;
};

// "mload: error: ...", or for a ScriptError its place and an excerpt; then any help.
std::string error_text(const JobError& error);

// Text with its control characters made visible, so that data cannot drive a terminal.
std::string printable(std::string_view text);

// A bar on standard error, if that is a terminal.
class Progress {
 public:
  explicit Progress(std::string phase);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // A negative fraction is unknown, as for a pipe.
  void show(double fraction, std::uint64_t records);

 private:
  std::string phase_;
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point shown_;
  bool on_terminal_;
};

}  // namespace mload
