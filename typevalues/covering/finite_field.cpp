// An element is a polynomial in x, whose coefficients are the digits of its number in base `prime_`.
#include "typevalues/covering/finite_field.h"

#include <algorithm>

namespace robust::covering {
namespace {

size_t least_factor(size_t number) {
  size_t factor = 2;
  while (number % factor != 0) ++factor;
  return factor;
}

}  // namespace

size_t prime_power_from(size_t least) {
  for (size_t number = std::max<size_t>(least, 2);; ++number) {
    size_t rest = number;
    for (const size_t prime = least_factor(number); rest % prime == 0;) rest /= prime;
    if (rest == 1) return number;
  }
}

FiniteField::FiniteField(size_t order)
    : order_(order),
      prime_(least_factor(order)),
      minus_one_(static_cast<Pick>(prime_ - 1)),
      sums_(order * order),
      products_(order * order) {
  for (size_t left = 0; left < order; ++left) {
    for (size_t right = 0; right < order; ++right) {
      const size_t higher = sums_[left / prime_ * order + right / prime_];
      sums_[left * order + right] = static_cast<Pick>(higher * prime_ + (left + right) % prime_);
    }
  }
  // Some polynomial is primitive: the powers of x are then all the elements but 0.
  Row powers;
  for (Pick overflow = 1; powers.size() != order - 1; ++overflow) powers = powers_of_x(overflow);
  for (size_t left = 0; left < powers.size(); ++left) {
    for (size_t right = 0; right < powers.size(); ++right)
      products_[powers[left] * order + powers[right]] = powers[(left + right) % powers.size()];
  }
}

// Until they come back to 1, if the first power that has no digit of its own equals `overflow`.
Row FiniteField::powers_of_x(Pick overflow) const {
  Row powers;
  Pick element = 1;
  do {
    powers.push_back(element);
    const size_t shifted = element * prime_;
    element = static_cast<Pick>(shifted % order_);
    for (size_t times = shifted / order_; times > 0; --times) element = sum(element, overflow);
  } while (element != 1 && powers.size() < order_);
  return powers;
}

Row digits_of(size_t number, size_t base, size_t count) {
  Row digits(count);
  for (size_t at = 0; at < count; ++at, number /= base) digits[at] = static_cast<Pick>(number % base);
  return digits;
}

size_t power(size_t base, size_t exponent) {
  size_t result = 1;
  for (; exponent > 0; --exponent) result = std::min(result * base, size_t{1} << 40);
  return result;
}

}  // namespace robust::covering
