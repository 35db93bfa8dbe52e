pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw libelf)
robust_library(sandbox PkgConfig::seccomp PkgConfig::dw)
