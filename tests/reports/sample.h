// A made-up run whose every verdict is known: three functions of two parameters, a batch for each `fd`.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "reports/store.h"

namespace robust::sample {

inline const std::vector<std::string> functions{"peek", "poke", "prod"};
inline const std::vector<std::string> fds{"open", "closed", "path_only", "pipe"};
inline const std::vector<std::string> bufs{"small", "large", "null"};
inline constexpr std::uint64_t batch_count = 12;
inline constexpr std::uint64_t case_count = 36;

struct Verdict {
  Expected expected = Expected::succeed;
  Class graded = Class::pass;
  std::string outcome = "ok";
  std::string cause;
};

// Changes the verdict of a case.
using Fault =
    std::function<void(const std::string& function, const std::string& fd, const std::string& buf, Verdict&)>;

// Besides, a null `buf` is undefined, and aborts.
inline void peek_swallows_path_only(const std::string& function, const std::string& fd,
                                    const std::string& buf, Verdict& verdict) {
  if (function == "peek" && fd == "path_only" && buf != "null")
    verdict = {Expected::fail, Class::silent, "ok"};
}
inline void no_fault(const std::string&, const std::string&, const std::string&, Verdict&) {}

inline std::string defect_id() { return finding_id("peek", Class::silent, "clause"); }

inline RunDescription description(const std::string& libc = "libc 1") {
  RunDescription run{"run",
                     "sample",
                     {{"--strength", "2"}},
                     {"6.1.0", libc, "x86_64", "namespaces", {{"/lib/libc.so", libc}}}};
  for (const std::string& name : functions) run.targets.push_back({name, "sample.h", {"bad_fd", "never"}});
  run.targets.push_back({"gone", "sample.h", {}, "not in this library"});
  return run;
}

inline Batch batch(std::uint64_t number, const Fault& fault = peek_swallows_path_only) {
  Batch made{number, functions.at(number / fds.size()), "", {{"fd", fds}, {"buf", bufs}}};
  const std::string& fd = fds[number % fds.size()];
  if (fd == "closed") made.exercised = {"bad_fd"};
  for (size_t place = 0; place < bufs.size(); ++place) {
    const std::string& buf = bufs[place];
    Verdict verdict;
    if (fd == "closed" || fd == "path_only") verdict = {Expected::fail, Class::pass, "EBADF"};
    if (buf == "null") verdict = {Expected::undefined, Class::abort, "SIGSEGV"};
    fault(made.target, fd, buf, verdict);
    made.picks.push_back(static_cast<std::uint16_t>(number % fds.size()));
    made.picks.push_back(static_cast<std::uint16_t>(place));
    made.cases.push_back(
        {verdict.expected, verdict.graded, static_cast<std::uint16_t>(made.outcomes.size())});
    made.outcomes.push_back(verdict.outcome);
    if (!is_failure(verdict.graded)) continue;
    const bool defect = verdict.expected != Expected::undefined;
    const std::string id = finding_id(made.target, verdict.graded, defect ? "clause" : "undefined");
    const std::string example = "fd=" + fd + " buf=" + buf;
    if (made.findings.empty() || made.findings.back().id != id) {
      made.findings.push_back(
          {.id = id,
           .target = made.target,
           .graded = verdict.graded,
           .defect = defect,
           .cause = verdict.cause,
           .detail = "gave " + verdict.outcome,
           .clause = "shall fail",
           .source = "the sample",
           .excuse = defect ? "" : "undefined",
           .example = example,
           .reproducer = {{"run.sh", "#!/bin/sh\nexit 1\n"}, {"case.c", "// " + example}}});
    }
    ++made.findings.back().cases;
    made.cases.back().finding = static_cast<std::uint16_t>(made.findings.size() - 1);
  }
  return made;
}

inline std::filesystem::path write(const std::filesystem::path& path,
                                   const Fault& fault = peek_swallows_path_only,
                                   const RunDescription& run = description()) {
  Store store(path, run, Store::Opening::overwrite);
  for (std::uint64_t number = 0; number < batch_count; ++number) {
    if (run.shard.owns(number)) store.add(batch(number, fault));
  }
  store.close(true);
  return path;
}

}  // namespace robust::sample
