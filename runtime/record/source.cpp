#include "runtime/record/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <zlib.h>
#include <zstd.h>

#include <filesystem>
#include <vector>

#include "runtime/file_descriptor.hpp"
#include "runtime/fingerprint.hpp"
#include "runtime/stop_request.hpp"
#include "runtime/value/text.hpp"

namespace mload {
namespace {

constexpr std::size_t longest_dd_name = 8;

constexpr std::size_t compressed_buffer_size = 256 << 10;

// For a name from the system that the script was written on.
std::string mapping_help(const std::string& path) {
  if (path.find('\\') != std::string::npos) return "map a Windows folder in mloadcfg.dat, as in PATH.D:\\ETL=/srv/etl";
  if (path.size() <= longest_dd_name && path == to_upper(path) && path.find_first_of("./") == std::string::npos)
    return fmt::format("if it is a DD name, give its file in the environment, as in DD_{}=/srv/etl/file", path);
  return {};
}

class FileSource : public Source {
 public:
  explicit FileSource(const std::string& path)
      : path_(path), file_(path == standard_input ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (file_.is_open()) return;
    const std::string reason = system_reason();
    throw JobError(fmt::format("cannot open '{}': {}", path, reason), mapping_help(path));
  }

  std::size_t read(std::span<char> buffer) override {
    for (;;) {
      // A signal interrupts only one thread, which may not be the one that waits for a pipe.
      if (pollfd wanted{.fd = file_.get(), .events = POLLIN}; ::poll(&wanted, 1, stop_check_milliseconds) <= 0) {
        heed_stop_request();
        continue;
      }
      const ssize_t count = ::read(file_.get(), buffer.data(), buffer.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) throw JobError(fmt::format("cannot read '{}': {}", path_, system_reason()));
    }
  }

 private:
  std::string path_;
  FileDescriptor file_;
};

// Feeds a decompressor, and insists that the file ends where a compressed stream does.
class CompressedSource : public Source {
 public:
  explicit CompressedSource(const std::string& path) : path_(path), file_(path), buffer_(compressed_buffer_size) {}

  std::size_t read(std::span<char> out) final {
    for (;;) {
      if (pending_.empty()) pending_ = std::span(buffer_).first(file_.read(buffer_));
      if (pending_.empty() && complete_) return 0;
      const Step step = decompress(pending_, out);
      if (pending_.empty() && step.produced == 0 && !step.complete) fail("it is cut off");
      pending_ = pending_.subspan(step.consumed);
      complete_ = step.complete;
      if (step.produced > 0) return step.produced;
    }
  }

 protected:
  struct Step {
    std::size_t consumed;
    std::size_t produced;
    bool complete;
  };

  virtual Step decompress(std::span<char> in, std::span<char> out) = 0;

  [[noreturn]] void fail(std::string_view reason) const {
    throw JobError(fmt::format("cannot decompress '{}': {}", path_, reason));
  }

 private:
  std::string path_;
  FileSource file_;
  std::vector<char> buffer_;
  std::span<char> pending_;
  bool complete_ = false;
};

class GzipSource final : public CompressedSource {
 public:
  explicit GzipSource(const std::string& path) : CompressedSource(path) {
    constexpr int gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) fail("out of memory");
  }
  ~GzipSource() override { inflateEnd(&stream_); }

 private:
  Step decompress(std::span<char> in, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      fail(stream_.msg == nullptr ? "it is damaged" : fmt::format("it is damaged ({})", stream_.msg));
    }
    if (status == Z_STREAM_END) inflateReset(&stream_);  // another member may follow
    return {in.size() - stream_.avail_in, out.size() - stream_.avail_out, status == Z_STREAM_END};
  }

  z_stream stream_{};
};

class ZstdSource final : public CompressedSource {
 public:
  using CompressedSource::CompressedSource;

 private:
  Step decompress(std::span<char> in, std::span<char> out) override {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input);
    if (ZSTD_isError(status) != 0) fail(fmt::format("it is damaged ({})", ZSTD_getErrorName(status)));
    return {input.pos, output.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::size_t Source::fill(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const std::size_t count = read(buffer.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

bool is_compressed(const std::string& path) {
  return to_lower(path).ends_with(".gz") || to_lower(path).ends_with(".zst");
}

std::unique_ptr<Source> open_source(const std::string& path) {
  std::error_code missing;
  const std::filesystem::path real = std::filesystem::canonical(path == standard_input ? "/dev/stdin" : path, missing);
  if (real == "/dev/zero" || real == "/dev/full" || real == "/dev/random" || real == "/dev/urandom")
    throw JobError(fmt::format("'{}' is a device that never ends", path));
  if (!is_compressed(path)) return std::make_unique<FileSource>(path);
  if (ascii_upper(path.back()) == 'Z') return std::make_unique<GzipSource>(path);
  return std::make_unique<ZstdSource>(path);
}

std::string read_whole(const std::string& path, std::size_t limit) {
  FileSource file(path);
  std::string text;
  for (std::size_t filled = 0; filled == text.size();) {
    text.resize(std::min(filled * 4 + 8192, limit + 1));
    filled += file.fill(std::span(text).subspan(filled));
    if (filled > limit) {
      throw JobError(fmt::format("'{}' is larger than the limit of {} MiB", path, limit >> 20), {},
                     return_code::user_error);
    }
    if (filled < text.size()) return text.substr(0, filled);
  }
  return text;
}

std::string fingerprint_of(Source& source) {
  Fingerprint fingerprint;
  std::vector<char> buffer(1 << 20);
  while (const std::size_t count = source.read(buffer)) fingerprint.add({buffer.data(), count});
  return fingerprint.text();
}

}  // namespace mload
