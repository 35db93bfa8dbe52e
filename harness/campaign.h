// What `run`, `fuzz` and `inject` share: options, the results file, workers, Ctrl-C, progress, the ending.
//
//   Campaign campaign(options, description);
//   campaign.expect(cases_left);
//   campaign.work([&](unsigned) {
//     Sandbox sandbox(...);
//     const std::stop_callback kill(campaign.stop_token(), [&] { sandbox.kill(); });
//     while (!campaign.stopping() && ...) campaign.add(next_batch());
//   });
//   return campaign.end();
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "harness/capacity.h"
#include "harness/command_line.h"
#include "reports/results.h"
#include "reports/store.h"

namespace robust {

// Set a job's own defaults for `timeout` and `memory` before declare().
struct CampaignOptions {
  std::string output;
  bool overwrite = false;
  bool resume = false;
  unsigned jobs = available_capacity().jobs(0);
  std::uint64_t seed = 1;
  Shard shard;
  std::chrono::milliseconds timeout{0};
  std::uint64_t memory = 0;
  std::vector<std::string> env;   // As typed: NAME or NAME=VALUE.
  std::vector<std::string> read;  // As typed.
  std::string baseline;
  std::vector<std::string> fail_on;

  void declare(Options& options);

  std::vector<std::string> environment() const;         // NAME=VALUE for each --env.
  std::vector<std::filesystem::path> readable() const;  // Absolute. Throws if one does not exist.
};

class Campaign {
 public:
  // Opens the baseline, and creates or resumes the results file. It fills in the shard, the settings of
  // the options above, and this machine's kernel and architecture where `run` leaves them empty.
  Campaign(const CampaignOptions& options, RunDescription run);
  Campaign(const Campaign&) = delete;
  Campaign& operator=(const Campaign&) = delete;
  ~Campaign();  // Without end(), the results stay unfinished and can be resumed; empty ones are removed.

  Store& store();
  const std::filesystem::path& path() const;
  const Results* baseline() const;  // Null without --baseline, or if that is a list of accepted findings.

  // Whether the batch is this shard's and is not done yet.
  bool is_due(std::uint64_t batch_number) const;
  // Stores the batch and advances the progress bar. Once stopping(), it drops the batch, whose cases may
  // have died of the stop; store().add() takes one regardless.
  void add(Batch batch);

  // What is left to do from now on, for the bar and the time left. With both, the nearer end counts.
  void expect(std::uint64_t cases);
  void expect(std::chrono::milliseconds time);
  // Counts cases that are done but in no batch yet, so that the bar moves. add() does not count them again.
  void advance(std::uint64_t cases);
  void status(std::string text);      // Shown beside the bar: "412 blocks, 3 findings".
  void say(const std::string& line);  // A line on stderr that does not garble the bar.

  // Runs `worker` on --jobs threads, numbered from 0, and waits for them. The first exception stops the
  // others and is rethrown; those thrown once stopping() are ignored. It may be called several times.
  void work(const std::function<void(unsigned worker)>& worker);
  // Ctrl-C, SIGTERM, SIGHUP or a worker's exception. Kill sandboxes from a std::stop_callback.
  bool stopping() const;
  std::stop_token stop_token() const;

  // Closes the results (as finished, unless stopping), prints the summary, applies the gates, and returns
  // the exit status. After Ctrl-C it says how to resume.
  int end();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace robust
