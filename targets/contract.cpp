#include "targets/contract.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace robust {

std::string_view name_of(Clause::Kind kind) {
  static constexpr std::array<std::string_view, 15> names{
      "undefined",  "shall_fail", "may_fail",  "shall_succeed", "blocks",
      "may_block",  "slow",       "may_raise", "ends",          "ensures",
      "on_failure", "always",     "reference", "cause",         "documented"};
  return names.at(static_cast<size_t>(kind));
}

std::string to_text(const Clause& clause) {
  std::string text = fmt::format("{}.{}", name_of(clause.kind), clause.name);
  if (!clause.names.empty()) text += fmt::format(" with {}", fmt::join(clause.names, " or "));
  if (clause.when) text += " when " + to_text(clause.when);
  if (clause.that) text += ": " + to_text(clause.that);
  if (clause.kind == Clause::Kind::reference) {
    text += fmt::format(": within {} ulps of {}", clause.reference.ulps, clause.reference.name);
  }
  return text;
}

std::string clause_name(const Contract& contract, const Clause& clause) {
  return fmt::format("{}{}{}.{}", contract.form, contract.form.empty() ? "" : "/", name_of(clause.kind),
                     clause.name);
}

std::vector<std::string> in_include_order(const std::set<std::string>& headers,
                                          const std::vector<std::string>& first) {
  std::vector<std::string> ordered(headers.begin(), headers.end());
  std::ranges::stable_sort(ordered, {},
                           [&](const std::string& header) { return std::ranges::find(first, header); });
  return ordered;
}

std::string setup_text(const Contract& contract) {
  std::string text;
  for (const std::string& call : contract.setup) text += fmt::format("  {};\n", call);
  return text;
}

ClauseSet clauses_of(const Contract& contract, Clause::Kind kind) {
  ClauseSet set = 0;
  for (size_t i = 0; i < contract.clauses.size(); ++i) {
    if (contract.clauses[i].kind == kind) set |= only_clause(i);
  }
  return set;
}

}  // namespace robust
