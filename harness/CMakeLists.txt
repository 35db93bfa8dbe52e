find_package(CLI11 REQUIRED)
robust_library(harness injectors reports CLI11::CLI11 spdlog::spdlog)

add_executable(robust main.cpp)
target_link_libraries(robust PRIVATE harness)
target_compile_definitions(robust PRIVATE ROBUST_VERSION="${PROJECT_VERSION}")
set_target_properties(robust PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(robust robust-guest robust-import robust-inject-supervisor)
install(TARGETS robust)

# An uninstalled `robust` reads its data from the checkout, through this link.
file(CREATE_LINK ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/data SYMBOLIC)
file(RELATIVE_PATH installed_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/robust)
set_source_files_properties(data_folder.cpp PROPERTIES COMPILE_DEFINITIONS INSTALLED_DATA="${installed_data}")
set_source_files_properties(import.cpp PROPERTIES
  COMPILE_DEFINITIONS SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")

# The program writes its manual page and its completions from its own command line.
set(usage ${CMAKE_CURRENT_BINARY_DIR}/usage)
file(MAKE_DIRECTORY ${usage})
file(GLOB templates usage/*.in)
set_target_properties(robust PROPERTIES LINK_DEPENDS "${templates}")
add_custom_command(TARGET robust POST_BUILD WORKING_DIRECTORY ${usage}
  COMMAND robust manual > robust.1
  COMMAND robust completion bash > robust
  COMMAND robust completion zsh > _robust)
install(FILES ${usage}/robust.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${usage}/robust DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${usage}/_robust DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
