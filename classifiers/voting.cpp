#include "classifiers/voting.h"

#include <map>
#include <optional>

#include "classifiers/explanation.h"

namespace robust {
namespace {

enum class Report : std::uint8_t { success, error, none };

Report report_of(const std::string& outcome) {
  if (outcome == "ok") return Report::success;
  // An error's name is in capitals: EBADF, REG_BADPAT.
  const bool is_named =
      !outcome.empty() && !outcome.starts_with("SIG") &&
      outcome.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
  const bool is_error =
      is_named || outcome == "failed" || outcome.starts_with("error ") || outcome.starts_with("exit ");
  return is_error ? Report::error : Report::none;
}

}  // namespace

std::vector<Suspicion> vote(std::span<const TargetCases> systems,
                            std::span<const Counterparts> counterparts) {
  if (systems.size() < 3) return {};
  std::vector<std::vector<Report>> reports;
  for (const TargetCases& system : systems) {
    reports.emplace_back();
    for (const std::string& outcome : system.outcomes) reports.back().push_back(report_of(outcome));
  }
  using Kind = std::pair<size_t, bool>;  // The system, and whether the case is defined.
  const auto outvoted = [&](size_t form, size_t row) -> std::optional<Kind> {
    std::optional<Kind> lone;
    for (size_t system = 0; system < systems.size(); ++system) {
      const CaseRow* one = counterparts[system][form][row];
      if (one == nullptr || (one->graded != Class::pass && one->graded != Class::hindering)) return {};
      const Report report = reports[system][one->outcome];
      if (report == Report::error) continue;
      const bool open = one->expected == Expected::either || one->expected == Expected::undefined;
      if (report == Report::none || lone || !open) return {};
      lone = {system, one->expected == Expected::either};
    }
    return lone;
  };

  const TargetCases& first = systems.front();
  std::map<Kind, Suspicion> by_kind;
  for (size_t form = 0; form < first.forms.size(); ++form) {
    for (size_t row = 0; row < first.forms[form].rows.size(); ++row) {
      const std::optional<Kind> kind = outvoted(form, row);
      if (!kind) continue;
      Suspicion& suspicion = by_kind[*kind];
      if (suspicion.cases++ > 0) continue;
      std::tie(suspicion.system, suspicion.defined) = *kind;
      suspicion.example = first.forms[form].case_name(row);
      for (size_t system = 0; system < systems.size(); ++system) {
        suspicion.outcomes.push_back(systems[system].outcomes[counterparts[system][form][row]->outcome]);
      }
    }
  }
  std::vector<Suspicion> all;
  for (auto& entry : by_kind) {
    Suspicion& suspicion = entry.second;
    suspicion.when = explain(first, [&](size_t form, size_t row) {
      if (outvoted(form, row) == entry.first) return Side::inside;
      const CaseRow* one = counterparts[suspicion.system][form][row];
      return one == nullptr || (suspicion.defined && one->expected == Expected::undefined) ? Side::ignored
                                                                                           : Side::outside;
    });
    all.push_back(std::move(suspicion));
  }
  return all;
}

}  // namespace robust
