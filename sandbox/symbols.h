// Names for places in a program's code, and the stack of a live thread. Debugging information comes from the
// file itself or from /usr/lib/debug, never from the network. Everything here is safe from any thread.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace robust {

struct CodePlace {
  std::filesystem::path module;  // Empty if the address is in no file.
  std::uint64_t offset = 0;      // The address as the file has it, and as addr2line takes it.
  std::uint64_t routine = 0;     // The same for the start of its function; 0 if that is not known.
  std::string function;          // Empty if the module has no name for it.
  std::string source;            // "parse.c:12", if the module has debugging information.
};

// `module` is a path on the host.
CodePlace find_place(const std::filesystem::path& module, std::uint64_t offset, bool with_debug_file = true);

// The rest take the host's id of a thread, and give modules by their paths in its sandbox. They give less, or
// nothing, if it dies meanwhile. A stack has the innermost frame first; the others are the calling
// instructions.

std::vector<CodePlace> find_places(pid_t thread, std::span<const std::uint64_t> addresses);

// Of a thread that the calling thread has stopped with ptrace. Failing that, of one that sleeps in a system
// call, which is not disturbed: only two of its registers can be seen, so the stack may end early.
std::vector<CodePlace> stack_of(pid_t thread, size_t depth = 32);
// The same for a stopped thread, but the modules for which `is_dull` holds get only their exported names.
// Unpacking the C library's debugging information takes a tenth of a second.
std::vector<CodePlace> stack_of(pid_t thread, bool (*is_dull)(std::string_view file_name));

// Of a thread that nobody traces, running or not. It is stopped for a moment.
std::vector<CodePlace> sample_stack(pid_t thread, size_t depth = 32);

// From registers that the thread saved, in DWARF's numbering, as in a signal handler that now waits.
std::vector<CodePlace> stack_from(pid_t thread, std::uint64_t instruction,
                                  std::span<const std::uint64_t> registers, size_t depth = 32);

}  // namespace robust
