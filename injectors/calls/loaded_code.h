// The files that a runner has mapped, as its greeting lists them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "classifiers/call_finding.h"
#include "injectors/calls/other_system.h"
#include "injectors/calls/runner.h"

namespace robust {

class LoadedCode {
 public:
  struct Object {
    std::filesystem::path inside;
    std::filesystem::path host;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  LoadedCode(const Greeting& greeting, const Launch& launch);

  // Without the runner itself. The C library is first.
  const std::vector<Object>& libraries() const { return libraries_; }
  const std::string& libc_name() const { return libc_name_; }  // "glibc 2.36"
  CrashSite site_of(std::uint64_t instruction) const;
  // Throws unless the C library, and every other library that `system` has, was loaded from there.
  void check_origin(const OtherSystem& system, const std::filesystem::path& preload) const;

 private:
  std::vector<Object> libraries_;
  std::string libc_name_;
};

}  // namespace robust
