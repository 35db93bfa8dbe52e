// Ends the program with one line and status 2 if `new` fails. Unwinding is not safe then: streams swallow the
// exception and give short text, a static constructor has no handler, and libstdc++ 12 frees a path twice in
// `operator/=`. Results are written so that they survive a kill.
//
// Include this in a program's main.cpp, and nowhere else.
#pragma once

#include <unistd.h>

#include <new>
#include <string_view>
#include <tuple>

namespace robust {

[[noreturn]] inline void end_for_lack_of_memory() {
  constexpr std::string_view message = "robust: out of memory\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(2);
}

// This section runs before any constructor, of shared libraries too.
[[gnu::section(".preinit_array"), gnu::used]] static void (*const watch_memory)() = [] {
  std::set_new_handler(end_for_lack_of_memory);
};

}  // namespace robust
