#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "interp/listing/output.hpp"
#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

namespace mload {

// Prints rows as they come: as an aligned table, as CSV, or as a JSON array of objects.
class Grid {
 public:
  enum class Format : std::uint8_t { table, csv, json };

  struct Heading {
    std::string name;
    Type type;
  };

  Grid(const Channel& out, Format format, std::vector<Heading> headings);

  void add(std::span<const Value> row);
  void finish();

 private:
  std::string cell(const Value& value, const Type& type) const;
  void lay_out_table();
  void add_table_line(const std::vector<std::string>& cells);

  const Channel& out_;
  Format format_;
  std::vector<Heading> headings_;
  std::vector<std::vector<std::string>> held_;  // a table's first rows decide its widths
  std::vector<std::size_t> widths_;
  std::string pending_;
  std::uint64_t rows_ = 0;
};

}  // namespace mload
