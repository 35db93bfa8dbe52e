#include <spdlog/cfg/env.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <cstdio>
#include <vector>

#include "harness/subcommands.h"
#include "reports/terminal_text.h"
#include "sandbox/descriptor.h"
#include "sandbox/memory_shortage.h"

int main(int argc, char** argv) {
  using namespace robust;
  const std::vector<Subcommand> subcommands{
      // clang-format off
      {"run", "Call C functions with hostile values, and hold them to their contracts", declare_run},
      {"import", "Write a suite for a C library, from its headers", declare_import},
      {"list", "Show suites, functions, types and values", declare_list},
      {"fuzz", "Feed a program hostile input, and list its distinct crashes and hangs", declare_fuzz},
      {"stream", "Write one random stream, as the original `fuzz` did", declare_stream},
      {"inject", "Make a program's system calls fail, and see whether it copes", declare_inject},
      {"harden", "Build a wrapper that refuses the calls that would crash or hang", declare_harden},
      {"observe", "Build a wrapper that logs calls into a library and checks their contracts", declare_observe},
      {"report", "Render results as text, HTML, JSON, CSV, JUnit or TAP", declare_report},
      {"show", "Show one finding: cause, clause, example and source", declare_show},
      {"repro", "Write a finding's reproducer", declare_repro},
      {"compare", "Set results side by side: what was fixed, regressed and changed", declare_compare},
      {"merge", "Join the results of shards", declare_merge},
      {"reduce", "Keep the few cases that show all that a run showed, as a plan", declare_reduce},
      {"plan", "Print a covering array for your own parameters and constraints", declare_plan},
      {"doctor", "Say what this machine allows, and how to get the rest", declare_doctor},
      {"manual", "Write the manual page: `robust manual | man -l -`", declare_manual},
      {"completion", "Write the script with which bash or zsh completes these commands", declare_completion},
      // clang-format on
  };
  spdlog::set_default_logger(spdlog::stderr_logger_mt("robust"));
  spdlog::set_pattern("robust: %v");
  spdlog::cfg::load_env_levels();
  // A sandbox that dies, or a full disk, must show as a failed write and not end `robust`.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = run_command_line(subcommands, ROBUST_VERSION, argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw_errno("cannot write the output");
    return status;
  } catch (const std::exception& error) {
    const auto* from_system = dynamic_cast<const std::system_error*>(&error);
    const bool reader_left = from_system != nullptr && from_system->code() == std::errc::broken_pipe;
    if (!reader_left) spdlog::error("{}", terminal_text(error.what()));
    return 2;
  }
}
