// The command line of `robust inject`.
#pragma once

#include "harness/campaign.h"
#include "injectors/inject/plan.h"
#include "injectors/inject/reproducer.h"

namespace robust::inject {

// The finding that a reproducer looks for.
struct Sought {
  std::string id;
  Class graded = Class::pass;
  std::uint32_t occurrence = 0;
};

struct InjectOptions {
  CampaignOptions campaign;
  std::vector<std::string> command;
  std::string program;
  std::string scenario;
  std::string suite;
  std::vector<std::string> only;
  std::string folder;
  std::string place;
  std::string input;
  std::string check;
  std::uint64_t status = 0;
  std::vector<std::string> families;
  std::vector<std::string> ignored;
  Selection selection;
  std::vector<std::string> flips;
  std::uint64_t runs = 200;
  std::vector<std::string> load;
  std::optional<Sought> sought;

  void declare(Options& options);

  // Reads the files that the options name, and fills in `families`. Throws if the options contradict.
  Subject load_subject();
  std::map<std::string, std::string> settings() const;
  ReproducerWriter reproducer_writer(const Rig& rig, const std::vector<FileEvent>& history) const;
};

std::filesystem::path fault_data();

}  // namespace robust::inject
