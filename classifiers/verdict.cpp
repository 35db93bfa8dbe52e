#include "classifiers/verdict.h"

#include <algorithm>

namespace robust {
namespace {

constexpr std::array<std::string_view, 8> class_names{"pass",   "catastrophic", "restart", "abort",
                                                      "silent", "hindering",    "not_run", "setup_failed"};
constexpr std::array<std::string_view, 5> expected_names{"succeed", "fail", "either", "block", "undefined"};

}  // namespace

std::string_view name_of(Class graded) { return class_names.at(static_cast<size_t>(graded)); }

std::string_view name_of(Expected expected) { return expected_names.at(static_cast<size_t>(expected)); }

std::optional<Class> class_named(std::string_view name) {
  const auto* found = std::ranges::find(class_names, name);
  if (found == class_names.end()) return std::nullopt;
  return static_cast<Class>(found - class_names.begin());
}

Tally& Tally::operator+=(const Tally& other) {
  for (size_t i = 0; i < counts.size(); ++i) counts.at(i) += other.counts.at(i);
  return *this;
}

std::uint64_t Tally::failures() const {
  std::uint64_t sum = 0;
  for (const Class graded : failure_classes) sum += (*this)[graded];
  return sum;
}

}  // namespace robust
