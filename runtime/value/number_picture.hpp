#pragma once

#include <string>
#include <string_view>

#include "runtime/value/number_reader.hpp"
#include "runtime/value/type.hpp"
#include "runtime/value/value.hpp"

namespace mload {

// A numeric FORMAT such as '$$$,$$9.99' or '9(5)V99S'.
class NumberPicture {
 public:
  // An empty picture is the type's default. Throws TypeError for one that is not numeric.
  NumberPicture(std::string_view picture, const Type& type);

  const NumberSpelling& spelling() const { return spelling_; }
  int width() const;

  // Appends the number, right-justified. False if it has too many digits.
  bool append(std::string& out, const Value& number, Rounding rounding) const;

 private:
  void split(std::string picture);
  void group_by_threes();
  bool append_whole(std::string& out, std::string_view digits, bool negative) const;

  bool shortest_ = false;  // NUMBER's default
  std::string whole_;      // the picture before the point,
  std::string fraction_;   // from the point on,
  std::string exponent_;   // and after E
  std::string floating_;   // the leading signs and currency symbols that move up to the first digit
  int whole_digits_ = 0;
  int fraction_digits_ = 0;
  NumberSpelling spelling_;
};

}  // namespace mload
