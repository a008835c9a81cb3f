#pragma once

#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace mload {

// A digest of some bytes, such as tells whether an input has changed.
class Fingerprint {
 public:
  Fingerprint();
  void add(std::string_view bytes);
  std::string text() const;

  static std::string of(std::string_view bytes);

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace mload
