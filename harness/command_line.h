// What a subcommand takes on the command line. Only command_line.cpp sees the parser, CLI11.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace robust {

struct Usage;

// A name is "-o,--output" for an option and "RESULTS" for a positional argument. `shown` stands for the
// value in the help: "FILE".
class Options {
 public:
  explicit Options(CLI::App& parser) : parser_(parser) {}

  void flag(const std::string& name, bool& into, const std::string& help);
  void text(const std::string& name, const std::string& shown, std::string& into, const std::string& help);
  // The value may be left out, and is then empty.
  void optional_text(const std::string& name, const std::string& shown, std::string& into,
                     const std::string& help);
  void choice(const std::string& name, const std::vector<std::string>& choices, std::string& into,
              const std::string& help);
  // An option that can be repeated, or all the remaining positional arguments.
  void texts(const std::string& name, const std::string& shown, std::vector<std::string>& into,
             const std::string& help);
  // The same, and each is split at commas.
  void list(const std::string& name, const std::string& shown, std::vector<std::string>& into,
            const std::string& help);
  void count(const std::string& name, std::uint64_t& into, const std::string& help);
  void bytes(const std::string& name, std::uint64_t& into, const std::string& help);  // 512M, 2G
  void duration(const std::string& name, std::chrono::milliseconds& into,
                const std::string& help);  // 8h, 1.5s
  // `read` throws std::runtime_error to refuse the value.
  void custom(const std::string& name, const std::string& shown,
              const std::function<void(const std::string&)>& read, const std::string& help);

  void require(const std::string& name);
  bool was_given(const std::string& name) const;
  // For a default that depends on other options. A subcommand can have one such step.
  void once_read(const std::function<void()>& step);
  Usage usage() const;  // Of all subcommands, once they are declared.

 private:
  CLI::App& parser_;
};

// Returns the exit status. An exception's message becomes one line on stderr, with exit status 2.
using Action = std::function<int()>;

struct Subcommand {
  const char* name;
  const char* summary;
  Action (*declare)(Options& options);  // Declares the options, and returns what to do once they are read.
};

int run_command_line(std::span<const Subcommand> subcommands, const std::string& version, int argc,
                     char** argv);

}  // namespace robust
