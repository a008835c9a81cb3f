// Chooses a backend by URL.
#include "runtime/db/url.hpp"

#include <filesystem>
#include <regex>

#include "runtime/db/database.hpp"
#include "runtime/db/odbc/odbc_database.hpp"
#include "runtime/db/postgres/postgres_database.hpp"
#include "runtime/db/sqlite/sql_functions.hpp"
#include "runtime/db/sqlite/sqlite_database.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

std::unique_ptr<Database> open_backend(const std::string& url, const Credentials& credentials) {
  prepare_sqlite();
  const std::string rest = url.substr(url.find(':') + 1);
  if (url.starts_with("sqlite:")) return open_sqlite(rest);
  if (url.starts_with("postgresql://") || url.starts_with("postgres://")) return open_postgres(url, credentials);
  if (url.starts_with("odbc:")) return open_odbc(rest, credentials);
  throw JobError("the database URL is of no known kind",
                 "write sqlite:PATH, postgresql://USER@HOST/DATABASE, odbc:DSN=NAME or odbc:Driver=...;...");
}

}  // namespace

bool is_missing_file(const std::string& url) {
  std::error_code unknown;
  return url.starts_with("sqlite:") && url != "sqlite::memory:" &&
         !std::filesystem::exists(url.substr(url.find(':') + 1), unknown);
}

std::vector<std::string> secrets_in(const std::string& url) {
  if (url.starts_with("sqlite:")) return {};
  static const std::regex secret(
      R"(://[^:/@]*:(.+)@|[?&]\w*password=([^&]+)|[:;]\s*(?:pwd|password)\s*=\s*(\{.*\}|[^;]+))", std::regex::icase);
  std::vector<std::string> secrets;
  for (std::sregex_iterator match(url.begin(), url.end(), secret), end; match != end; ++match) {
    secrets.push_back(match->format("$1$2$3"));
  }
  return secrets;
}

std::unique_ptr<Database> open_database(const std::string& url, const Credentials& credentials) {
  try {
    return open_backend(url, credentials);
  } catch (const DatabaseError& error) {
    // Drivers quote what they cannot parse. A refusal names only the user, whom a mask would show to be the password.
    std::string message = error.what();
    std::vector<std::string> secrets = secrets_in(url);
    if (!credentials.password.empty() && url.starts_with("odbc:")) secrets.push_back(credentials.password);
    for (const std::string& secret : error.fault() == Fault::bad_logon ? std::vector<std::string>{} : secrets)
      mask_word(message, secret);
    throw DatabaseError(error.fault(), "cannot connect to the database: " + message, error.help());
  }
}

}  // namespace mload
