// Starts a program confined, and owns everything that it starts.
#pragma once

#include <sys/resource.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace robust {

// A host file or folder that the program may read.
struct Visible {
  std::filesystem::path host;
  std::filesystem::path inside;
};

// An empty, writable tmpfs.
struct Scratch {
  std::filesystem::path inside;
  std::uint64_t bytes = 64 << 20;
  std::uint64_t files = 4096;
};

struct Limits {
  std::uint64_t memory = 1 << 30;  // Bytes in use by the whole tree.
  std::uint64_t processes = 64;    // Threads count too.
  std::uint64_t file_size = 64 << 20;
  std::uint64_t descriptors = 1024;
  std::optional<std::uint64_t> address_space;  // For each process. Sanitizers need it unset.
};

struct Policy {
  std::filesystem::path system_root = "/";  // Its system folders (/usr, /lib...) appear at /.
  std::vector<Visible> visible;
  std::vector<Scratch> scratch = {{"/tmp"}, {"/dev/shm"}};
  Limits limits;
  // The program is itself a supervisor: it becomes process 1 of a PID namespace of its own, with its own
  // /proc, where its children cannot kill it.
  bool supervises = false;
};

struct Command {
  std::vector<std::string> arguments;    // The first is the program's path inside the sandbox.
  std::vector<std::string> environment;  // NAME=VALUE. Nothing is inherited.
  std::filesystem::path folder = "/tmp";
  // Number inside to descriptor outside. Those of 0, 1 and 2 that are not given are /dev/null.
  std::map<int, int> descriptors;
};

struct Exited {
  int status;
};
struct Signalled {
  int signal;
};
struct OutOfMemory {};
using Ending = std::variant<Exited, Signalled, OutOfMemory>;

class Sandbox {
 public:
  // Throws, with the step that failed, if the program cannot be confined or started.
  Sandbox(const Policy& policy, const Command& command);
  Sandbox(Sandbox&&) noexcept;
  Sandbox& operator=(Sandbox&&) noexcept;
  ~Sandbox();  // Kills whatever is left, and waits until it is gone.

  // How the program ended, or nothing if it still runs after `patience`.
  std::optional<Ending> wait(std::chrono::milliseconds patience);
  void kill();  // Safe from any thread.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The mechanism that this machine allows, as results name it: "namespaces". Throws if there is none.
std::string sandbox_kind();

}  // namespace robust
