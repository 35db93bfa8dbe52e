// Finds a user's command, and what the sandbox must show for it to start. Nothing is run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sandbox/elf_file.h"
#include "sandbox/sandbox.h"

namespace robust {

struct Program {
  std::filesystem::path path;        // Inside the sandbox: the first of Command::arguments.
  std::filesystem::path file;        // The same on the host, with every link followed.
  std::filesystem::path executable;  // On the host: `file`, or the interpreter if that is a script.
  std::vector<Visible> visible;      // All that it needs beyond the system folders.
  std::string search_path;           // A PATH for the sandbox, on which its interpreter is found.
};

// `name` is as on a command line. With another `system_root`, a bare name or a path in the system folders
// means that system's program. `environment` is the command's: LD_LIBRARY_PATH and LD_PRELOAD count. Throws
// if the program or its interpreter is missing.
Program find_command(const std::string& name, const std::filesystem::path& system_root = "/",
                     const std::vector<std::string>& environment = {});

// A shared library on the host, and those that it needs from beyond the system folders.
std::vector<Visible> library_files(const std::filesystem::path& library,
                                   const std::filesystem::path& system_root = "/");

}  // namespace robust
