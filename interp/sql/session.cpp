#include "interp/sql/session.hpp"

#include <fmt/format.h>

#include <chrono>

#include "runtime/db/dialect.hpp"
#include "runtime/db/url.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

// $tdwallet(key) stands for the environment variable of that name.
std::string from_wallet(const std::string& text) {
  constexpr std::string_view start = "$tdwallet(";
  if (!to_lower(text).starts_with(start) || !text.ends_with(')')) return text;
  const std::string key = text.substr(start.size(), text.size() - start.size() - 1);
  if (const std::optional<std::string> value = environment(key)) return *value;
  throw JobError(fmt::format("the LOGON needs the environment variable {}, which is not set", key));
}

}  // namespace

Session::Session(Site given) : site(std::move(given)), settings(site.settings), catalog(site, settings) {
  read_clock();
}

void Session::connect(const ast::Logon* logon) {
  std::string url = site.find_database(logon == nullptr ? std::nullopt : std::optional(logon->tdpid.text));
  if (site.dry_run && is_missing_file(url)) url = stand_in;
  const Credentials credentials =
      logon == nullptr ? Credentials{} : Credentials{from_wallet(logon->user.text), from_wallet(logon->password.text)};
  database_ = open_database(url, credentials);
  database_->set_patience({site.lock_wait});
  settings.user = credentials.user.empty() ? environment("USER").value_or("mload") : credentials.user;
  catalog.use(database_.get());
  if (const auto own = site.default_databases.find(to_upper(credentials.user)); own != site.default_databases.end())
    catalog.set_default_database(own->second);
}

void Session::require_database_of(const TableName& name) const {
  if (name.schema.empty() || database_->dialect().has_schema(name.schema)) return;
  throw DatabaseError(
      Fault::no_such_database, fmt::format("Database '{}' does not exist.", name.schema),
      fmt::format("run `mload sql \"CREATE DATABASE {0}\"`, or map it with DATABASE.{0}=SCHEMA in mloadcfg.dat",
                  name.schema));
}

void Session::read_clock() {
  settings.now =
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
          .count();
}

}  // namespace mload
