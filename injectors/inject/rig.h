// All that the workers of one job share: the command, its folder, and the sandbox's policy for them.
#pragma once

#include <memory>

#include "injectors/inject/component.h"
#include "injectors/inject/folder_image.h"
#include "sandbox/files.h"
#include "sandbox/program.h"
#include "targets/faults/scenario.h"

namespace robust::inject {

// What the user asked to have tested.
struct Subject {
  std::vector<std::string> command;
  std::string program;           // To run in place of command[0], which is then only its name.
  std::filesystem::path folder;  // Canonical. Empty for an empty one.
  std::filesystem::path place;   // Where its copy appears.
  std::optional<std::string> input;
  std::string check;
  std::optional<Scenario> scenario;
  FaultModel model;
  std::shared_ptr<const Component> component;  // Null without a suite.
  std::vector<std::string> environment;
  std::vector<std::filesystem::path> readable;
  std::uint64_t memory = 0;
};

class Rig {
 public:
  // `data` is the folder that holds injectors/inject/c. Throws if the command is not found.
  Rig(Subject given, const std::filesystem::path& data);

  const Subject& subject() const { return subject_; }
  const FolderImage& image() const { return image_; }
  const Program& program() const { return program_; }
  const Setup& setup() const { return setup_; }
  const Policy& policy() const { return policy_; }

  // Of the paths that a run sought in vain, the likeliest to matter that the sandbox hides. May be empty.
  std::string hidden_path(const Trace& trace, std::string_view complaint) const;

 private:
  std::optional<std::string> name_in_folder(const std::filesystem::path& path) const;
  Program show_program(const std::string& name);
  Invocation shell_command(const std::string& text);
  std::vector<std::string> environment(const std::string& search_path) const;
  std::filesystem::path build_allocator(const std::filesystem::path& data);
  void preload(const std::vector<std::filesystem::path>& wrappers);

  Subject subject_;
  FolderImage image_;
  Program program_;
  Setup setup_;
  Policy policy_;
  std::unique_ptr<TemporaryFolder> allocator_folder_;
};

}  // namespace robust::inject
