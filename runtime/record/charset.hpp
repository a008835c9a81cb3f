#pragma once

#include <iconv.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/value/arena.hpp"
#include "runtime/value/value.hpp"

namespace mload {

// One direction of iconv. Not for two threads at once.
class Transcoder {
 public:
  Transcoder(const std::string& from, const std::string& to);

  bool is_known() const { return handle_ != nullptr; }
  // Appends the converted text. False if some of it is malformed or has no counterpart.
  bool append(std::string& out, std::string_view text);

 private:
  std::unique_ptr<void, int (*)(iconv_t)> handle_;
};

// The character set of a job's data.
struct Charset {
  enum class Family : std::uint8_t { utf8, single_byte, utf16, multibyte };

  // Takes Teradata's names and iconv's. Throws JobError for an unknown one.
  static Charset named(std::string_view name);

  std::string name = "UTF8";  // as the user gave it
  std::string iconv_name = "UTF-8";
  Family family = Family::utf8;
  bool is_default = true;  // nobody named it, so text that does not fit it is a mistake about the whole file
  bool ebcdic = false;

  // Throws JobError if the set lacks one of the characters.
  std::string encode(std::string_view utf8) const;
  bool extends_ascii() const { return !ebcdic && family != Family::utf16; }
};

// Turns the bytes of fields into UTF-8. Each thread has its own.
class Decoder {
 public:
  explicit Decoder(const Charset& charset);

  // Fault::malformed_text if the bytes are not text in the set.
  Value decode(std::string_view bytes, Arena& arena);
  // The bytes that decoded to `text`.
  std::string_view encode(std::string_view text, Arena& arena);

 private:
  struct Character {
    std::array<char, 3> bytes;
    std::uint8_t size;  // 0 for a byte that the set does not use
  };

  Value decode_single_bytes(std::string_view bytes, Arena& arena) const;
  Value decode_utf16(std::string_view bytes, Arena& arena);
  Value transcode(std::string_view bytes, Arena& arena);

  const Charset& charset_;
  std::optional<Transcoder> to_utf8_;
  std::optional<Transcoder> from_utf8_;
  std::array<Character, 256> characters_{};
  std::string scratch_;
};

}  // namespace mload
