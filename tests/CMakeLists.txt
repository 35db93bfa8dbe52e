find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(nlohmann_json REQUIRED)

# Tests spend their time in other processes, so they are built for a short compile.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")

add_library(testing STATIC testing.cpp)
target_link_libraries(testing PUBLIC sandbox rapidcheck nlohmann_json::nlohmann_json Catch2::Catch2WithMain)
target_compile_definitions(testing PUBLIC CATCH_CONFIG_FAST_COMPILE)

# One program for each folder of tests. It links the library of the same name, if there is one.
foreach(folder typevalues targets sandbox classifiers injectors reports harness release)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_link_libraries(${folder}_test PRIVATE testing $<TARGET_NAME_IF_EXISTS:${folder}>)
    foreach(source ${sources})
      cmake_path(GET source STEM name)
      add_test(NAME ${folder}/${name} COMMAND ${folder}_test --filenames-as-tags --warn NoAssertions "[#${name}]")
      set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 900)
    endforeach()
  endif()
endforeach()

# A program looks for the supervisor beside itself.
file(CREATE_LINK ../robust-fuzz-supervisor ${CMAKE_CURRENT_BINARY_DIR}/robust-fuzz-supervisor SYMBOLIC)

# For the benchmarks that need more than the command line, which build them.
add_executable(bench_tenfold EXCLUDE_FROM_ALL bench/tenfold.cpp)
target_link_libraries(bench_tenfold PRIVATE reports)
add_executable(bench_goals EXCLUDE_FROM_ALL bench/goals.cpp)
target_link_libraries(bench_goals PRIVATE injectors)
target_compile_options(bench_goals PRIVATE -O1)
