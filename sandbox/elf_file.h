// What an executable or a shared library says about itself. Nothing is run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace robust {

struct ElfFile {
  unsigned machine = 0;     // EM_X86_64...
  std::string interpreter;  // Empty if it is static or a plain library.
  std::vector<std::string> needed;
  std::string rpath;  // These two are lists with colons, as in the file.
  std::string runpath;
  std::string build_id;                 // In hexadecimal; empty if it has none.
  std::vector<std::uint64_t> routines;  // Where its functions start, in order. Stripping keeps this table.
  std::string soname;
};

// Nothing if the file cannot be read or is not ELF.
std::optional<ElfFile> read_elf(const std::filesystem::path& path);

// In hexadecimal; empty if there is none.
std::string build_id(const std::filesystem::path& path);

}  // namespace robust
