find_package(tomlplusplus REQUIRED)
robust_library(typevalues tomlplusplus::tomlplusplus)
