// Takes the model out of a step's contract, so that the rest is C: for the runner, or for one place in one
// sequence.
#pragma once

#include <span>

#include "targets/machines/machine.h"

namespace robust {

// The name of an object in the runner, where all machines share one namespace.
std::string runner_name(const MachineObject& object);

// Defines the machine's objects as support variables.
void define_objects(const Machine& machine, Support& support);

// Fills in `compiled` and the holes from `written`. Steps that differ in nothing but the
// model get the same contract, and so are compiled once. Throws std::invalid_argument.
void compile(Step& step, const Machine& machine);

using Quoting = std::string (*)(std::string_view bytes);  // As a C literal.

// The step's contract with the model's values written into it.
Contract settled(const Step& step, const Model::State& before, const Model::State& after, Quoting quoted);

}  // namespace robust
