// Hands a machine's sequences to a runner, with what the model says of each step. c/sequence.c is the other
// end.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "classifiers/call_verdict.h"
#include "injectors/calls/survey.h"
#include "targets/machines/machine.h"

namespace robust {

struct SequenceObservation {
  const Step* step = nullptr;  // The last that was begun, which may be the machine's start.
  size_t passed = 0;           // How many of the sequence's steps came before it.
  bool is_lost = false;        // The runner went with it, so the step is only taken to be the last.
  Observation seen;
  std::vector<ClauseSet> applied;  // For each step of the sequence, the clauses that the model gives a say.
};

class SequenceRunner {
 public:
  SequenceRunner(const Machine& machine, const Constants& constants, Survey& survey, Runner& runner);

  // Why the system cannot run this sequence, or "".
  const std::string& why_not(const Sequence& sequence) const;
  std::vector<SequenceObservation> run(std::span<const Sequence> sequences, Isolation isolation,
                                       unsigned haste);
  std::span<const Choice* const> values_of(const Step& step) const { return prepared_of(step).values; }

 private:
  struct Prepared {
    std::uint32_t contract = 0;
    std::string why_not;
    std::vector<const Choice*> values;
  };
  class Encoder;

  Prepared prepare(const Step& step, Survey& survey);
  const Prepared& prepared_of(const Step& step) const;

  const Machine& machine_;
  const Constants& constants_;
  Runner& runner_;
  std::deque<Choice> choices_;
  Prepared start_;
  std::vector<Prepared> steps_;
  std::vector<Subject::Parameter> parameters_;  // The sequences, and then the settings that come first.
};

}  // namespace robust
