#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/record/source.hpp"

struct XXH3_state_s;

namespace mload {

// A digest of a stream's bytes, for telling whether an input has changed.
class Fingerprint {
 public:
  Fingerprint();
  void add(std::string_view bytes);
  std::string text() const;

  static std::string of(std::string_view bytes);
  static std::string of(Source& source);

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace mload
