// What the sandbox's first process tells `robust`.
//
// That process is cloned from one with threads, so until it ends it may not allocate, lock or throw. The same
// holds for every function in this folder that is marked "Inside".
#pragma once

#include <array>
#include <string_view>

namespace robust::confine {

struct Notice {
  enum class Kind { failed, started, ended, out_of_memory };
  Kind kind;
  int number = 0;                // An errno, or a wait status.
  std::array<char, 500> step{};  // What failed.
};

// Inside.
void send_notices_to(int socket);
void notify(const Notice& notice);
[[noreturn]] void fail(std::string_view step, std::string_view subject = {});

// Inside. Passes a system call's result through, or reports "cannot STEP SUBJECT" and exits.
template <typename Result>
Result must(Result result, std::string_view step, std::string_view subject = {}) {
  if (result < 0) fail(step, subject);
  return result;
}

// Writes to a file of /proc, in one call. Returns -1, with errno set, if that fails.
int write_setting(const char* path, std::string_view text);

}  // namespace robust::confine
