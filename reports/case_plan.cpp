#include "reports/case_plan.h"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>
#include <unordered_set>

#include "reports/database.h"
#include "reports/terminal_text.h"
#include "typevalues/random.h"
#include "typevalues/toml_file.h"
#include "typevalues/toml_text.h"
#include "typevalues/written_file.h"

namespace robust {
namespace {

PlannedCases parsed(const Toml& written) {
  std::istringstream words(written.text());
  std::string contract;
  words >> contract;
  const size_t slash = std::min(contract.find('/'), contract.size());
  PlannedCases one{
      contract.substr(0, slash), contract.substr(std::min(slash + 1, contract.size())), {}, {{}}};
  bool is_sound = !one.target.empty() && contract.find('=') == std::string::npos;
  for (std::string word; is_sound && words >> word;) {
    const size_t mark = word.find('=');
    is_sound = mark != std::string::npos;
    one.parameters.push_back(word.substr(0, mark));
    one.cases[0].push_back(word.substr(mark + 1));
  }
  if (!is_sound || one.parameters.size() > Batch::most_parameters)
    written.fail("a case is written \"FUNCTION PARAMETER=VALUE ...\"");
  return one;
}

std::uint64_t identity_of(const PlannedCases& one) {
  std::uint64_t identity = hash_of(one.form, hash_of(one.target));
  for (size_t at = 0; at < one.parameters.size(); ++at)
    identity += hash_of(one.cases[0][at], hash_of(one.parameters[at]));
  return identity;
}

}  // namespace

std::string case_plan_text(const std::string& suite, RandomSource random,
                           const std::vector<KeptCase>& cases) {
  std::string text =
      fmt::format("# Cases for `robust run {} --plan`, the best first.\n", terminal_text(suite));
  if (random.count > 0)
    text += fmt::format("random = {{ count = {}, seed = {} }}\n", random.count,
                        static_cast<std::int64_t>(random.seed));
  text += "cases = [\n";
  for (const KeptCase& one : cases) {
    text += fmt::format("  {},{}\n",
                        toml_text(one.values.empty() ? one.contract : one.contract + ' ' + one.values),
                        one.defect.empty() ? "" : "  # defect " + terminal_text(one.defect));
  }
  text += "]\n";
  if (text.size() > max_written_size) {
    throw std::runtime_error(fmt::format(
        "the plan would be larger than the limit of {} MiB: give fewer --successes, or fewer results",
        max_written_size >> 20));
  }
  return text;
}

CasePlan::CasePlan(const std::filesystem::path& path) {
  if (is_database(path))
    throw std::runtime_error(path.string() + " is a results file: `robust reduce` makes a plan of it");
  const Toml file = Toml::read(path);
  const Toml cases = file.at("cases");
  file.allow_only({"random", "cases"});
  if (const auto source = file.find("random")) {
    source->allow_only({"count", "seed"});
    random = {static_cast<std::uint64_t>(source->at("count").integer()),
              static_cast<std::uint64_t>(source->at("seed").integer())};
  }
  digest = Random(random.count).next() + random.seed;
  if (!cases.is_array()) cases.fail("\"cases\" must be a list");
  std::unordered_set<std::uint64_t> known;
  for (const Toml& written : cases.items()) {
    PlannedCases one = parsed(written);
    const std::uint64_t identity = identity_of(one);
    // Plans that were joined by hand may share cases.
    if (!known.insert(identity).second) continue;
    digest = Random(digest).next() + identity;
    const auto shape = [](const PlannedCases& run) { return std::tie(run.target, run.form, run.parameters); };
    if (runs.empty() || shape(runs.back()) != shape(one) || runs.back().cases.size() == PlannedCases::most) {
      runs.push_back(std::move(one));
    } else {
      runs.back().cases.push_back(std::move(one.cases[0]));
    }
  }
  if (runs.empty()) cases.fail("the plan has no case");
}

}  // namespace robust
