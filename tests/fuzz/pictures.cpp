// Any FORMAT is either refused or able to read any text and write any value. The input is the FORMAT, a bar, the text.

#include "runtime/value/number_picture.hpp"
#include "runtime/value/number_reader.hpp"
#include "runtime/value/time_picture.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using namespace mload;
  const std::string_view input(data, size);
  const std::string_view picture = input.substr(0, input.find('|'));
  const std::string_view text = input.substr(std::min(picture.size() + 1, size));
  std::string out;
  if (size % 3 == 0) {
    const NumberPicture format(picture, Type::decimal(18, 4));
    const Value number = read_exact(text, format.spelling(), 4, Rounding::half_even);
    if (number.is_present()) format.append(out, number, Rounding::half_even);
  } else {
    const auto parse = size % 3 == 1 ? TimePicture::teradata : TimePicture::oracle;
    const TimePicture format = parse(picture, Type::of(size % 2 == 0 ? Kind::date : Kind::timestamp), {});
    if (const Value moment = format.read(text); moment.is_present()) format.append(out, moment);
  }
  return 0;
} catch (const mload::TypeError&) {
  return 0;
}
