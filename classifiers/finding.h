// A finding: the failing cases of one target that share a cause.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "classifiers/verdict.h"

namespace robust {

struct Finding {
  std::string id;
  std::string target;
  Class graded = Class::pass;
  bool defect = false;
  std::uint64_t cases = 0;
  std::string cause;   // Findings of several targets with the same cause, if it is not empty, are shown once.
  std::string when;    // "fd is path_only". Left empty, it is worked out from the cases.
  std::string detail;  // "returned a stream; shall fail with EBADF"
  std::string site;    // A symbol, or module+offset.
  std::string clause;  // The clause as the contract states it.
  std::string source;  // Where the clause comes from: "POSIX.1-2024 fdopendir, ERRORS".
  std::string excuse;  // Why it is no defect: "undefined", or what the profile documents, with its source.
  std::string example;                            // One case, by its values' names.
  std::map<std::string, std::string> reproducer;  // File name to content, `run.sh` among them.
  std::string stack;                              // Of the example, a frame to a line.
  bool suspected = false;  // No defect, but only because it rests on a guess, which `excuse` names.
};

// `broken` names the clause, or the function that crashed: nothing that changes between builds.
std::string finding_id(std::string_view target, Class graded, std::string_view broken);

}  // namespace robust
