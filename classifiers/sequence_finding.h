// Turns the finding of a sequence's last call into that of the sequence.
#pragma once

#include "classifiers/call_finding.h"
#include "targets/machines/machine.h"

namespace robust {

// Of two simplest sequences that fail alike: whether the second needs all the kinds of step that the first
// does, and those are too many for chance. Their findings are then shown as one.
bool is_akin(const Machine& machine, const Sequence& simpler, const Sequence& other);

// `sequence` is as simple as it gets, and ends with the step of `of_call`, which `breach` names. `kin` is the
// simplest to which it is akin, or else itself.
Finding sequence_finding(const Machine& machine, const Sequence& sequence, const Sequence& kin,
                         const CallVerdict& verdict, Finding of_call, const std::string& breach);

// What names the cause of this failure whatever steps led to it, so that only one example need be shrunk.
// Empty if it is those steps that tell one cause from another.
std::string known_cause(const Step& step, const CallVerdict& verdict, const std::string& breach);

}  // namespace robust
