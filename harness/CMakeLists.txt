find_package(CLI11 REQUIRED)
robust_library(harness injectors reports CLI11::CLI11 spdlog::spdlog)

add_executable(robust main.cpp)
target_link_libraries(robust PRIVATE harness)
target_compile_definitions(robust PRIVATE ROBUST_VERSION="${PROJECT_VERSION}")
set_target_properties(robust PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(robust robust-guest robust-inject-supervisor)
install(TARGETS robust)

# An uninstalled `robust` reads its data from the checkout, through this link.
file(CREATE_LINK ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/data SYMBOLIC)
file(RELATIVE_PATH installed_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/robust)
set_source_files_properties(data_folder.cpp PROPERTIES COMPILE_DEFINITIONS INSTALLED_DATA="${installed_data}")
