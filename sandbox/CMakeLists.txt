pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw libelf)
robust_library(sandbox PkgConfig::seccomp PkgConfig::dw)

# Boost.Process is a compiled library from Boost 1.86 on, and only headers before.
find_package(Boost 1.86 CONFIG QUIET COMPONENTS process)
if(Boost_FOUND)
  target_link_libraries(sandbox PRIVATE Boost::process)
endif()

add_executable(robust-guest guest/main.cpp)
target_link_libraries(robust-guest PRIVATE sandbox)
set_target_properties(robust-guest PROPERTIES
  OUTPUT_NAME robust-guest-${CMAKE_SYSTEM_PROCESSOR} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS robust-guest DESTINATION ${CMAKE_INSTALL_LIBEXECDIR})

file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR})
set_source_files_properties(tool.cpp PROPERTIES COMPILE_DEFINITIONS INSTALLED_PROGRAMS="${installed}")
