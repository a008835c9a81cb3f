#pragma once

#include <array>
#include <string_view>

namespace mload {

inline constexpr std::array<std::string_view, 12> month_names{"January",   "February", "March",    "April",
                                                              "May",       "June",     "July",     "August",
                                                              "September", "October",  "November", "December"};

// From the weekday of 1970-01-01.
inline constexpr std::array<std::string_view, 7> weekday_names{"Thursday", "Friday",  "Saturday", "Sunday",
                                                               "Monday",   "Tuesday", "Wednesday"};

inline constexpr std::size_t short_name_length = 3;
inline constexpr std::size_t longest_name_length = 9;

}  // namespace mload
