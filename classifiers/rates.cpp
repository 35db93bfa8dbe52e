#include "classifiers/rates.h"

#include "targets/contract.h"

namespace robust {

void Rates::add(std::string_view name, const Tally& target) {
  tally_ += target;
  if (target.cases() == 0) return;
  ++(is_property(name) ? properties_ : is_machine(name) ? machines_ : targets_);
  if (!is_function(name)) return;
  for (size_t graded = 0; graded < sums_.size(); ++graded) {
    sums_.at(graded) += static_cast<double>(target.counts.at(graded)) / static_cast<double>(target.cases());
  }
}

double Rates::of(Class graded) const {
  return targets_ == 0 ? 0 : sums_.at(static_cast<size_t>(graded)) / static_cast<double>(targets_);
}

double Rates::of_failure() const {
  double rate = 0;
  for (const Class graded : failure_classes) rate += of(graded);
  return rate;
}

}  // namespace robust
