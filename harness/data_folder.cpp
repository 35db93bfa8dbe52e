#include "harness/data_folder.h"

#include <stdexcept>

namespace robust {

std::filesystem::path data_folder() {
  const std::filesystem::path beside = std::filesystem::canonical("/proc/self/exe").parent_path();
  for (const char* place : {"data", INSTALLED_DATA}) {
    if (std::filesystem::exists(beside / place / "typevalues"))
      return std::filesystem::canonical(beside / place);
  }
  throw std::runtime_error("the data folder " + (beside / INSTALLED_DATA).lexically_normal().string() +
                           " is missing: install robust again");
}

}  // namespace robust
