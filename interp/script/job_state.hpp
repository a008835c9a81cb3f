#pragma once

#include <optional>

#include "interp/listing/listing.hpp"
#include "interp/script/history.hpp"
#include "interp/script/restart_log.hpp"
#include "interp/script/variables.hpp"
#include "interp/sql/session.hpp"

namespace mload {

// What the parts of a running job share.
struct JobState {
  explicit JobState(Site site) : session(std::move(site)), listing(session.site, channels) {
    session.warn = [this](const std::string& text) { listing.warn(text); };
  }

  void raise_code(int code) { highest_code = std::max(highest_code, code); }
  // Where DISPLAY, ROUTE or EFILE writes for this name.
  std::string output_path(const std::string& name) const;

  Session session;
  Channels channels;
  Listing listing;
  Variables variables;
  std::optional<RestartLog> log;
  std::optional<History> history;
  Json tasks = Json::array();  // for --report
  int highest_code = 0;
};

}  // namespace mload
