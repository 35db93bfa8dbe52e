pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw libelf)
robust_library(sandbox PkgConfig::seccomp PkgConfig::dw)

# Boost.Process is a compiled library from Boost 1.86 on, and only headers before.
find_package(Boost 1.86 CONFIG QUIET COMPONENTS process)
if(Boost_FOUND)
  target_link_libraries(sandbox PRIVATE Boost::process)
endif()
