// What a module's machine code shows without being run: its basic blocks, and what it compares input with.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace robust {

struct CodeMap {
  std::vector<std::uint32_t> blocks;  // Where each starts in the file, ascending.
  std::vector<std::string> tokens;
  std::vector<std::string> constants;  // As bytes in memory, and in decimal.
};

// The map is empty if the file is not ELF. With `find_blocks` false, it has only tokens.
CodeMap read_code_map(const std::filesystem::path& module, bool find_blocks);

// One function, or another stretch that holds only instructions.
struct Routine {
  std::uint32_t offset = 0;
  std::string_view code;
};

struct Decoded {
  std::vector<bool> is_instruction;  // By file offset. A breakpoint may go only where this is true.
  std::vector<std::uint32_t> leaders;
  std::set<std::uint64_t> constants;
};

// Each architecture has a file of its own.
void decode_x86_64(const std::vector<Routine>& routines, Decoded& decoded);
void decode_aarch64(const std::vector<Routine>& routines, Decoded& decoded);

}  // namespace robust
