// Reads a text file that a person wrote.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace robust {

inline constexpr std::uintmax_t max_written_size = 16 << 20;

// Without a byte-order mark. Throws if it cannot be read, is larger than the limit, or is not UTF-8 text.
std::string read_written_file(const std::filesystem::path& path);

}  // namespace robust
