// Any bytes, in any format, are either records or a JobError.

#include <fuzzer/FuzzedDataProvider.h>

#include "runtime/job_error.hpp"
#include "runtime/record/cutter.hpp"
#include "runtime/record/record_reader.hpp"

namespace mload {
namespace {

class Bytes : public Source {
 public:
  explicit Bytes(FuzzedDataProvider& data) : data_(data) {}
  std::size_t read(std::span<char> buffer) override { return data_.ConsumeData(buffer.data(), buffer.size()); }

 private:
  FuzzedDataProvider& data_;
};

RecordFormat choose_format(FuzzedDataProvider& data) {
  RecordFormat format{
      .framing = static_cast<Framing>(data.ConsumeIntegralInRange(0, static_cast<int>(Framing::variable))),
      .record_length = 12,
      .charset = Charset::named(data.PickValueInArray({"UTF8", "UTF16", "EBCDIC", "ASCII", "SHIFT_JIS"})),
      .mainframe = data.ConsumeBool(),
      .match_length = data.ConsumeBool()};
  format.delimited = format.framing == Framing::vartext;
  format.delimiting.quoting = data.PickValueInArray({Quoting::no, Quoting::optional, Quoting::yes});
  return format;
}

Layout choose_layout(FuzzedDataProvider& data, bool delimited) {
  const std::array types{
      Type::varchar(9),    Type::text(Kind::character, 4), Type::of(Kind::integer),  Type::of(Kind::date),
      Type::decimal(7, 2), Type::decimal(38, 2),           Type::of(Kind::floating), Type::number()};
  Layout layout{.indicators = !delimited && data.ConsumeBool()};
  for (int count = data.ConsumeIntegralInRange(1, 4); count > 0; --count)
    layout.fields.push_back(
        {.name = "f", .type = delimited ? types.front() : data.PickValueInArray(types), .used = true});
  if (data.ConsumeBool()) layout.continue_if = {0, "+"};
  return layout;
}

}  // namespace
}  // namespace mload

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  using namespace mload;
  FuzzedDataProvider data(bytes, size);
  const RecordFormat format = choose_format(data);
  const Layout layout = choose_layout(data, format.delimited);
  RecordReader reader("input", std::make_unique<Bytes>(data), format, layout, 64, UINT64_MAX);
  Cutter cutter(layout, reader.format());
  Frame frame;
  for (Block block; reader.next(block);) {
    for (const std::string_view record : block.records) {
      if (const Flaw flaw = cutter.cut(record, false, frame); flaw != Flaw::none) cutter.explain(flaw, record);
    }
  }
  return 0;
} catch (const mload::JobError&) {
  return 0;
}
