find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp grammar/*.cpp runtime/*.cpp interp/*.cpp)
add_executable(mload_tests ${sources})
target_include_directories(mload_tests PRIVATE .)
target_link_libraries(mload_tests PRIVATE interp GTest::gmock GTest::gtest)
target_compile_definitions(mload_tests PRIVATE MLOAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}" MLOAD_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(mload_tests PRIVATE -O1)
target_precompile_headers(mload_tests PRIVATE <filesystem> <fmt/format.h> <fmt/ranges.h> <gmock/gmock.h> <random>)
add_dependencies(mload_tests mload injector)

add_library(injector SHARED faults/injector.cpp)
target_include_directories(injector PRIVATE ${PostgreSQL_INCLUDE_DIRS})

add_executable(generate bench/generate.cpp)
target_link_libraries(generate PRIVATE fmt::fmt)
add_executable(odbc_arrays bench/odbc_arrays.cpp)
target_link_libraries(odbc_arrays PRIVATE runtime ODBC::ODBC)

# The fuzzers are built by scripts/sanitize, and known to clang-tidy in any build.
foreach(name script records pictures)
  add_library(fuzz_${name}_code OBJECT EXCLUDE_FROM_ALL fuzz/${name}.cpp)
  target_link_libraries(fuzz_${name}_code PUBLIC grammar runtime)
  if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_code -fsanitize=fuzzer)
  endif()
endforeach()
