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
  call,    // Of one of a suite's functions.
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
constexpr bool needs_data(Effect effect) {
  return effect == Effect::write_part_and_fill_disk || effect == Effect::transfer_part ||
         effect == Effect::lose_data;
}
constexpr bool flips_bit(Effect effect) { return effect >= Effect::flip_register; }
constexpr bool fills_disk(Effect effect) {
  return effect == Effect::fill_disk || effect == Effect::write_part_and_fill_disk;
}
constexpr bool interrupts(Effect effect) {
  return effect == Effect::interrupt || effect == Effect::interrupt_despite_restart;
}

struct Fault {
  std::string name;  // "EIO", "short"
  std::string family;
  Operation operation = Operation::any;
  std::vector<Medium> on;  // Empty for an operation that needs nothing to work on.
  Effect effect = Effect::fail;
  int error = 0;
  bool first_use = false;  // Only at the first call that concerns its file.
  bool guess = false;      // That the function can fail so.
  std::string function;    // With a suite, the one whose call gets the fault.
};

bool applies_to(const Fault& fault, Operation operation, Medium medium);

// Whether it can be given to the first such operation during a function's call, with no more to go by.
bool suits_functions(const Fault& fault);

struct CallShape {
  static constexpr size_t most_errors = 32;

  std::string name;
  bool wrapped = false;               // A function that a preloaded wrapper asks about, and no system call.
  std::vector<Operation> operations;  // All that it can do.
  std::vector<ArgumentRole> arguments;
  // Of a suite's function:
  std::vector<Fault> errors;  // Those that its wrapper can return.
  bool reports_failure = false;
  bool tells_of_return = false;  // So what it does meanwhile can be given faults.
};

std::optional<size_t> position_of(const CallShape& call, ArgumentRole role);

struct FaultModel {
  std::vector<CallShape> calls;
  std::vector<Fault> faults;
  bool of_suite = false;  // Only calls of a suite's functions are fault points.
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

int errno_named(std::string_view name);  // 0 if there is none.

std::string_view name_of(Operation operation);
std::string_view name_of(Medium medium);

}  // namespace robust
