#include "sandbox/process_view.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <sstream>

#include "sandbox/descriptor.h"

namespace robust {

size_t read_memory(pid_t process, std::uint64_t address, std::span<std::byte> into) {
  const iovec here{into.data(), into.size()};
  const iovec there{reinterpret_cast<void*>(address), into.size()};
  return static_cast<size_t>(std::max<ssize_t>(process_vm_readv(process, &here, 1, &there, 1, 0), 0));
}

size_t write_memory(pid_t process, std::uint64_t address, std::span<const std::byte> bytes) {
  const iovec here{const_cast<std::byte*>(bytes.data()), bytes.size()};
  const iovec there{reinterpret_cast<void*>(address), bytes.size()};
  return static_cast<size_t>(std::max<ssize_t>(process_vm_writev(process, &here, 1, &there, 1, 0), 0));
}

std::string read_string(pid_t process, std::uint64_t address) {
  std::string text;
  std::array<char, 256> piece{};
  while (text.size() < PATH_MAX) {
    const size_t got = read_memory(process, address + text.size(), std::as_writable_bytes(std::span(piece)));
    const std::string_view seen(piece.data(), got);
    const size_t end = seen.find('\0');
    text += seen.substr(0, end);
    if (end != std::string_view::npos || got < piece.size()) break;
  }
  return text;
}

std::string proc_file(pid_t process, std::string_view name) {
  const Descriptor file(open(fmt::format("/proc/{}/{}", process, name).c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  std::array<char, 4096> piece{};
  for (ssize_t got = 0; file && (got = read(file.get(), piece.data(), piece.size())) > 0;) {
    content.append(piece.data(), static_cast<size_t>(got));
  }
  return content;
}

std::string proc_link(pid_t process, std::string_view name) {
  std::array<char, PATH_MAX> target;
  const ssize_t size =
      readlink(fmt::format("/proc/{}/{}", process, name).c_str(), target.data(), target.size());
  return {target.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

std::vector<MappedRange> mapped_ranges(pid_t process) {
  std::vector<MappedRange> ranges;
  std::istringstream lines(proc_file(process, "maps"));
  for (std::string line; std::getline(lines, line);) {
    MappedRange range;
    std::array<char, 5> access{};
    int name_at = 0;
    if (std::sscanf(line.c_str(), "%lx-%lx %4s %*s %*s %*s %n", &range.start, &range.end, access.data(),
                    &name_at) != 3)
      continue;
    range.writable = access[1] == 'w';
    range.executable = access[2] == 'x';
    range.shared = access[3] == 's';
    if (name_at > 0) range.name = line.substr(static_cast<size_t>(name_at));
    ranges.push_back(std::move(range));
  }
  return ranges;
}

ThreadActivity activity_of(pid_t thread) {
  const std::string stat = proc_file(thread, fmt::format("task/{}/stat", thread));
  const size_t name_end = stat.rfind(')');  // The name before it may hold anything.
  char state = 0;
  long user = 0;
  long system = 0;
  if (name_end == std::string::npos ||
      std::sscanf(&stat[name_end], ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %ld %ld", &state, &user,
                  &system) != 3) {
    return {};
  }
  return {state == 'R' || state == 'D',
          std::chrono::milliseconds((user + system) * 1000 / sysconf(_SC_CLK_TCK))};
}

std::vector<pid_t> threads_of(pid_t process) {
  std::vector<pid_t> threads;
  std::error_code gone;
  std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone);
  for (; !gone && thread != end(thread); thread.increment(gone))
    threads.push_back(std::stoi(thread->path().filename()));
  return threads;
}

ThreadTurns turns_of(pid_t thread) {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  ThreadTurns turns;
  std::istringstream(proc_file(thread, "schedstat")) >> running >> waiting >> turns.turns;
  turns.cpu = std::chrono::nanoseconds(running);
  turns.starved = std::chrono::nanoseconds(waiting);
  turns.sleeps = status_field(proc_file(thread, "status"), "\nvoluntary_ctxt_switches:");
  return turns;
}

std::uint64_t status_field(const std::string& status, std::string_view name, int base) {
  const size_t at = status.find(name);
  return at == std::string::npos ? 0 : std::strtoull(&status[at + name.size()], nullptr, base);
}

}  // namespace robust
