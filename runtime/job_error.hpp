#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace mload {

// MultiLoad's return codes. From `user_error` up, they end the job at once.
namespace return_code {
inline constexpr int warning = 4;
inline constexpr int user_error = 8;
inline constexpr int fatal = 12;
inline constexpr int no_destination = 16;
}  // namespace return_code

// Ends the job. A bad row is never one of these: it is a Fault, carried as a value.
class JobError : public std::runtime_error {
 public:
  explicit JobError(const std::string& message, std::string help = {}, int code = return_code::fatal)
      : std::runtime_error(message), help_(std::move(help)), code_(code) {}

  const std::string& help() const { return help_; }
  int code() const { return code_; }

 private:
  std::string help_;
  int code_;
};

}  // namespace mload
