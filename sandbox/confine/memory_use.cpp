#include "sandbox/confine/memory_use.h"

#include <fcntl.h>
#include <linux/kcmp.h>
#include <linux/sock_diag.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "sandbox/confine/folder_walk.h"
#include "sandbox/descriptor.h"

namespace robust::confine {
namespace {

struct Use {
  std::uint64_t own = 0;     // Private pages, page tables and sockets' buffers.
  std::uint64_t mapped = 0;  // Shared pages, as processes map them.
  std::uint64_t held = 0;    // Shared pages, as memory files and System V segments hold them.

  // The last two may well be the same pages.
  std::uint64_t total() const { return own + std::max(mapped, held); }
};

// Remembers which files have been counted in one pass. A collision only counts a file again.
class Counted {
 public:
  bool is_new(const struct stat& file) {
    return std::exchange(inodes_[file.st_ino % inodes_.size()], file.st_ino) != file.st_ino;
  }

 private:
  std::array<ino_t, 4096> inodes_{};
};

bool is_memory_file(const struct stat& file) {
  static struct stat sample{};  // They all lie in one hidden file system.
  if (sample.st_ino == 0) fstat(Descriptor(memfd_create("sample", 0)).get(), &sample);
  return file.st_dev == sample.st_dev;
}

std::uint64_t size_in_memory(const struct stat& file) {
  return static_cast<std::uint64_t>(file.st_blocks) * 512;
}

// Cheap, and disturbs nothing. It counts a page once for each process that shares it.
void estimate(pid_t, int task, const Fields& status, Use& use, Counted& counted) {
  constexpr std::uint64_t full_socket = 1 << 20;
  use.own += status.bytes("\nRssAnon:") + status.bytes("\nVmSwap:") + status.bytes("\nVmPTE:");
  use.mapped += status.bytes("\nRssShmem:");
  const Descriptor files(openat(task, "fd", O_RDONLY | O_CLOEXEC));
  if (!files && errno == EACCES) {  // It has made itself undumpable, so assume the worst.
    struct sysinfo host{};
    sysinfo(&host);
    use.held = std::max<std::uint64_t>(use.held, host.sharedram * host.mem_unit);
    use.own += status.number("\nFDSize:") * full_socket;
  }
  for_each_name(files.get(), [&](const char* name, unsigned) {
    struct stat file{};
    if (fstatat(files.get(), name, &file, 0) != 0) return;
    if (S_ISSOCK(file.st_mode) && counted.is_new(file)) use.own += full_socket;
    if (is_memory_file(file) && counted.is_new(file)) use.held += size_in_memory(file);
  });
}

std::uint64_t queued_in(int socket) {
  std::array<std::uint32_t, SK_MEMINFO_VARS> sizes{};
  socklen_t length = sizeof sizes;
  constexpr std::uint64_t usual_buffer = 208 << 10;
  if (getsockopt(socket, SOL_SOCKET, SO_MEMINFO, sizes.data(), &length) != 0) return usual_buffer;
  return std::uint64_t{sizes[SK_MEMINFO_RMEM_ALLOC]} +
         std::max(sizes[SK_MEMINFO_WMEM_ALLOC], sizes[SK_MEMINFO_WMEM_QUEUED]);
}

// Counts each page once, at the cost of walking the page tables and borrowing every descriptor.
void measure(pid_t process, int task, const Fields& status, Use& use, Counted& counted) {
  // Between vfork and exec, a child's memory is its parent's.
  if (syscall(SYS_kcmp, process, status.number("\nPPid:"), KCMP_VM, 0, 0) == 0) return;
  const Fields shares(task, "smaps_rollup");
  use.own += shares.bytes("\nPss_Anon:") + shares.bytes("\nSwapPss:") + status.bytes("\nVmPTE:");
  use.mapped += shares.bytes("\nPss_Shmem:");
  // Without namespaces, an undumpable process is closed to us.
  if (shares.text().empty() && errno == EACCES)
    use.own += status.bytes("\nRssAnon:") + status.bytes("\nRssShmem:");
  const Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, process, 0)));
  for (std::uint64_t number = status.number("\nFDSize:"); number-- > 0;) {
    const Descriptor copy(static_cast<int>(syscall(SYS_pidfd_getfd, handle.get(), number, 0)));
    std::array<char, 24> name{"fd/"};  // Containers refuse to lend descriptors, but let us look.
    std::to_chars(name.begin() + 3, name.end(), number);
    struct stat file{};
    if ((copy ? fstat(copy.get(), &file) : fstatat(task, name.data(), &file, 0)) != 0) continue;
    if (S_ISSOCK(file.st_mode) && counted.is_new(file)) use.own += queued_in(copy.get());
    if (is_memory_file(file) && counted.is_new(file)) use.held += size_in_memory(file);
  }
}

std::uint64_t system_v_segments() {
  shm_info segments{};
  if (shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&segments)) < 0) return 0;
  return (segments.shm_rss + segments.shm_swp) * static_cast<std::uint64_t>(getpagesize());
}

Use add_up(const ProcessTree& tree, decltype(estimate) count) {
  Use use{.held = getpid() == 1 ? system_v_segments() : 0};  // Without namespaces, they are the host's.
  Counted counted;
  for (const pid_t process : tree.list()) {
    const auto try_task = [&](const Descriptor& task) {
      const Fields status(task.get(), "status");
      if (!status.has("\nRssAnon:")) return false;
      count(process, task.get(), status, use, counted);
      return true;
    };
    const Descriptor folder = tree.folder_of(process);
    if (try_task(folder)) continue;
    // A process whose main thread has ended shows its memory only under its other threads.
    bool is_done = false;
    const Descriptor threads(openat(folder.get(), "task", O_RDONLY | O_CLOEXEC));
    for_each_name(threads.get(), [&](const char* name, unsigned) {
      is_done = is_done || try_task(Descriptor(openat(threads.get(), name, O_PATH | O_CLOEXEC)));
    });
  }
  return use;
}

}  // namespace

std::uint64_t memory_in_use(const ProcessTree& tree, std::uint64_t limit) {
  const std::uint64_t at_most = add_up(tree, estimate).total();
  return at_most <= limit ? at_most : add_up(tree, measure).total();
}

}  // namespace robust::confine
