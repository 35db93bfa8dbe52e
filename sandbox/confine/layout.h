// What the sandbox's root holds, as a list that can be carried out without allocating.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sandbox/descriptor.h"
#include "sandbox/sandbox.h"

namespace robust::confine {

// Exists only while the root is built. It holds copies of private files, where they cannot be mounted.
inline constexpr const char* workshop = "/.workshop";

struct Entry {
  enum class Kind { folder, file, program, link, system, named, copy, device, file_system };
  Kind kind;
  std::string inside;
  std::string source;   // A file's content, a link's target, a host path or a file system's type.
  std::string options;  // Of a file system.
  bool is_folder = false;
  bool holds_mounts = false;
  Descriptor tree;  // A detached copy of the host's mount, once it is open.

  bool is_from_host() const { return kind == Kind::system || kind == Kind::named || kind == Kind::device; }
};

// Visits `top` and all below it, folders first. Throws if that is too much to copy for every sandbox.
void for_each_to_copy(
    const std::filesystem::path& top,
    const std::function<void(const std::filesystem::path&, std::filesystem::file_status)>& copy);

// In order of creation: every folder comes before what it holds.
std::vector<Entry> plan_layout(const Policy& policy);

}  // namespace robust::confine
