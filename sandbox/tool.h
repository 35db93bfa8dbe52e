// Runs a trusted program, such as the compiler, outside the sandbox. Never use this for a target.
#pragma once

#include <filesystem>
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

// The absolute path of a program named as on a command line. Throws if there is none.
std::filesystem::path find_program(const std::string& name);

}  // namespace robust
