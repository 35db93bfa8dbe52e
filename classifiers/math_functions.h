// The mathematical functions that a `reference` clause can name, in terms of MPFR and MPC.
#pragma once

#include <mpfr.h>

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace robust {

inline constexpr std::size_t most_math_arguments = 4;
inline constexpr std::size_t most_math_results = 2;

struct Evaluation {
  std::array<mpfr_srcptr, most_math_arguments> in{};
  std::array<mpfr_ptr, most_math_results> out{};
  mpfr_rnd_t direction = MPFR_RNDN;  // A function that always rounds one way changes this.

  std::array<int, most_math_results> ternary{};  // As in MPFR: the sign of each result's rounding error.
  // Where a result comes from cancellation, errors are measured as if it had at least this exponent.
  std::optional<mpfr_exp_t> least_scale;
  bool out_of_reach = false;  // The result is a number, but would take too long to compute.
};

struct MathFunction {
  std::string_view name;
  std::size_t arguments;
  std::size_t results;
  void (*evaluate)(Evaluation&);
  bool complex = false;  // The two results are the parts of one number.
};

// Null for an unknown name.
const MathFunction* find_math_function(std::string_view name);

}  // namespace robust
