#include "interp/listing/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <atomic>

#include "runtime/db/database.hpp"
#include "runtime/file_descriptor.hpp"
#include "runtime/record/charset.hpp"
#include "runtime/record/source.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view standard_error_name = "standard error";
constexpr std::string_view erase_line = "\r\x1B[K";

// Whatever is written next has to erase the bar first.
std::atomic<bool> bar_is_shown = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return false;
    bytes.remove_prefix(count < 0 ? 0 : static_cast<std::size_t>(count));
  }
  return true;
}

void erase_bar() {
  if (bar_is_shown.exchange(false)) write_all(STDERR_FILENO, erase_line);
}

// spdlog's own sinks do not report a failed write.
class DescriptorSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  DescriptorSink(FileDescriptor file, const std::string& encoding) : file_(std::move(file)) {
    if (!encoding.empty()) encoder_.emplace("UTF-8", Charset::named(encoding).iconv_name + "//TRANSLIT");
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string_view text(message.payload.data(), message.payload.size());
    std::string encoded;
    if (encoder_) encoder_->append(encoded, text);
    erase_bar();
    if (!write_all(file_.get(), encoder_ ? encoded : text)) throw std::runtime_error(system_reason());
  }

  void flush_() override {}

  FileDescriptor file_;
  std::optional<Transcoder> encoder_;
};

int open_for_writing(const std::string& path, bool appends) {
  if (path == standard_input || path == standard_error_name)
    return ::fcntl(path == standard_input ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
  return ::open(path.c_str(), O_WRONLY | O_CREAT | (appends ? 0 : O_TRUNC) | O_APPEND | O_CLOEXEC, 0666);
}

}  // namespace

Channel::Channel(const std::string& path, const std::string& encoding, int failure_code, bool appends) {
  const std::string name = path == standard_input ? "standard output" : "'" + path + "'";
  const auto fail = [name, failure_code](const std::string& reason) {
    if (failure_code != 0) throw JobError(fmt::format("cannot write to {}: {}", name, reason), {}, failure_code);
  };
  FileDescriptor file(open_for_writing(path, appends));
  if (!file.is_open()) fail(system_reason());
  logger_ = std::make_shared<spdlog::logger>(path, std::make_shared<DescriptorSink>(std::move(file), encoding));
  logger_->set_error_handler(fail);
}

Channel& Channel::standard_error() {
  static Channel channel(std::string(standard_error_name), "", 0);  // there is nowhere to report its failure
  return channel;
}

void Channel::write(std::string_view text) const {
  logger_->log(spdlog::level::info, spdlog::string_view_t(text.data(), text.size()));
}

void Channel::line(std::string_view text) const { write(fmt::format("{}\n", text)); }

const Channel& Channels::open(const std::string& path, const std::string& encoding, int failure_code) {
  return channels_.try_emplace(path, path, encoding, failure_code, kept_.contains(path)).first->second;
}

std::string error_text(const JobError& error) {
  if (const auto* located = dynamic_cast<const ScriptError*>(&error))
    return render(located->place, "error", error.what(), error.help());
  const auto* refused = dynamic_cast<const DatabaseError*>(&error);
  const bool lacks_right = refused != nullptr && refused->fault() == Fault::no_privilege && error.help().empty();
  const std::string help =
      lacks_right ? "a job needs rights on its tables, and USAGE on their schemas: see Rights in databases.md"
                  : error.help();
  return fmt::format("mload: error: {}{}{}", error.what(), help.empty() ? "" : "\n  help: ", help);
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char32_t character : to_code_points(text)) {
    if (character < ' ' || (character >= 0x7F && character < 0xA0)) {
      shown += character == '\n'   ? "\\n"
               : character == '\t' ? "\\t"
                                   : fmt::format("\\x{:02X}", static_cast<unsigned>(character));
    } else {
      append_utf8(shown, character);
    }
  }
  return shown;
}

Progress::Progress(std::string phase)
    : phase_(std::move(phase)),
      start_(std::chrono::steady_clock::now()),
      shown_(start_),
      on_terminal_(::isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() { erase_bar(); }

void Progress::show(double fraction, std::uint64_t records) {
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ || now - shown_ < 100ms) return;
  shown_ = now;
  const double seconds = std::chrono::duration<double>(now - start_).count();
  std::string text = fmt::format("{}{:<10}", erase_line, phase_);
  constexpr double width = 24;
  fraction = std::min(fraction, 1.0);
  if (fraction > 0)
    text += fmt::format("[{:<{}}] {:3.0f}%  ", std::string(static_cast<std::size_t>(fraction * width), '#'),
                        static_cast<int>(width), fraction * 100);
  text += fmt::format("{:.0f} records/s", static_cast<double>(records) / seconds);
  if (fraction > 0) text += fmt::format("  {:.0f} s left", seconds / fraction - seconds);
  write_all(STDERR_FILENO, text);
  bar_is_shown = true;
}

}  // namespace mload
