#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/record/charset.hpp"
#include "runtime/value/expression.hpp"

// How an input is divided into records, and its records into fields.
namespace mload {

inline constexpr std::size_t max_record_size = 16 << 20;

struct Field {
  std::string name;  // empty for a nameless filler
  Type type;         // as declared; lengths are bytes
  bool filler = false;
  bool graphic = false;              // double-byte characters
  std::optional<std::size_t> start;  // from 0; without one, the field follows the one before
  ExprPtr concatenation;             // takes no room in the record
  ExprPtr null_if;
  std::string drop_leading;  // the characters that DROP removes
  std::string drop_trailing;
  bool used = false;  // by a condition, a statement or another field

  // The type that expressions see.
  Type value_type() const;
};

struct Layout {
  struct Continuation {
    std::size_t position;  // from 0
    std::string marker;
    bool is_bytes = false;  // otherwise it is text, to be encoded
  };

  std::string name;
  std::vector<Field> fields;
  bool indicators = false;
  std::optional<Continuation> continue_if;
};

enum class Framing : std::uint8_t {
  fastload,
  binary,
  text,
  unformat,
  vartext,
  fixed,     // a mainframe's RECFM=F
  variable,  // RECFM=V: each record has a descriptor word
};

enum class Quoting : std::uint8_t { no, optional, yes };

struct Delimiting {
  std::string delimiter = "|";
  Quoting quoting = Quoting::no;
  bool quoting_stated = false;  // the script says QUOTE NO, so quotes are surely data
  std::string open_quote = "\"";
  std::string close_quote = "\"";
  bool trim_leading = false;
  bool trim_trailing = false;
  std::string pad = " ";
};

enum class Positions : std::uint8_t { unstated, bytes, characters };

// What an input turned out to have besides its records' bytes.
struct Envelope {
  std::string byte_order_mark;
  std::string line_end;  // of its first line
  std::size_t continuation_position = 0;
  std::string last_part_marker;           // any bytes that CONTINUEIF does not take for its marker
  std::uint64_t unterminated_record = 0;  // the input ends inside this line
};

struct RecordFormat {
  Framing framing = Framing::fastload;
  bool delimited = false;         // fields are cut by `delimiting`, not by position
  std::size_t record_length = 0;  // of fixed framing
  Delimiting delimiting;
  Charset charset;
  bool mainframe = false;  // big-endian, packed decimals and hexadecimal floats
  bool ansi_dates = false;
  bool match_length = false;
  Positions positions = Positions::unstated;
  Envelope envelope;

  bool has_lines() const { return framing == Framing::text || framing == Framing::vartext; }
};

// A record as a file of this format would hold it.
std::string framed(std::string record, const RecordFormat& format);

// Bytes that a field takes: `size` of them, or a length prefix of `prefix` bytes and then at most `size`.
struct Extent {
  std::size_t prefix = 0;
  std::size_t size = 0;
};

Extent extent_of(const Field& field, const RecordFormat& format);
std::size_t indicator_size(const Layout& layout);

// Each field's offset after the indicator bytes, as far as no field of varying size makes it depend on the record.
std::vector<std::optional<std::size_t>> fixed_offsets(const Layout& layout, const RecordFormat& format);
// The length of every record, with its indicator bytes, if the layout fixes it.
std::optional<std::size_t> fixed_length(const Layout& layout, const RecordFormat& format);

}  // namespace mload
