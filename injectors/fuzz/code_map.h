// What a module's machine code shows without being run: its basic blocks, and what it compares input with.
#pragma once

#include <cstdint>
#include <filesystem>

#include <string>
#include <string_view>
#include <vector>

namespace robust {

// Bytes that the code at a place in the file compares with, or a string that it refers to.
struct Clue {
  std::uint32_t offset = 0;
  std::string bytes;
};

struct CodeMap {
  std::vector<std::uint32_t> blocks;  // Where each starts in the file, ascending.
  std::vector<std::string> tokens;
  std::vector<Clue> clues;  // By offset.
};

// The map is empty if the file is not ELF. With `find_blocks` false, it has only tokens.
CodeMap read_code_map(const std::filesystem::path& module, bool find_blocks);

// Whether the module's file name begins like one of `starts`, as --cover gives them.
bool is_named_by(const std::vector<std::string>& starts, const std::filesystem::path& module);

// One function, or another stretch that holds only instructions.
struct Routine {
  std::uint32_t offset = 0;
  std::string_view code;
};

struct Decoded {
  std::vector<bool> is_instruction;  // By file offset. A breakpoint may go only where this is true.
  std::vector<std::uint32_t> leaders;
  // Both by the instruction's offset. An address is counted as if the text lay at its offset in the file.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> constants;
  std::vector<std::pair<std::uint32_t, std::uint64_t>> addresses;
};

// Each architecture has a file of its own.
void decode_x86_64(const std::vector<Routine>& routines, Decoded& decoded);
void decode_aarch64(const std::vector<Routine>& routines, Decoded& decoded);

}  // namespace robust
