#include "injectors/inject/load.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdint>
#include <set>
#include <stdexcept>

#include "sandbox/descriptor.h"
#include "sandbox/files.h"
#include "typevalues/random.h"

namespace robust::inject {
namespace {

void compute(const std::stop_token& stop) {
  Random random(1);
  [[maybe_unused]] volatile std::uint64_t sink = 0;
  while (!stop.stop_requested()) sink = random.next();
}

// Scattered writes to more memory than a cache holds.
void churn_memory(const std::stop_token& stop) {
  std::vector<std::uint64_t> words((128 << 20) / sizeof(std::uint64_t));
  for (Random random(1); !stop.stop_requested();) {
    *static_cast<volatile std::uint64_t*>(&words[random.below(words.size())]) = random.next();
  }
}

void churn_disk(const std::stop_token& stop, const Descriptor& file) {
  constexpr size_t block_size = 1 << 20;
  constexpr std::uint64_t blocks = 16;
  std::string block(block_size, 'x');
  for (Random random(1); !stop.stop_requested();) {
    const auto offset = static_cast<off_t>(random.below(blocks) * block_size);
    std::ignore = pwrite(file.get(), block.data(), block.size(), offset);
    fdatasync(file.get());
    posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
    std::ignore = pread(file.get(), block.data(), block.size(), offset);
  }
}

// It has no name by the time that it is used, so nothing is left behind however `robust` ends.
Descriptor scratch_file() {
  const TemporaryFolder folder;
  return Descriptor(checked(open((folder / "load").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600),
                            "cannot make a file for --load io"));
}

}  // namespace

Load::Load(const std::vector<std::string>& kinds) {
  for (const std::string& kind : std::set(kinds.begin(), kinds.end())) {
    if (kind == "cpu") {
      threads_.emplace_back(compute);
    } else if (kind == "memory") {
      threads_.emplace_back(churn_memory);
    } else if (kind == "io") {
      threads_.emplace_back(churn_disk, scratch_file());
    } else {
      throw std::runtime_error(fmt::format("--load: \"{}\" is not cpu, memory or io", kind));
    }
  }
}

}  // namespace robust::inject
