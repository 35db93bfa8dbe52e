// The fault model: which calls can be watched, what they do, and how each operation can really fail.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace robust {

// clang-format off
enum class Operation : std::uint8_t {
  read, write, open, create, close, sync, truncate, allocate, list, look_up, rename, remove, make,
  malloc, map, grow,
  fork, thread, execute, pipe, wait,
  socket, bind, connect, accept, configure, subscribe, poll,
  handle,  // Installs a signal handler. It is watched, and never fails.
  any,
};

// calls.toml says what each means.
enum class ArgumentRole : std::uint8_t {
  source, sink, descriptor, base, path, new_base, new_path, buffer, count, vector, vector_count, length,
  open_flags, open_how, at_flags, map_flags, clone_flags, clone_args, program_break, signal, action, other,
};
// clang-format on

// What a call works on. Anything else, such as stderr or a system file, is never a fault point.
enum class Medium : std::uint8_t {
  none,
  file,  // In the command's folder or in the temporary folder.
  standard_input,
  standard_output,
  pipe,
  connection,  // A stream socket.
  socket,      // Any other.
};

enum class Effect : std::uint8_t {
  fail,
  fill_disk,  // Every later call that needs room on that disk fails too.
  write_part_and_fill_disk,
  transfer_part,
  lose_data,  // The call is made and reports the error, and the last write never reaches the file.
  exhaust_memory,
  disconnect,
  interrupt,
  interrupt_despite_restart,
  zero_argument,
  fill_argument,
  flip_argument,
  flip_register,
  flip_memory,
  flip_data,
};

constexpr bool corrupts_argument(Effect effect) {
  return effect >= Effect::zero_argument && effect <= Effect::flip_argument;
}
constexpr bool is_corruption(Effect effect) { return effect >= Effect::zero_argument; }
constexpr bool interrupts(Effect effect) {
  return effect == Effect::interrupt || effect == Effect::interrupt_despite_restart;
}

struct CallShape {
  std::string name;
  bool wrapped = false;               // A function that a preloaded wrapper asks about, and no system call.
  std::vector<Operation> operations;  // All that it can do.
  std::vector<ArgumentRole> arguments;
};

std::optional<size_t> position_of(const CallShape& call, ArgumentRole role);

struct Fault {
  std::string name;  // "EIO", "short"
  std::string family;
  Operation operation = Operation::any;
  std::vector<Medium> on;  // Empty for an operation that needs nothing to work on.
  Effect effect = Effect::fail;
  int error = 0;
  bool first_use = false;  // Only at the first call that concerns its file.
};

bool applies_to(const Fault& fault, Operation operation, Medium medium);

struct FaultModel {
  std::vector<CallShape> calls;
  std::vector<Fault> faults;
};

// Whether the name of a family or a scenario is the path of a user's file, and not that of a built-in one.
inline bool is_users_file(std::string_view name) {
  return name.find_first_of("./") != std::string_view::npos;
}

// `folder` holds calls.toml and families/. Each of `families` is the name of a file there, "all", or the
// path of a user's own .toml file.
FaultModel load_fault_model(const std::filesystem::path& folder, const std::vector<std::string>& families);

// Leaves out the calls that neither can have a fault nor tell what happens to files.
FaultModel without_idle_calls(FaultModel model);

// Globs of the files that are never a command's result.
std::vector<std::string> load_caches(const std::filesystem::path& folder);

std::string_view name_of(Operation operation);
std::string_view name_of(Medium medium);

}  // namespace robust
