// Finds for each failing sequence the simplest one that shows its fault, so that one cause has one form.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "targets/machines/machine.h"

namespace robust {

// Two faults that both need the same so many steps before them are taken to have one cause.
inline constexpr size_t telling_history = 3;

struct SequenceFault {
  size_t place = 0;  // Of the step that went wrong.
  size_t grade = 0;  // Faults of different grades never have one cause.
  size_t mark = 0;   // With the step, it tells one way of going wrong from another.
};

// Of two simplest sequences that fail alike: whether the second needs all that the first does, though in
// another order, more often or beside other steps.
bool is_variant(const Machine& machine, const Sequence& simpler, const Sequence& other);

class Shrinker {
 public:
  using Trial = std::function<std::vector<std::optional<SequenceFault>>(std::span<const Sequence>)>;

  // `trial` is given only sequences that the model allows.
  Shrinker(const Machine& machine, Trial trial);

  // The result fails at its last step, and no longer does without any one or two of the others. Give the
  // shortest sequences first: one whose steps of the kinds of an earlier result fail alike is put down to
  // that.
  Sequence simplest(Sequence sequence, SequenceFault fault);

 private:
  using Candidate = std::vector<Sequence>::const_iterator;
  struct Failing {
    Sequence sequence;  // It ends with the step that goes wrong.
    SequenceFault fault;
  };
  struct Explained {
    Failing core;
    Sequence simplest;
  };

  bool is_simpler(const Sequence& one, const Sequence& other) const;
  const Sequence* explanation(const Failing& failing);
  std::vector<Sequence> substitutions(const Sequence& sequence) const;
  Candidate try_some(Candidate first, Candidate last);
  std::optional<Failing> first_like(const Failing& failing, std::vector<Sequence> candidates);
  bool has_same_cause(const Failing& failing, const Failing& simpler);
  bool improve(Failing& failing, std::vector<Sequence> candidates);

  const Machine& machine_;
  Trial trial_;
  std::vector<size_t> ranks_;  // Of each step: probes are simplest, and then come those written first.
  std::vector<size_t> kinds_;
  std::map<Sequence, std::optional<SequenceFault>> tried_;
  std::vector<Explained> explained_;
};

}  // namespace robust
