// A number as a runner reports it, whatever its machine's floating-point formats.
#pragma once

#include <cstdint>

namespace robust {

struct Real {
  enum class Kind : std::uint8_t { zero, finite, infinite, nan };

  // A finite number is (high * 2^64 + low) * 2^exponent.
  std::uint64_t high = 0;
  std::uint64_t low = 0;
  std::int32_t exponent = 0;
  Kind kind = Kind::zero;
  bool negative = false;
  std::uint8_t digits = 0;  // Of its C type's significand: 24, 53, 64 or 113; 0 for an integer type.
};

}  // namespace robust
