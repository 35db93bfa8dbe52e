// A stand-in for a default Docker container on an older kernel.
#pragma once

#include "tests/testing.h"

namespace robust::testing {

// The words to put before a command so that it is refused namespaces, and sees that version of Landlock. They
// name files in `folder`, which any user may then read.
inline std::vector<std::string> locked_down(const std::filesystem::path& folder, int landlock_abi = 4) {
  const std::string abi = std::to_string(landlock_abi);
  const std::filesystem::path refuse =
      compile("sandbox/without_namespaces.c", folder / "refuse", {"-lseccomp"});
  const std::filesystem::path older = compile("sandbox/older_landlock.c", folder / ("landlock" + abi + ".so"),
                                              {"-shared", "-fPIC", "-DABI=" + abi});
  for (const auto& path : {folder, refuse, older})
    std::filesystem::permissions(path, std::filesystem::perms{0755});
  return {"env", "LD_PRELOAD=" + older.string(), refuse};
}

}  // namespace robust::testing
