// A sequence as straight-line C, with the model's values written in, for a reproducer.
#pragma once

#include <list>
#include <string>

#include "targets/machines/machine.h"

namespace robust {

struct SequenceText {
  std::string prelude;    // Statements: the objects, the start, and all steps but the last.
  Contract last;          // It stands for the machine, and has the headers and libraries of all the steps.
  std::list<Type> types;  // Some that its parameters have.
};

SequenceText sequence_text(const Machine& machine, const Sequence& sequence);

}  // namespace robust
