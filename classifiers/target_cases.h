// All the listed cases of one target, with one numbering of values, outcomes and findings.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "classifiers/batch.h"

namespace robust {

struct CaseRow {
  static constexpr std::uint32_t no_finding = 0xffffffff;

  Expected expected;
  Class graded;
  bool found;                 // See Batch::first_found.
  std::uint32_t outcome;      // Index into TargetCases::outcomes.
  std::uint32_t finding;      // Index into TargetCases::findings.
  std::uint32_t clauses = 0;  // Index into TargetCases::clause_sets.
};

// The cases that have the same parameters.
struct FormCases {
  std::string name;
  std::vector<NamedValues> parameters;
  std::vector<std::uint32_t> picks;
  std::vector<CaseRow> rows;

  std::span<const std::uint32_t> picks_of(size_t row) const {
    return std::span(picks).subspan(row * parameters.size(), parameters.size());
  }
  std::string case_name(size_t row) const;  // "fd=closed buf=null count=one"
  void append_case_name(size_t row, std::string& text) const;
};

struct TargetCases {
  TargetCases() = default;
  explicit TargetCases(std::span<const Batch> batches);

  std::vector<FormCases> forms;
  std::vector<std::string> outcomes;
  std::vector<std::string> findings;                      // Their ids.
  std::vector<std::vector<std::string>> clause_sets{{}};  // The first is the empty one.
};

}  // namespace robust
