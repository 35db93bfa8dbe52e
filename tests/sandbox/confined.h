// Running a command in a sandbox to its end.
#pragma once

#include <unistd.h>

#include <array>
#include <string>

#include "sandbox/sandbox.h"

namespace robust::testing {

inline constexpr std::chrono::minutes long_enough{2};

struct Confined {
  std::string ending;  // "exit 0", "signal 9" or "out of memory".
  std::string output;  // Both streams.
};

inline std::string describe(const std::optional<Ending>& ending) {
  if (!ending) return "running";
  if (const auto* exited = std::get_if<Exited>(&*ending)) return "exit " + std::to_string(exited->status);
  if (const auto* killed = std::get_if<Signalled>(&*ending))
    return "signal " + std::to_string(killed->signal);
  return "out of memory";
}

inline std::string read_to_end(const Descriptor& pipe) {
  std::string text;
  std::array<char, 4096> block;
  for (ssize_t size = 0; (size = read(pipe.get(), block.data(), block.size())) > 0;) {
    text.append(block.data(), static_cast<size_t>(size));
  }
  return text;
}

inline Confined run_confined(const Policy& policy, Command command) {
  Pipe output = make_pipe();
  command.descriptors[1] = command.descriptors[2] = output.write.get();
  Sandbox sandbox(policy, command);
  output.write.close();
  std::string text = read_to_end(output.read);
  return {describe(sandbox.wait(long_enough)), std::move(text)};
}

}  // namespace robust::testing
