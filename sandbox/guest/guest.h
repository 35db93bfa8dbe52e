// Runs a confined program on another kernel, in a virtual machine with no network and no disk.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sandbox/connection.h"

namespace robust {

struct GuestOptions {
  std::filesystem::path kernel;
  std::string kernel_arguments;
  // What the program uses of its system, besides its libraries. A relative name is sought where those are.
  std::vector<std::filesystem::path> system_files;
  // A machine is down once the program, with an answer due, has not run for this long.
  std::chrono::milliseconds patience{0};
};

class Guest {
 public:
  // The program is among those that `policy` shows, and its architecture is the guest's.
  Guest(const GuestOptions& options, const Policy& policy, const Command& command, int stream);
  ~Guest();

  // Each has a machine of its own, which boots on start() unless it is up. It must not outlive the Guest.
  std::unique_ptr<Connection> connect() const;

  struct State;

 private:
  std::unique_ptr<State> state_;
};

// The line of a console's text that best says why its machine went down, without its time.
std::string telling_line(const std::string& console);

}  // namespace robust
