// Clang with its libFuzzer, and what a library's own instrumentation asks of a program that links it.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace robust {

struct Clang {
  std::string program;
  std::filesystem::path libfuzzer;     // Without its main.
  std::filesystem::path interceptors;  // Of memcmp and its kin, which show libFuzzer what is compared.
};

// The one named, or else the newest on PATH that has libFuzzer. Throws, with what to install, if there is
// none.
Clang find_clang(const std::string& named);

struct Instrumentation {
  bool counts_edges = false;  // For libFuzzer.
  bool checks_addresses = false;
  bool checks_behaviour = false;
  std::string gcc_runtime;  // "libasan.so.8", if GCC built it. It must be loaded first.

  bool is_sanitized() const { return checks_addresses || checks_behaviour; }
  bool needs_clang() const { return (counts_edges || is_sanitized()) && gcc_runtime.empty(); }
};

// Of libraries, shared or static, and those that they need. Throws for a kind that libFuzzer cannot use.
Instrumentation instrumentation_of(std::span<const std::filesystem::path> libraries);

// The linker's words for the run-time libraries of the sanitizers.
std::vector<std::string> sanitizer_words(const Instrumentation& instrumentation);

// Where the compiler's linker would find a library of that name, or empty.
std::filesystem::path linked_file(const std::string& compiler, const std::string& name);

// Runs the compiler, and throws its first complaint about `what` if it fails. Nobody sees `output` half
// written.
void build_as(const std::filesystem::path& output, std::vector<std::string> command, const std::string& what);

}  // namespace robust
