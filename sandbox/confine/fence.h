// What stands in for a private root where the host refuses namespaces: a folder on the host that mirrors the
// policy's paths, and Landlock rules that leave nothing else open.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "sandbox/descriptor.h"
#include "sandbox/files.h"
#include "sandbox/sandbox.h"

namespace robust::confine {

class Fence {
 public:
  explicit Fence(const Policy& policy);

  const std::filesystem::path& folder() const { return folder_.path(); }

  std::vector<int> descriptors() const { return {rules_.get(), denials_.get()}; }  // For the first process.
  bool take_denials() const;  // Whether one was noted since the last call.

  // The same command, with the host's path in place of each that the policy provides.
  Command translate(Command command) const;
  std::string translate_paths(const std::string& text) const;

  // As root: gives the folder to the user that the sandbox is lent.
  void hand_over(uid_t user) const;

  // Inside, in the program's process.
  void enclose() const;

  // Inside, in the first process.
  bool is_scratch(std::string_view host_path) const;  // It is in a scratch folder, or is one.
  void note_denial() const;
  bool is_overfull() const;
  void remove() const;

 private:
  void allow(const std::filesystem::path& path, std::uint64_t rights) const;
  void show(const Visible& visible);

  TemporaryFolder folder_;
  std::vector<std::filesystem::path> mirrored_;
  std::vector<std::filesystem::path> in_place_;
  std::vector<Scratch> scratch_;  // With the host's paths. They come first in `mirrored_`.
  std::uint64_t known_rights_;
  Descriptor rules_;
  Descriptor denials_;
};

}  // namespace robust::confine
