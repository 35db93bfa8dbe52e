#include "typevalues/written_file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace robust {

std::string read_written_file(const std::filesystem::path& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  std::string text;
  std::array<char, 1 << 16> block;
  // A pipe or a device has no size to ask for.
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0 &&
         text.size() <= max_written_size)
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    const int error = errno;
    throw std::system_error(error, std::generic_category(), "cannot read " + path.string());
  }
  if (text.size() > max_written_size)
    throw std::runtime_error(
        fmt::format("{}: larger than the limit of {} MiB", path.string(), max_written_size >> 20));
  if (text.find('\0') != std::string::npos)
    throw std::runtime_error(path.string() + " holds NUL bytes: if it is text, save it as UTF-8");
  if (const std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark)) text.erase(0, mark.size());
  return text;
}

}  // namespace robust
