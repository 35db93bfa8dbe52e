// The groups in which reports show targets and findings.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "classifiers/rates.h"
#include "reports/results.h"

namespace robust {

using Findings = std::vector<const Finding*>;

// Items with the same key, unless it is empty, stand together at the place of the first.
template <typename Item, typename KeyOf>
std::vector<std::vector<const Item*>> gathered(const std::vector<Item>& items, const KeyOf& key_of) {
  std::vector<std::vector<const Item*>> groups;
  std::map<std::string, size_t> places;
  for (const Item& item : items) {
    const std::string key = key_of(item);
    const size_t place = key.empty() ? groups.size() : places.try_emplace(key, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(&item);
  }
  return groups;
}

std::vector<Findings> findings_by_cause(const Results& results);  // Defects first.
std::map<std::string, Findings> findings_by_target(const Results& results);

// Whether its failure rate counts towards that of its header.
bool is_rated_by_header(const std::string& target, const std::string& header);

Rates overall_rates(const Results& results);
std::map<std::string, Rates> rates_by_header(const Results& results);  // Of the targets that have one.

}  // namespace robust
