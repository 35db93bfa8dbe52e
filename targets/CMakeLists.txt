robust_library(targets typevalues)

# Debian and Ubuntu keep each release of LLVM in a folder of its own. CMAKE_PREFIX_PATH chooses another.
file(GLOB llvm_folders /usr/lib/llvm-[12][0-9])
list(REVERSE llvm_folders)
find_path(clang_include clang-c/Index.h PATHS ${llvm_folders} PATH_SUFFIXES include REQUIRED)
find_library(clang_library clang HINTS ${clang_include}/../lib REQUIRED)
file(GLOB importer import/*.cpp)
set_source_files_properties(${importer} PROPERTIES COMPILE_OPTIONS "-isystem${clang_include};-O1")

# Only this program links libclang, which takes longer to load than most subcommands take to run.
add_executable(robust-import import/main.cpp import/strict_allocator.c)
target_link_libraries(robust-import PRIVATE targets ${clang_library})
set_target_properties(robust-import PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS robust-import DESTINATION ${CMAKE_INSTALL_LIBEXECDIR})
