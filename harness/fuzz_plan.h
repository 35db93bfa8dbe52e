// From what the user asked for to the subjects of a campaign. Nothing is run.
#pragma once

#include <deque>
#include <map>

#include "harness/campaign.h"
#include "harness/fuzz_subject.h"

namespace robust {

struct FuzzRequest {
  CampaignOptions campaign;
  FuzzSettings settings;
  std::string suite;  // Empty for one command.
  Utility command;
  std::optional<FuzzTarget> target;  // If the command is one for libFuzzer.
  std::string compiler;
  std::string profile = "linux";
  bool varies_options = false;
  bool varies_environment = false;
  std::vector<std::string> only;
  std::vector<std::string> seeds;
  std::vector<std::string> grammars;
  std::string dir;
  std::string sysroot;
};

class FuzzPlan {
 public:
  // Throws if the one command cannot be found, or no utility of the suite.
  explicit FuzzPlan(const FuzzRequest& request);

  std::deque<FuzzSubject> subjects;
  RunDescription description;

 private:
  const Grammar* grammar(const std::string& name);
  void add(const Utility& utility, bool is_catalogued);
  void add_command();
  void add_suite();
  void describe();

  const FuzzRequest& request_;
  std::filesystem::path system_root_ = "/";
  std::map<std::string, Grammar> grammars_;
};

}  // namespace robust
