// A copy of `robust` as `cmake --install` makes it, which knows nothing of the checkout.
#pragma once

#include <stdexcept>

#include "tests/testing.h"

namespace robust::testing {

inline const std::filesystem::path& installation() {
  static const TemporaryFolder prefix;
  if (!std::filesystem::exists(prefix / "bin")) {
    const ToolOutput installing =
        run_tool({"cmake", "--install", robust_program().parent_path(), "--prefix", prefix.path()});
    if (installing.status != 0) throw std::runtime_error(installing.err);
  }
  return prefix.path();
}

}  // namespace robust::testing
