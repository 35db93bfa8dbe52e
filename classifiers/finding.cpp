#include "classifiers/finding.h"

#include <fmt/core.h>

#include "typevalues/random.h"

namespace robust {

std::string finding_id(std::string_view target, Class graded, std::string_view broken) {
  const std::string key = fmt::format("{}\n{}\n{}", target, name_of(graded), broken);
  return fmt::format("{:010x}", hash_of(key) >> 24);
}

}  // namespace robust
