pkg_check_modules(capstone REQUIRED IMPORTED_TARGET capstone)
target_link_libraries(injectors PUBLIC PkgConfig::capstone)

# Static, because it runs inside sandboxes that hold another release's libraries.
file(GLOB sources CONFIGURE_DEPENDS c/*.c)
list(FILTER sources EXCLUDE REGEX "/replay\\.c$")
add_executable(robust-fuzz-supervisor ${sources})
target_compile_definitions(robust-fuzz-supervisor PRIVATE _GNU_SOURCE)
target_compile_options(robust-fuzz-supervisor PRIVATE -fno-sanitize=all)
target_link_options(robust-fuzz-supervisor PRIVATE -static -fno-sanitize=all)
set_target_properties(robust-fuzz-supervisor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS robust-fuzz-supervisor DESTINATION ${CMAKE_INSTALL_LIBEXECDIR})
add_dependencies(injectors robust-fuzz-supervisor)

set_property(SOURCE supervisor.cpp TARGET_DIRECTORY injectors
  PROPERTY COMPILE_DEFINITIONS SUPERVISOR_NAME="robust-fuzz-supervisor")
