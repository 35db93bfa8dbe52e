robust_library(injectors classifiers sandbox spdlog::spdlog)
add_subdirectory(fuzz)

add_executable(robust-inject-supervisor inject/supervisor/main.cpp)
target_link_libraries(robust-inject-supervisor PRIVATE injectors)
target_link_options(robust-inject-supervisor PRIVATE LINKER:--as-needed)
set_target_properties(robust-inject-supervisor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS robust-inject-supervisor DESTINATION ${CMAKE_INSTALL_LIBEXECDIR})
