// Holds the results of a mathematical function against MPFR or MPC. docs/mathematics.md gives the rules.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "classifiers/real.h"

namespace robust {

// It remembers what it has computed, so each thread needs its own.
class MathReference {
 public:
  // `arguments` counts the function's own, and may count one more: the rounding direction (0 to nearest,
  // 1 toward zero, 2 upward, 3 downward). With `ulps` 0, results must be correctly rounded.
  // Throws for an unknown name or a wrong count.
  MathReference(const std::string& name, std::size_t arguments, std::size_t results, double ulps);
  MathReference(MathReference&&) noexcept;
  MathReference& operator=(MathReference&&) noexcept;
  ~MathReference();

  bool agrees(std::span<const Real> of, std::span<const Real> gives);

 private:
  class Judge;
  std::unique_ptr<Judge> judge_;
};

}  // namespace robust
