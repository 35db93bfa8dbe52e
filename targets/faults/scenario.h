// A service test: a server, how to tell that it is ready, and the client that drives it.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace robust {

struct Scenario {
  std::string name;
  std::vector<std::string> server;
  std::string program;     // What to run in place of server[0], which is then only its name.
  std::uint16_t port = 0;  // The server is ready once it listens on this TCP port...
  std::string ready;       // ...and once this shell command succeeds. Either may be left out.
  std::string client;      // A shell command. It must exit 0 and print what it does without faults.
  unsigned retries = 1;    // Of the client, before the server is restarted.
  unsigned restarts = 1;
  std::chrono::milliseconds patience{1000};  // For which all may sit idle before an attempt has failed.
  std::vector<std::string> faults{"io", "network", "parameters"};
  std::filesystem::path folder;              // To run in a copy of. If empty, an empty one.
  std::map<std::string, std::string> files;  // Added to the copy, by relative path.
};

// `name` is that of a file in `built_in`, or the path of a .toml file.
std::filesystem::path find_scenario(const std::filesystem::path& built_in, const std::string& name);
Scenario load_scenario(const std::filesystem::path& file);

}  // namespace robust
