#include "sandbox/confine/memory_use.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/sock_diag.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "sandbox/confine/notice.h"
#include "sandbox/descriptor.h"

namespace robust::confine {
namespace {

template <typename Number>
Number leading_number(std::string_view text) {
  Number number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// A file of /proc with lines like "RssAnon:   12 kB". It reads as empty if its process has gone.
class Fields {
 public:
  Fields(int folder, const char* name) {
    const Descriptor file(openat(folder, name, O_RDONLY | O_CLOEXEC));
    size_ =
        static_cast<size_t>(file ? std::max<ssize_t>(read(file.get(), text_.data(), text_.size()), 0) : 0);
  }

  bool has(std::string_view name) const { return text().find(name) != std::string_view::npos; }

  std::uint64_t number(std::string_view name) const {
    const size_t digits = text().find_first_of("0123456789", text().find(name));
    return digits == std::string_view::npos ? 0 : leading_number<std::uint64_t>(text().substr(digits));
  }

  std::uint64_t bytes(std::string_view name) const { return number(name) * 1024; }

 private:
  std::string_view text() const { return {text_.data(), size_}; }

  std::array<char, 8192> text_;
  size_t size_;
};

// Calls `visit` with the number and an open descriptor of each process or thread in a folder of /proc.
template <typename Visit>
void for_each_task(int folder, Visit visit) {
  alignas(dirent64) std::array<char, 4096> block;
  lseek(folder, 0, SEEK_SET);
  for (ssize_t size = 0; (size = getdents64(folder, block.data(), block.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(block.data() + at);
      at += entry->d_reclen;
      const auto id = leading_number<pid_t>(entry->d_name);
      if (id <= 1) continue;
      const Descriptor task(openat(folder, entry->d_name, O_PATH | O_CLOEXEC));
      if (!task && errno == EMFILE) fail("watch the sandbox's memory");
      if (task) visit(id, task.get());
    }
  }
}

// A process whose main thread has ended shows its memory only under its other threads.
template <typename Measure>
std::uint64_t measure_process(int process, Measure measure) {
  const Fields status(process, "status");
  if (status.has("\nRssAnon:")) return measure(process, status);
  std::uint64_t bytes = 0;
  const Descriptor threads(openat(process, "task", O_RDONLY | O_CLOEXEC));
  for_each_task(threads.get(), [&](pid_t, int thread) {
    if (bytes == 0) bytes = measure(thread, Fields(thread, "status"));
  });
  return bytes;
}

// Counts a page once for each process that shares it.
std::uint64_t resident(int, const Fields& status) {
  return status.bytes("\nRssAnon:") + status.bytes("\nRssShmem:") + status.bytes("\nVmSwap:") +
         status.bytes("\nVmPTE:");
}

// Counts each page once, at the cost of a walk through the page tables.
std::uint64_t proportional(int task, const Fields& status) {
  const Fields shares(task, "smaps_rollup");
  if (!shares.has("\nPss_Anon:")) return 0;
  return shares.bytes("\nPss_Anon:") + shares.bytes("\nPss_Shmem:") + shares.bytes("\nSwapPss:") +
         status.bytes("\nVmPTE:");
}

std::uint64_t system_v_segments() {
  shm_info segments{};
  if (shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&segments)) < 0) return 0;
  return (segments.shm_rss + segments.shm_swp) * static_cast<std::uint64_t>(getpagesize());
}

}  // namespace

std::uint64_t memory_in_use(int proc, std::uint64_t limit) {
  const auto total = [&](auto measure) {
    std::uint64_t bytes = system_v_segments();
    for_each_task(proc, [&](pid_t, int process) { bytes += measure_process(process, measure); });
    return bytes;
  };
  const std::uint64_t estimate = total(resident);
  return estimate <= limit ? estimate : total(proportional);
}

}  // namespace robust::confine
