// What the harness and a worker's supervisor, inside the sandbox, tell each other.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "classifiers/fault_run.h"
#include "classifiers/fault_service.h"
#include "targets/faults/model.h"

namespace robust::inject {

inline constexpr int channel_descriptor = 3;
inline constexpr int image_descriptor = 4;  // Holds the content of every file of the folder, and stdin.
inline constexpr const char* supervisor_path = "/.robust/inject-supervisor";
inline constexpr const char* wrapper_folder = "/.robust/wrappers";
inline constexpr const char* home_path = "/.robust/home";
inline constexpr const char* temporary_path = "/tmp";

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct FolderEntry {
  std::string path;  // Relative; "." is the folder itself.
  std::uint32_t mode = 0;
  timespec accessed{};
  timespec modified{};
  Extent content;  // In the image. A link's is its target.
};

struct Invocation {
  std::string path;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
};

// How long a run may compute, and how long all of it may sleep, before it has hung.
struct Patience {
  std::chrono::milliseconds cpu{0};
  std::chrono::milliseconds idle{0};
};

struct ServiceSetup {
  std::uint16_t port = 0;
  std::optional<Invocation> ready;
  Invocation client;
  unsigned retries = 0;
  unsigned restarts = 0;
};

struct Setup {
  std::string root;  // What the Landlock sandbox puts before each of its paths. Empty with namespaces.
  std::string folder;
  std::vector<FolderEntry> entries;
  std::optional<Extent> input;
  FaultModel model;
  Invocation command;
  std::optional<Invocation> check;
  std::optional<ServiceSetup> service;
};

// The calls of one kind that one process makes on one thing. A fault point is an occurrence in a series.
struct Series {
  std::string process;      // "1.2" is the second child of the first process.
  std::uint32_t image = 0;  // How often the process has executed a program.
  bool serving = false;     // A server's calls are counted anew once it is ready.
  std::uint32_t call = 0;   // Index into FaultModel::calls.
  Operation operation = Operation::any;
  std::string path;  // A file that is new is "<new N>", the Nth that this call met: its name may be random.

  auto operator<=>(const Series&) const = default;
};

struct SeenSeries {
  Series series;
  std::string program;
  std::string real_path;
  Medium medium = Medium::none;
};

// One fault point of a fault-free run.
struct Visit {
  std::uint32_t series = 0;      // Index into Trace::series.
  std::uint32_t occurrence = 0;  // From 1.
  std::uint32_t site = 0;        // Tells the places in the code apart.
  bool has_data = false;         // It moves two bytes or more, or closes a file with unsynced writes.
  bool has_buffer = false;
  bool first_use = false;                // Of its file, in the whole run.
  std::uint8_t interrupting_signal = 0;  // A signal with a handler that lacks SA_RESTART.
  std::uint8_t handled_signal = 0;       // One with any handler.
  // Of a suite's function, a bit for each of these that is possible.
  std::uint32_t own_errors = 0;    // CallShape::errors.
  std::uint64_t inner_faults = 0;  // FaultModel::faults, during the call.
};

struct Trace {
  std::vector<SeenSeries> series;
  std::vector<Visit> visits;
  std::vector<FileEvent> history;
  std::vector<std::string> not_found;  // Absolute paths that were sought in vain.
  bool of_service = false;
  std::uint64_t unrecorded = 0;  // Fault points beyond the most that are kept.
};

struct Injection {
  Series series;
  std::uint32_t occurrence = 0;
  Fault fault;
  std::uint32_t argument = 0;  // The one to corrupt, or the number of a function's own error.
  int signal = 0;              // The one that interrupts.
  bool signal_only = false;    // Sends the signal but spares the call, to see what the signal alone does.
  std::uint32_t steps = 0;     // Instructions between the call and a bit flip.
  std::uint64_t random = 0;
};

struct Request {
  std::optional<Injection> injection;
  Patience patience;
  bool records = false;         // What happens to files...
  bool records_points = false;  // ...and the fault points too.
  bool may_fork = false;        // From the fork server, if the command allows one.
  bool wants_stack = false;
  bool only_checks = false;
  std::optional<FileContent> answer;  // That a service's client must give.
};

struct Reply {
  std::string error;  // Why the command could not be run at all.
  bool forked = false;
  bool reached = false;  // The fault was injected.
  std::string flipped;   // Which bit: "bit 3 of rdx".
  ProgramStack stack;    // At the fault.
  std::string answered;  // What a suite's function made of the fault: "returned Z_ERRNO".
  FaultRun run;
  std::vector<ServiceAttempt> attempts;
  Trace trace;
  std::chrono::microseconds took{0};
};

// Each returns false if the other side is gone, or talks nonsense.
template <typename Message>
bool send_message(int channel, const Message& message);
template <typename Message>
bool receive_message(int channel, Message& message);

}  // namespace robust::inject
