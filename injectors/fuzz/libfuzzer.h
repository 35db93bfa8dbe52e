// Runs a program that has libFuzzer in it for a while, in a sandbox of its own, and collects what it found.
#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "sandbox/files.h"
#include "sandbox/sandbox.h"

namespace robust {

// The inputs that libFuzzer starts from, as files. Safe from any thread.
class CorpusFolder {
 public:
  CorpusFolder();

  void add(std::string_view input) const;
  void remove(std::string_view input) const;
  std::filesystem::path path() const { return parent_ / "corpus"; }

 private:
  std::filesystem::path file_of(std::string_view input) const;

  TemporaryFolder parent_;
};

struct Harvest {
  std::optional<Ending> ending;       // Nothing if it had to be killed.
  std::vector<std::string> corpus;    // The inputs that it added.
  std::vector<std::string> failures;  // Those that it saved as crashes, timeouts or the like.
  std::string said;                   // The end of its standard error.
};

// The folders are added to the command. The program is killed after `patience`, or once a stop is requested.
Harvest run_libfuzzer(Policy policy, Command command, const CorpusFolder& corpus,
                      std::chrono::milliseconds patience, const std::stop_token& stop);

}  // namespace robust
