// One worker's search for inputs that reach new code or make the program fail.
#pragma once

#include "harness/fuzz_triage.h"

namespace robust {

class Search {
 public:
  Search(Bench& bench, std::uint64_t seed) : bench_(bench), subject_(bench.subject), random_(seed) {}

  // Deals with one of the subject's given inputs. False if none is left.
  bool take_given();

  // Follows one strategy for some hundredths of a second, until the subject has had `most_runs`.
  void explore(std::uint64_t most_runs);

 private:
  Strategy next_strategy();
  RunLimits limits_for(size_t size, unsigned flags) const;
  size_t run_batch(const std::vector<Input>& inputs, unsigned flags);
  size_t admit(const Input& input, const Observed& seen, unsigned flags);
  Input trimmed(const Input& input, const std::vector<Block>& blocks, unsigned flags);

  Bench& bench_;
  FuzzSubject& subject_;
  Random random_;
  size_t batch_size_ = 1;
  Stopwatch age_;
  Seconds trimming_{0};
};

}  // namespace robust
