#include "reports/conditions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace robust {
namespace {

// A blob is named "conditions/CONTRACT BATCH". It holds the count, and then a line for each unreached one.
constexpr std::string_view prefix = "conditions/";

}  // namespace

void put_conditions(Store& store, const std::string& contract, std::uint64_t batch, const Conditions& found) {
  store.put_blob(fmt::format("{}{} {}", prefix, contract, batch),
                 fmt::format("{}\n{}", found.derived, fmt::join(found.unreached, "\n")));
}

std::map<std::string, Conditions> conditions_in(const Results& results) {
  std::map<std::string, Conditions> all;
  for (const auto& [name, content] : results.blobs(std::string(prefix))) {
    Conditions own;
    std::istringstream lines(content);
    lines >> own.derived >> std::ws;
    for (std::string line; std::getline(lines, line);) own.unreached.push_back(line);
    own.derived = std::max<std::uint64_t>(own.derived, own.unreached.size());
    const auto [entry, is_first] =
        all.try_emplace(name.substr(prefix.size(), name.rfind(' ') - prefix.size()), own);
    const std::set<std::string> still(own.unreached.begin(), own.unreached.end());
    std::erase_if(entry->second.unreached, [&](const std::string& line) { return !still.contains(line); });
  }
  return all;
}

}  // namespace robust
