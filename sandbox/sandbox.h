// Starts a program confined, and owns everything that it starts.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sandbox/descriptor.h"

namespace robust {

// The errno of a system call that the sandbox refuses. Linux itself never gives it.
inline constexpr int sandbox_denial = EDOTDOT;

// The user and group id of every program inside.
inline constexpr unsigned sandbox_user = 1000;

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
  std::optional<std::chrono::seconds> cpu;     // For each process: SIGXCPU, then SIGKILL a second later.
};

struct Policy {
  std::filesystem::path system_root = "/";  // Its system folders (/usr, /lib...) appear at /.
  std::vector<Visible> visible;
  std::vector<Scratch> scratch = {{"/tmp"}, {"/dev/shm"}};
  Limits limits;
  // The program is itself a supervisor: it becomes process 1 of a PID namespace of its own, with its own
  // /proc, where its children cannot kill it.
  bool supervises = false;
  // The program can do with the Landlock sandbox, where the host refuses namespaces. It takes the paths of
  // `visible` and `scratch` only from its arguments, environment and first folder, which are rewritten, and
  // expects more denials. A supervisor is then not process 1, but adopts orphans and is as safe from signals.
  bool adaptable = false;
  // The Landlock sandbox then lets it set the modes, owners and times of what its scratch folders hold.
  bool sets_attributes = false;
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

  // How the program ended, or nothing if it still runs after `patience`. All that it started ends with it.
  std::optional<Ending> wait(std::chrono::milliseconds patience);
  void kill();  // Safe from any thread.

  // Becomes readable, for poll(), once wait() has an answer.
  int ending_descriptor() const;
  // Where the host finds a path of the sandbox, until the Sandbox is destroyed. The program can plant links
  // there, which the host would follow out of the sandbox: once it has run, use open() instead.
  std::filesystem::path host_path(const std::filesystem::path& inside) const;
  // Opens a path as the program would resolve it. The result is empty, with errno set, if that fails.
  Descriptor open(const std::filesystem::path& inside, int flags) const;
  // The host's folder below which the Landlock sandbox has the policy's paths. Empty with namespaces.
  std::filesystem::path fence_folder() const;
  // Rewrites the paths in an argument or a variable that an adaptable program is given later.
  std::string with_host_paths(const std::string& text) const;
  // Undoes the rewriting of paths for an adaptable program, in text that it reports.
  std::string with_inside_paths(std::string text) const;
  // Whether the Landlock sandbox has denied a call of the kind that libraries hide, since this was last
  // asked.
  bool take_denials() const;
  // The host's ids of the program and all that it started, parents first.
  std::vector<pid_t> processes() const;

  // What keeps each kind of sandbox from starting on this machine, or "". Each is tried once.
  static const std::string& namespace_obstacle();
  static const std::string& landlock_obstacle();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The mechanism that this machine allows, as results name it: "namespaces" or "landlock". Throws if there is
// none.
std::string sandbox_kind();

// Whether a call that failed with `error` may have been refused by the sandbox, and so proves nothing.
bool may_be_denial(int error);

}  // namespace robust
