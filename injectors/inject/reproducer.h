// A finding's reproducer: the files that the command used, and a script that injects the fault again.
#pragma once

#include <map>
#include <string>

#include "injectors/inject/plan.h"
#include "injectors/inject/rig.h"

namespace robust::inject {

class ReproducerWriter {
 public:
  // `options` are those of the job that a reproducer repeats, as words of the shell, and `files` are those
  // that they name below "$here".
  ReproducerWriter(const Rig& rig, const std::vector<FileEvent>& history, const std::filesystem::path& data,
                   std::vector<std::string> options, std::map<std::string, std::string> files);

  std::map<std::string, std::string> write(const Finding& finding, const FaultCase& one) const;
  std::uint64_t digest() const;  // Of the files that the command used.

 private:
  void keep(const FolderEntry& entry, bool was_opened, std::uint64_t& room);

  const Rig& rig_;
  std::string pattern_;
  std::vector<std::string> options_;
  std::map<std::string, std::string> files_;
  std::string making_;
  std::string stamping_;
};

}  // namespace robust::inject
