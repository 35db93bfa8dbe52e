// Another process's memory, mappings and activity, as its supervisor may see them. The process can die at
// any moment, so nothing here throws for that: the answer is then short or empty.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace robust {

// Each returns how many bytes were moved, which is fewer where the mapping ends.
size_t read_memory(pid_t process, std::uint64_t address, std::span<std::byte> into);
size_t write_memory(pid_t process, std::uint64_t address, std::span<const std::byte> bytes);
std::string read_string(pid_t process, std::uint64_t address);  // Of at most PATH_MAX bytes.

std::string proc_file(pid_t process, std::string_view name);  // The content of /proc/PID/NAME.
std::string proc_link(pid_t process, std::string_view name);  // Where /proc/PID/NAME points.

struct MappedRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  bool writable = false;
  bool executable = false;
  bool shared = false;
  std::string name;  // A path, "[stack]", "[heap]" or nothing.

  bool holds(std::uint64_t address) const { return address >= start && address < end; }
};
std::vector<MappedRange> mapped_ranges(pid_t process);

struct ThreadActivity {
  bool runnable = false;  // It computes, or waits only for a core or the disk.
  std::chrono::milliseconds cpu{0};
};
ThreadActivity activity_of(pid_t thread);

std::vector<pid_t> threads_of(pid_t process);  // None once it is gone.

// All 0 on a kernel without the scheduler's statistics.
struct ThreadTurns {
  std::chrono::nanoseconds cpu{0};
  std::chrono::nanoseconds starved{0};  // Ready to run, but without a core.
  std::uint64_t turns = 0;              // On a core.
  std::uint64_t sleeps = 0;
};
ThreadTurns turns_of(pid_t thread);

// The number after `name` in the content of a file such as /proc/PID/status, or 0.
std::uint64_t status_field(const std::string& status, std::string_view name, int base = 10);

}  // namespace robust
