// The throw-away copy of the command's folder, and the scratch folders: what a run changed in them, and
// putting that back. The cost of both follows what changed, and not the size of the folder.
#pragma once

#include <sys/stat.h>

#include <map>
#include <set>
#include <string>

#include "injectors/inject/protocol.h"
#include "sandbox/descriptor.h"

namespace robust::inject {

FileContent content_of(int file);

// How a run used its files, as far as its calls showed.
struct FileUse {
  std::set<std::string> read;      // While they held their original content.
  std::set<std::string> replaced;  // Emptied, removed or renamed over.
  std::set<std::string> writable;  // Writes through a mapping leave no trace in a file's times.
  bool listed = false;
  std::set<std::string> replaced_before_fault;
  std::string faulted;  // The path that had the fault.
  bool faulted_write = false;
};

class Workspace {
 public:
  Workspace(const Setup& setup, std::string_view image);

  // The name by which results know an absolute path, or nothing if the path is not the command's to change.
  std::optional<std::string> name_of(const std::string& path) const;
  std::string path_of(const std::string& name) const;
  std::string inside(const std::string& path) const;  // As it would be with namespaces.
  bool is_out_of_reach(const std::string& path) const;
  bool is_original(const std::string& name) const { return nodes_.contains(path_of(name)); }

  FileChanges changes(const FileUse& use);
  bool is_untouched(const FileUse& use);
  void restore(const FileUse& use);  // What changes() has found.

 private:
  struct Node {
    const FolderEntry* entry = nullptr;  // Null for what the sandbox has put there, such as a mount point.
    struct stat stamp{};
    std::set<std::string> children;
  };

  void adopt_existing(const std::string& path, dev_t device);
  void create(const std::string& path);
  void fill(const std::string& path, const FolderEntry& entry) const;
  void stamp(const std::string& path);
  void watch(const std::string& path);
  std::set<std::string> stirred_folders();
  void scan(const FileUse& use);
  void scan_folder(const std::string& path, const FileUse& use);
  void compare(const std::string& path, const FileUse& use, FileChanges& changes) const;
  void put_in_order(const std::string& folder);
  FileContent original(const Node& node) const;

  std::string root_;
  std::string folder_;
  std::string temporary_;
  bool in_memory_;  // The Landlock sandbox may be on a disk, which gives a new file the number of an old one.
  std::string_view image_;
  std::map<std::string, Node> nodes_;
  std::set<std::string> folders_;
  Descriptor events_;  // Of inotify, for a folder too large to scan after every run.
  std::map<int, std::string> watches_;
  std::set<std::string> dirty_;    // Each with all below it.
  std::set<std::string> retimed_;  // Only their times or mode have changed.
  bool keeps_order_ = false;
};

}  // namespace robust::inject
