// What was seen of one run of a command under `inject`: how it ended, and what it left behind.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "classifiers/program_run.h"

namespace robust {

// Paths are relative to the command's folder, or absolute in the temporary folder, or one of these.
inline constexpr std::string_view stdin_path = "<stdin>";
inline constexpr std::string_view stdout_path = "<stdout>";

struct FileContent {
  enum class Kind : std::uint8_t { absent, file, folder, link, special };

  Kind kind = Kind::absent;
  std::uint64_t size = 0;
  std::uint64_t digest = 0;

  bool operator==(const FileContent&) const = default;
};

struct FileChange {
  FileContent before;
  FileContent after;
  bool was_read = false;  // While it still held its original content.
  bool in_place = false;  // It is the same file still, and was never emptied.
  bool exposed = false;   // It was still there at a fault that hit it, or that hit a write.
};
using FileChanges = std::map<std::string, FileChange>;

struct FileEvent {
  enum class Kind : std::uint8_t { looked_at, opened, read, wrote, renamed, removed };

  Kind kind = Kind::read;
  std::string process;
  std::string path;
  std::string new_path;  // Of a rename...
  FileContent moved;     // ...and what the file held then.
};

// The user's --check, run on what the command left.
struct CheckRun {
  bool succeeded = false;
  FileContent output;
  std::string says;   // The start of its stdout and stderr.
  FileChanges files;  // Afterwards, since opening a database completes or rolls back its journal.
};

struct FaultRun {
  ProgramRun program;
  FileChanges files;  // What differs from the untouched folder, and stdout.
  std::optional<CheckRun> check;
};

}  // namespace robust
