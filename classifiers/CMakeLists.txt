pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr)
find_library(MPC_LIBRARY mpc REQUIRED)  # It ships no pkg-config file.

robust_library(classifiers targets ${MPC_LIBRARY} PkgConfig::mpfr)
