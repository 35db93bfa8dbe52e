// The user's folder as it was when the job began, in memory, where every worker copies it from.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "injectors/inject/protocol.h"
#include "sandbox/descriptor.h"

namespace robust::inject {

class FolderImage {
 public:
  static constexpr std::uint64_t most_bytes = 512 << 20;
  static constexpr size_t most_entries = 100'000;

  // Leaves out what is neither file, folder nor link, and .git and earlier results unless `command` names
  // them. An empty `folder` gives an empty image. Throws, before it reads any file, if the folder is too
  // large.
  FolderImage(const std::filesystem::path& folder, const std::vector<std::string>& command);

  void add_file(const std::string& path, std::string_view content);
  Extent add_bytes(std::string_view bytes);

  const FolderEntry* find(const std::string& path) const;
  std::vector<FolderEntry> entries() const;  // Parents first.
  std::string content(const Extent& extent) const;
  std::uint64_t size() const { return size_; }
  int descriptor() const { return file_.get(); }

 private:
  bool is_left_out(const std::filesystem::path& path, bool is_file) const;
  void list(const std::filesystem::path& folder, const std::string& name, std::uint64_t& bytes);

  std::filesystem::path root_;
  std::set<std::string> named_;
  std::map<std::string, FolderEntry> entries_;
  Descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace robust::inject
