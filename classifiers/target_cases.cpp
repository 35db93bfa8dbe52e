#include "classifiers/target_cases.h"

#include <map>
#include <unordered_map>

namespace robust {
namespace {

// Gives each name its place in a list, in order of first sight.
class Numbering {
 public:
  std::uint32_t number(const std::string& name, std::vector<std::string>& names) {
    const auto [entry, is_new] = numbers_.try_emplace(name, static_cast<std::uint32_t>(names.size()));
    if (is_new) names.push_back(name);
    return entry->second;
  }

  std::vector<std::uint32_t> numbers(const std::vector<std::string>& given, std::vector<std::string>& names) {
    std::vector<std::uint32_t> all;
    all.reserve(given.size());
    for (const std::string& name : given) all.push_back(number(name, names));
    return all;
  }

 private:
  std::unordered_map<std::string, std::uint32_t> numbers_;
};

void append_picks(const Batch& batch, std::vector<Numbering>& values, FormCases& form) {
  const size_t width = batch.parameters.size();
  const size_t start = form.picks.size();
  form.picks.resize(start + batch.picks.size());
  for (size_t column = 0; column < width; ++column) {
    const auto numbers =
        values[column].numbers(batch.parameters[column].values, form.parameters[column].values);
    for (size_t at = column; at < batch.picks.size(); at += width) {
      form.picks[start + at] = numbers[batch.picks[at]];
    }
  }
}

}  // namespace

std::string FormCases::case_name(size_t row) const {
  std::string text;
  append_case_name(row, text);
  return text;
}

void FormCases::append_case_name(size_t row, std::string& text) const {
  if (!name.empty()) text.append("form=").append(name);
  for (size_t column = 0; column < parameters.size(); ++column) {
    if (column > 0 || !name.empty()) text += ' ';
    text += parameters[column].parameter;
    text += '=';
    text += parameters[column].values[picks_of(row)[column]];
  }
}

TargetCases::TargetCases(std::span<const Batch> batches) {
  std::map<std::vector<std::string>, size_t> form_numbers;
  std::vector<std::vector<Numbering>> value_numbers;
  Numbering outcome_numbers;
  Numbering finding_numbers;
  std::map<std::vector<std::string>, std::uint32_t> set_numbers{{{}, 0}};
  for (const Batch& batch : batches) {
    if (batch.cases.empty()) continue;
    std::vector<std::string> shape{batch.form};
    for (const NamedValues& named : batch.parameters) shape.push_back(named.parameter);
    const auto [entry, is_new] = form_numbers.try_emplace(shape, forms.size());
    if (is_new) {
      forms.push_back({.name = batch.form});
      for (const NamedValues& named : batch.parameters) forms.back().parameters.push_back({named.parameter});
      value_numbers.emplace_back(batch.parameters.size());
    }
    FormCases& form = forms[entry->second];
    append_picks(batch, value_numbers[entry->second], form);

    const auto outcome_of = outcome_numbers.numbers(batch.outcomes, outcomes);
    std::vector<std::uint32_t> finding_of;
    finding_of.reserve(batch.findings.size());
    for (const Finding& finding : batch.findings) {
      finding_of.push_back(finding_numbers.number(finding.id, findings));
    }
    std::vector<std::uint32_t> set_of(std::max<size_t>(batch.clause_sets.size(), 1));
    for (size_t at = 0; at < batch.clause_sets.size(); ++at) {
      const auto [known, is_unseen] = set_numbers.try_emplace(batch.clause_sets[at], clause_sets.size());
      if (is_unseen) clause_sets.push_back(known->first);
      set_of[at] = known->second;
    }
    for (const GradedCase& one : batch.cases) {
      form.rows.push_back(
          {one.expected, one.graded, batch.number >= Batch::first_found, outcome_of[one.outcome],
           one.finding == GradedCase::no_finding ? CaseRow::no_finding : finding_of[one.finding],
           set_of[one.clauses]});
    }
  }
}

}  // namespace robust
