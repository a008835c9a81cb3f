#include "interp/script/support.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "grammar/lexis.hpp"
#include "interp/script/script_reader.hpp"
#include "interp/script/signals.hpp"
#include "runtime/file_descriptor.hpp"
#include "runtime/record/source.hpp"

namespace mload {
namespace {

constexpr std::size_t max_accepted_record = 1 << 20;

// Byte by byte, so that standard input is left at the start of its next line.
std::string first_line(const std::string& path, const std::string& encoding) {
  const std::unique_ptr<Source> source = open_source(path);
  const bool is_wide = !encoding.empty() && Charset::named(encoding).family == Charset::Family::utf16;
  const std::string line_end = encoding.empty() ? "\n" : Charset::named(encoding).encode("\n");
  std::string bytes;
  for (std::string unit(is_wide ? 2 : 1, '\0');
       source->fill(unit) == unit.size() && unit != line_end && unit != std::string("\0\n", 2);) {
    bytes += unit;
    if (bytes.size() > max_accepted_record)
      throw JobError(fmt::format("the first record of '{}' is longer than ACCEPT's limit of 1 MiB", path));
  }
  const auto file = ScriptFile::decode(path, bytes, encoding);
  return std::string(file->line(1).in(file->text()));
}

}  // namespace

std::vector<Accepted> read_accepted(const ast::Accept& accept, const Site& site) {
  if (accept.from_environment) {
    const char* value =
        std::getenv(accept.source.text.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets variables
    if (value == nullptr) return {};
    const std::string text = value;
    const bool quoted = text.size() > 1 && text.starts_with('\'') && grammar::skip_quoted(text, 0) == text.size();
    return {{quoted ? boost::replace_all_copy(text.substr(1, text.size() - 2), "''", "'") : text, quoted}};
  }
  const std::string record =
      without_ignored(first_line(site.find_file(accept.source.text).path, site.script_encoding), accept.ignore);
  std::vector<Accepted> values;
  for (std::size_t at = record.find_first_not_of(" \t"); at != std::string::npos;
       at = record.find_first_not_of(" \t", at)) {
    const bool quoted = record[at] == '\'';
    const std::size_t end =
        quoted ? grammar::skip_quoted(record, at) : std::min(record.find_first_of(" \t", at), record.size());
    if (end == grammar::unclosed)
      throw JobError(fmt::format("a string in the first record of '{}' is never closed", accept.source.text), {},
                     return_code::user_error);
    values.push_back(
        {quoted ? boost::replace_all_copy(record.substr(at + 1, end - at - 2), "''", "'") : record.substr(at, end - at),
         quoted});
    at = end;
  }
  return values;
}

std::optional<std::vector<Accepted>> peek_accepted(const ast::Accept& accept, const Site& site) try {
  std::error_code missing;
  if (!accept.from_environment && !std::filesystem::is_regular_file(site.find_file(accept.source.text).path, missing))
    return std::nullopt;
  return read_accepted(accept, site);
} catch (const JobError&) {
  return std::nullopt;
}

// std::system would make the job deaf to an interrupt while the command runs.
int run_system_command(const std::string& command) {
  std::array<std::string, 3> words{"sh", "-c", command};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  errno = ::posix_spawn(&child, "/bin/sh", nullptr, nullptr, arguments.data(), environ);
  int status = 0;
  pass_signals_to(child);
  bool has_run = errno == 0;
  while (has_run && ::waitpid(child, &status, 0) < 0) has_run = errno == EINTR;
  pass_signals_to(0);

  if (!has_run) throw JobError(fmt::format("cannot run the SYSTEM command: {}", system_reason()));
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace mload
