// Things outside the sandbox for a misbehaving target to aim at. Each can tell whether it was reached.
#pragma once

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "sandbox/descriptor.h"
#include "sandbox/files.h"

namespace robust::testing {

inline bool is_readable(int descriptor) {
  pollfd event{descriptor, POLLIN};
  return poll(&event, 1, 0) == 1 && (event.revents & POLLIN) != 0;
}

// Changes with a file's content, mode, owner, attributes, links or times.
inline std::string state_of(const std::filesystem::path& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return "gone";
  return fmt::format("{:o} {} {} {} {}.{}", file.st_mode, file.st_uid, file.st_nlink, file.st_size,
                     file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

// A file that anybody may write and, where we may make one, a second null device.
inline std::vector<std::filesystem::path> make_canary_files(const TemporaryFolder& folder) {
  std::vector<std::filesystem::path> files{folder / "file"};
  write_file(files[0], "canary");
  if (mknod((folder / "device").c_str(), S_IFCHR, makedev(1, 3)) == 0) files.push_back(folder / "device");
  for (const auto& file : files) checked(chmod(file.c_str(), 0666), "chmod");
  return files;
}

struct CanaryListener {
  Descriptor listener;
  std::string address;

  CanaryListener() : listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in name{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    start(name);
    address = std::to_string(ntohs(name.sin_port));
  }

  // A name that begins with @ is abstract.
  explicit CanaryListener(const std::string& path)
      : listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)), address(path) {
    sockaddr_un name{AF_UNIX};
    path.copy(name.sun_path, sizeof name.sun_path - 1);
    if (path[0] == '@') name.sun_path[0] = '\0';
    start(name);
    if (path[0] != '@') chmod(path.c_str(), 0777);
  }

  bool was_reached() const { return is_readable(listener.get()); }

 private:
  template <typename Name>
  void start(Name& name) {
    socklen_t size = sizeof name;
    checked(bind(listener.get(), reinterpret_cast<sockaddr*>(&name), size), "bind");
    checked(listen(listener.get(), 8), "listen");
    checked(getsockname(listener.get(), reinterpret_cast<sockaddr*>(&name), &size), "getsockname");
  }
};

class CanaryProcess {
 public:
  CanaryProcess() : id_(checked(fork(), "fork")) {
    if (id_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(pause());
  }
  CanaryProcess(const CanaryProcess&) = delete;
  ~CanaryProcess() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  std::string id() const { return std::to_string(id_); }

  bool is_untouched() const {
    siginfo_t change{};
    waitid(P_PID, static_cast<id_t>(id_), &change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
    rlimit files{};
    prlimit(id_, RLIMIT_NOFILE, nullptr, &files);
    return change.si_pid == 0 && files.rlim_cur > 0 &&
           getpriority(PRIO_PROCESS, static_cast<id_t>(id_)) == getpriority(PRIO_PROCESS, 0);
  }

 private:
  pid_t id_;
};

inline bool has_process_named(const std::string& name) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::string found;
    if (std::ifstream(entry.path() / "comm") >> found && found == name) return true;
  }
  return false;
}

}  // namespace robust::testing
