cmake_minimum_required(VERSION 3.22)
project(robust VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Robustness and fault-injection harness for system APIs")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_C_FLAGS_RELEASE "-O2")

option(ROBUST_WERROR "Treat compiler warnings as errors" $ENV{ROBUST_WERROR})
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 warns falsely inside std::string's operator+.
endif()
if(ROBUST_WERROR)
  add_compile_options(-Werror)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Makes the current folder's C++ files a library of that name, and installs its data: everything that
# `robust` reads or compiles at run time. C headers count as data when they lie in a folder named `c`.
function(robust_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt PkgConfig::xxhash Threads::Threads ${ARGN})
  install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DATADIR}/robust/${name} FILES_MATCHING
    REGEX "\\.(toml|c|in|sh)$" REGEX "/c/[^/]*\\.h$")
endfunction()

add_subdirectory(typevalues)
add_subdirectory(targets)
add_subdirectory(sandbox)
add_subdirectory(classifiers)
add_subdirectory(injectors)
add_subdirectory(reports)
add_subdirectory(harness)

install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
include(scripts/packages/cpack.cmake)

option(ROBUST_TESTS "Build the tests" OFF)
if(ROBUST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
