// The options of the subcommands that write a wrapper: where it goes, and how it is compiled.
#pragma once

#include "harness/command_line.h"
#include "injectors/calls/toolchain.h"

namespace robust {

struct WrapperOptions {
  // A wrapper's source begins with this, and the name of the subcommand.
  static constexpr std::string_view signature = "Written by robust";

  std::string path;
  bool overwrite = false;
  std::string compiler = "cc";
  std::string cflags;
  std::string ldflags;

  void declare(Options& options);

  void check_room() const;  // Throws unless the wrapper's files may be written.
  Toolchain completed(Toolchain toolchain) const;
  std::string advice() const;  // What was written, and how to use it.
};

}  // namespace robust
