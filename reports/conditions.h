// Which of the conditions that were derived from each contract no case reached.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "reports/results.h"
#include "reports/store.h"

namespace robust {

struct Conditions {
  std::uint64_t derived = 0;
  std::vector<std::string> unreached;  // "shall_fail.closed: fd.open is never false"
};

// `contract` is "NAME" or "NAME/FORM". Any batch may report on it.
void put_conditions(Store& store, const std::string& contract, std::uint64_t batch, const Conditions& found);

// By contract. A condition is unreached if no batch reached it.
std::map<std::string, Conditions> conditions_in(const Results& results);

}  // namespace robust
