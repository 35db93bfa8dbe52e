// DTS's verdict on one run of a service test: what it took for the client to be served.
#pragma once

#include <array>
#include <vector>

#include "classifiers/fault_verdict.h"

namespace robust {

// One run of the client.
struct ServiceAttempt {
  unsigned restarts = 0;  // Of the server, so far.
  bool succeeded = false;
  FileContent answer;
  std::string says;  // The start of its stdout and stderr.
};

struct ServiceRun {
  ProgramRun server;  // The one that had the fault. It is `sleeping` if it still ran when it was stopped.
  std::vector<ServiceAttempt> attempts;  // None is made while the server is not ready.
};

inline constexpr std::array<std::string_view, 4> service_outcomes{"unaffected", "served_after_retry",
                                                                  "served_after_restart", "failed"};

// `answer` is the client's without faults, or nothing if that is unstable.
bool was_served(const ServiceAttempt& attempt, const std::optional<FileContent>& answer);
FaultVerdict classify_service(const std::optional<FileContent>& answer, const ServiceRun& run,
                              const Fault& fault);

}  // namespace robust
