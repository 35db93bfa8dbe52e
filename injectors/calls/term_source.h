// The C with which a runner weighs a contract's terms in place of making its call.
#pragma once

#include <string>

#include "injectors/calls/call_text.h"
#include "targets/goals/terms.h"

namespace robust {

struct TermSource {
  std::string function;  // Its definition.
  std::string
      weighing;  // A statement that does not return. It uses the variables of `built`, and `rb_defined`.
  ParameterSet built = 0;
  bool is_plain = true;  // No term depends on a value that is not in `built`, or on `rb_defined`.
};

TermSource term_source(const Contract& contract, CallText& text, std::uint32_t number);

}  // namespace robust
