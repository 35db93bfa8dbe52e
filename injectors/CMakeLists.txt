robust_library(injectors classifiers sandbox spdlog::spdlog)
