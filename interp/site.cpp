#include "interp/site.hpp"

#include <boost/algorithm/string/split.hpp>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <functional>

#include "grammar/lexis.hpp"
#include "interp/script_text.hpp"
#include "runtime/db/database.hpp"
#include "runtime/db/url.hpp"
#include "runtime/record/source.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using Setter = std::function<bool(Site&, const std::string&)>;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [separator](char c) { return c == separator; });
  for (std::string& part : parts) part = std::string(strip(trim(part), "\r", false, true));
  return parts;
}

template <typename Number>
bool read_number(std::string_view text, Number& number, Number most) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() && !text.starts_with('-') && number <= most;
}

bool read_switch(const std::string& text, bool& on) {
  on = same_name(text, "ON");
  return on || same_name(text, "OFF");
}

bool read_zone(const std::string& text, int& minutes) {
  int hours = 0;
  minutes = 0;
  if (same_name(text, "UTC")) return true;
  if (text.size() != 6 || (text[0] != '+' && text[0] != '-') || text[3] != ':') return false;
  if (!read_number(text.substr(1, 2), hours, 14) || !read_number(text.substr(4), minutes, 59)) return false;
  minutes = (text[0] == '-' ? -1 : 1) * (hours * 60 + minutes);
  return true;
}

Setter text(std::string Site::* member) {
  return [member](Site& site, const std::string& value) { return !(site.*member = value).empty(); };
}

const std::map<std::string, Setter>& setters() {
  static const std::map<std::string, Setter> table{
      {"BRIEF", [](Site& site, const std::string& value) { return read_switch(value, site.brief); }},
      {"MATCHLEN", [](Site& site, const std::string& value) { return read_switch(value, site.match_length); }},
      {"CHARSET", text(&Site::charset)},
      {"ERRLOG", text(&Site::error_log)},
      {"IFORMAT", text(&Site::script_encoding)},
      {"OFORMAT", text(&Site::listing_encoding)},
      {"MAXSESS",
       [](Site& site, const std::string& value) {
         return read_number<std::size_t>(value, site.most_sessions, 1 << 20);
       }},
      {"CENTURYBREAK",
       [](Site& site, const std::string& value) { return read_number(value, site.settings.century_break, 100); }},
      {"TIMEZONE", [](Site& site, const std::string& value) { return read_zone(value, site.settings.zone_minutes); }},
      {"ROUNDHALFWAYMAGUP",
       [](Site& site, const std::string& value) {
         bool on = false;
         const bool valid = read_switch(value, on);
         site.settings.rounding = on ? Rounding::half_away : Rounding::half_even;
         return valid;
       }},
      {"COLUMNCHARSET",
       [](Site& site, const std::string& value) {
         site.settings.repertoire = same_name(value, "UNICODE") ? Repertoire::unicode : Repertoire::latin;
         return same_name(value, "UNICODE") || same_name(value, "LATIN");
       }},
      {"LOCKWAIT",
       [](Site& site, const std::string& value) {
         int seconds = 0;
         const bool valid = read_number(value, seconds, 1 << 24);
         site.lock_wait = std::chrono::seconds(seconds);
         return valid;
       }},
      {"LINT.DISABLE",
       [](Site& site, const std::string& value) {
         return !(site.silenced_rules = split(to_upper(value), ',')).empty();
       }},
  };
  return table;
}

std::string with_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

// Windows finds a file in any case. Here that counts where the name as it is written is missing, and one other fits.
std::string in_any_case(std::filesystem::path path, const std::filesystem::path& rest) {
  for (const std::filesystem::path& part : rest.relative_path()) {
    std::error_code error;
    std::vector<std::filesystem::path> alike;
    for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
      if (same_name(entry.path().filename().string(), part.string())) alike.push_back(entry.path());
    }
    path = alike.size() == 1 ? alike.front() : path / part;
  }
  return path;
}

// Returns what is wrong with the line, if anything.
std::string apply_line(Site& site, const std::string& line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string::npos) return "expected KEY=value";
  const std::string key = to_upper(trim(std::string_view(line).substr(0, equals)));
  const std::string value(trim(std::string_view(line).substr(equals + 1)));
  static const std::map<std::string, std::map<std::string, std::string> Site::*> maps{
      {"SERVER", &Site::servers},
      {"DATABASE", &Site::schemas},
      {"USER", &Site::default_databases},
      {"PATH", &Site::paths}};
  const std::size_t dot = key.find('.');
  if (const auto map = maps.find(key.substr(0, dot)); map != maps.end() && dot != std::string::npos) {
    (site.*map->second)[with_slashes(key.substr(dot + 1))] = value;
    return {};
  }
  if (const auto setter = setters().find(key); setter != setters().end()) {
    return setter->second(site, value) ? "" : fmt::format("'{}' is not a value for {}", value, key);
  }
  constexpr std::string_view without_effect =
      "AMPCHECK|CALLINMODFORFINALCKP|CONFIGERRORS|DATAENCRYPTION|MINSESS|RETRYCONNECTINTERVAL|RETRYFIRSTCONNECT|"
      "RETRYOTHERCONNECT";
  return grammar::is_among(key, without_effect) ? "" : "this key is not known";
}

std::string find_configuration() {
  for (const std::string& directory : {std::string("."), environment("MLOADLIB").value_or("."), std::string("/etc")}) {
    std::error_code error;
    if (std::string path = directory + "/mloadcfg.dat"; std::filesystem::exists(path, error)) return path;
  }
  return {};
}

DataSet read_data_definition(const std::string& variable, const std::string& definition) {
  const std::vector<std::string> parts = split(definition, ',');
  DataSet data_set{.path = parts.front()};
  for (const std::string& part : std::span(parts).subspan(1)) {
    const std::string option = to_upper(part);
    if (grammar::is_among(option, "RECFM=F|RECFM=FB|RECFM=V|RECFM=VB")) {
      data_set.record_format = option[6];
    } else if (option == "FORMAT=TEXT") {
      data_set.is_text = true;
    } else if (!option.starts_with("LRECL=") ||
               !read_number(option.substr(6), data_set.record_length, max_record_size)) {
      throw JobError(fmt::format("{} has the unknown option '{}'", variable, part),
                     "write path[,RECFM=F|V][,LRECL=n][,FORMAT=TEXT]", return_code::user_error);
    }
  }
  return data_set;
}

}  // namespace

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

Site Site::read(const std::string& file) {
  Site site;
  const std::string path = file.empty() ? find_configuration() : file;
  if (path.empty()) return site;
  const std::vector<std::string> lines =
      split(ScriptFile::decode(path, read_whole(path, max_script_size), "")->text(), '\n');
  const bool tolerant = std::ranges::any_of(lines, [](std::string line) {
    std::erase(line, ' ');
    return same_name(line, "CONFIGERRORS=IGNORE");
  });
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].empty() || lines[i].starts_with('#')) continue;
    const std::string problem = apply_line(site, lines[i]);
    if (!problem.empty() && !tolerant)
      throw JobError(fmt::format("{}:{}: {}", path, i + 1, problem), {}, return_code::user_error);
  }
  return site;
}

DataSet Site::find_file(const std::string& name) const {
  const std::string variable = "DD_" + to_upper(name);
  if (const std::optional<std::string> definition = environment(variable))
    return read_data_definition(variable, *definition);
  const std::string path = with_slashes(name);
  // The map is sorted, so the last prefix that fits is the longest.
  for (auto entry = paths.rbegin(); entry != paths.rend(); ++entry) {
    const std::string_view prefix = strip(entry->first, "/", false, true);
    const std::string_view rest = std::string_view(path).substr(std::min(prefix.size(), path.size()));
    if (same_name(path.substr(0, prefix.size()), prefix) && (rest.empty() || rest.starts_with('/')))
      return {name == path ? entry->second + std::string(rest) : in_any_case(entry->second, rest)};
  }
  return {name};
}

std::string Site::find_database(const std::optional<std::string>& tdpid) const {
  if (!database_url.empty()) return database_url;
  if (const std::optional<std::string> url = environment("MLOAD_DB")) return *url;
  const std::string server = tdpid.value_or("").empty() ? "default" : tdpid.value_or("");
  if (const auto found = servers.find(to_upper(server)); found != servers.end()) return found->second;
  if (!tdpid) return "sqlite:mload.db";
  if (const auto source = tdpid->empty() ? std::nullopt : find_data_source(*tdpid)) return "odbc:DSN=" + *source;
  throw JobError(
      tdpid->empty() ? "no database is set for a LOGON without a tdpid"
                     : fmt::format("no database is set for the tdpid '{}'", server),
      fmt::format("pass --db URL, set MLOAD_DB=URL, put SERVER.{0}=URL in mloadcfg.dat{1}; a URL is sqlite:PATH, "
                  "postgresql://... or odbc:...",
                  server, tdpid->empty() ? "" : fmt::format(", or define an ODBC data source named {}", server)));
}

std::string Site::schema_of(const std::string& database) const {
  const auto found = schemas.find(to_upper(database));
  return found == schemas.end() ? database : found->second;
}

std::string local_time(std::time_t time, std::string_view format) {
  return to_upper(fmt::format(fmt::runtime(fmt::format("{{:{}}}", format)), fmt::localtime(time)));
}

std::string system_user() {
  const passwd* entry = ::getpwuid(::geteuid());  // NOLINT(concurrency-mt-unsafe): only the main thread asks
  return entry == nullptr ? std::to_string(::geteuid()) : entry->pw_name;
}

}  // namespace mload
