#include "tests/testing.h"

#include <stdexcept>

namespace robust::testing {
namespace {

std::filesystem::path build_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

}  // namespace

std::filesystem::path checkout() { return std::filesystem::canonical(build_folder() / "data"); }

std::filesystem::path robust_program() { return build_folder() / "robust"; }

ToolOutput robust(const std::vector<std::string>& arguments, const std::filesystem::path& folder) {
  std::vector<std::string> command{robust_program()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_tool(command, folder);
}

std::filesystem::path compile(const std::filesystem::path& source, const std::filesystem::path& output,
                              const std::vector<std::string>& flags) {
  std::vector<std::string> command{"cc", "-D_GNU_SOURCE", checkout() / "tests" / source, "-o", output};
  command.insert(command.end(), flags.begin(), flags.end());
  const ToolOutput compiled = run_tool(command);
  if (compiled.status != 0) throw std::runtime_error(compiled.err);
  return output;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

}  // namespace robust::testing
