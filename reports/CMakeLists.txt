find_package(SQLite3 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
robust_library(reports classifiers sandbox SQLite::SQLite3 nlohmann_json::nlohmann_json PkgConfig::zstd)
