// The field with a prime power of elements. They are numbered from 0, and 0 and 1 are themselves.
#pragma once

#include "typevalues/covering/space.h"

namespace robust::covering {

size_t prime_power_from(size_t least);

class FiniteField {
 public:
  explicit FiniteField(size_t order);

  size_t order() const { return order_; }
  Pick sum(Pick left, Pick right) const { return sums_[left * order_ + right]; }
  Pick product(Pick left, Pick right) const { return products_[left * order_ + right]; }
  Pick negative(Pick element) const { return product(element, minus_one_); }
  Pick dot(const Row& left, const Row& right) const {
    Pick total = 0;
    for (size_t at = 0; at < left.size(); ++at) total = sum(total, product(left[at], right[at]));
    return total;
  }

 private:
  Row powers_of_x(Pick overflow) const;

  size_t order_;
  size_t prime_;
  Pick minus_one_;
  std::vector<Pick> sums_;
  std::vector<Pick> products_;
};

// The `count` lowest digits of a number, the lowest first.
Row digits_of(size_t number, size_t base, size_t count);
size_t power(size_t base, size_t exponent);  // It saturates at 2^40.

}  // namespace robust::covering
