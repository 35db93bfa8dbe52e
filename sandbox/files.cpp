#include "sandbox/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>

#include "sandbox/descriptor.h"

namespace robust {

std::string read_file(const std::filesystem::path& path) {
  const std::string failure = "cannot read " + path.string();
  const Descriptor file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), failure));
  std::string content;
  std::array<char, 1 << 16> block;
  while (true) {
    const ssize_t size = read(file.get(), block.data(), block.size());
    if (size < 0 && errno == EINTR) continue;
    if (checked(size, failure) == 0) return content;
    content.append(block.data(), static_cast<size_t>(size));
  }
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  const std::string failure = "cannot write " + path.string();
  Descriptor file(checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), failure));
  if (!write_all(file.get(), std::as_bytes(std::span(content)))) throw_errno(failure);
  checked(close(file.release()), failure);
}

std::filesystem::path cache_folder() {
  std::filesystem::path base;
  if (const char* named = std::getenv("XDG_CACHE_HOME"); named != nullptr && named[0] == '/') {
    base = named;
  } else if (const char* home = std::getenv("HOME"); home != nullptr && home[0] == '/') {
    base = std::filesystem::path(home) / ".cache";
  } else {
    throw std::runtime_error("no folder for the cache: set HOME or XDG_CACHE_HOME");
  }
  std::error_code error;
  std::filesystem::create_directories(base / "robust", error);
  if (error) {
    throw std::runtime_error("cannot create the cache " + (base / "robust").string() + ": " +
                             error.message() + " (set XDG_CACHE_HOME to a writable folder)");
  }
  return base / "robust";
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string name = parent / "robust-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw_errno("cannot create a folder in " + parent.string());
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace robust
