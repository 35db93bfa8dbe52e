// What guides an entry point's search: each library's own instrumentation, or else breakpoints in its code.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "injectors/calls/loaded_code.h"
#include "sandbox/descriptor.h"

namespace robust {

struct Guidance {
  Descriptor code;                        // An `entry_code`.
  std::vector<std::string> instrumented;  // These two hold the libraries' names.
  std::vector<std::string> with_breakpoints;
};

// Of the suite's own libraries, or of the C library for functions that have none. `cover` holds the starts of
// further names.
Guidance guidance_for(const LoadedCode& loaded, std::span<const Contract> contracts,
                      const std::vector<std::string>& cover, bool is_blind);

}  // namespace robust
