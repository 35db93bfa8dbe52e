// Puts a failed call into words.
#pragma once

#include <string>

#include "classifiers/call_verdict.h"
#include "classifiers/finding.h"

namespace robust {

// Finding::excuse of a failure in a call that the contract leaves undefined.
inline constexpr std::string_view undefined_excuse = "undefined";

struct CrashSite {
  std::string function;  // Empty where the library has no name for it.
  std::string place;     // module+offset
  // The names inside the C library come and go with its debugging package, so no id may rest on them.
  bool in_c_library = false;
};

// Without its count, example and reproducer.
Finding call_finding(const CallJudge& judge, const CallVerdict& verdict, const Observation& seen,
                     const CrashSite& site);

}  // namespace robust
