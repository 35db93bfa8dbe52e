robust_library(injectors classifiers sandbox spdlog::spdlog)
add_subdirectory(fuzz)
