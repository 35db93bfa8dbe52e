// Runs a trusted program, such as the compiler, outside the sandbox. Never use this for a target.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace robust {

struct ToolOutput {
  int status = 0;  // The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

// Looks command[0] up on PATH, and throws if it is not there. The tool dies with `robust`.
ToolOutput run_tool(const std::vector<std::string>& command, const std::filesystem::path& folder = {});

// The same, with `stream` as its standard input and output. `started` is told its id while it runs.
ToolOutput run_tool_on(int stream, const std::vector<std::string>& command,
                       const std::function<void(pid_t)>& started);

// One of the programs that are built and installed with `robust`.
std::optional<std::filesystem::path> find_own_program(const std::string& name);

bool is_program(const std::filesystem::path& path);  // A file that this user may run.

// The absolute path of a program named as on a command line. Throws if there is none.
std::filesystem::path find_program(const std::string& name);

}  // namespace robust
