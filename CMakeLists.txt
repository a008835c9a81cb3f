cmake_minimum_required(VERSION 3.25)
project(mload VERSION 0.5.0 LANGUAGES CXX DESCRIPTION "Runs MultiLoad scripts on SQLite, PostgreSQL and ODBC")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(MLOAD_WERROR "Treat warnings as errors" OFF)
option(BUILD_TESTING "Build the tests and the benchmark's tools" OFF)

# Designated initialisers leave members to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${MLOAD_WERROR}>:-Werror>)

find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ODBC REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libpcre2-8 libxxhash libzstd zlib)

# With CMAKE_UNITY_BUILD, which the linter and the sanitizers use to save time, each folder is compiled as one file. The
# grammar and the tables of functions are not, as their files use the same short names.
function(group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  list(FILTER ARGN EXCLUDE REGEX "/grammar/[^/]*$|/value/[a-z]*_functions\\.cpp$")
  foreach(source ${ARGN})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    cmake_path(GET path PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# A library of every source in a folder. Its include path holds that folder alone, through a link, so a layer can
# include only the layers that it is linked to.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  group_by_folder(${name} ${sources})
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${root}/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${root})
  target_link_libraries(${name} PUBLIC fmt::fmt Boost::headers)
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <functional> <map> <memory> <optional> <string>
                            <vector> <fmt/format.h> <fmt/ranges.h> ${ARGN})
endfunction()

add_layer(runtime)
target_link_libraries(runtime PRIVATE SQLite::SQLite3 ODBC::ODBC PkgConfig::codecs Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(runtime SYSTEM PRIVATE ${PostgreSQL_INCLUDE_DIRS})
target_compile_options(runtime PRIVATE -ftree-vectorize)

add_layer(grammar <variant> <boost/spirit/home/x3/core.hpp> <boost/spirit/home/x3/nonterminal/rule.hpp>
          <boost/spirit/home/x3/operator.hpp>)
# A grammar reads as one: >> binds tighter than |.
target_compile_options(grammar PRIVATE -Wno-parentheses)

add_layer(interp <variant> <set>)
target_link_libraries(interp PUBLIC grammar runtime spdlog::spdlog nlohmann_json::nlohmann_json)
target_compile_definitions(interp PRIVATE MLOAD_VERSION="${PROJECT_VERSION}")

add_executable(mload interp/cli/main.cpp)
target_link_libraries(mload PRIVATE interp CLI11::CLI11)

include(scripts/package/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
