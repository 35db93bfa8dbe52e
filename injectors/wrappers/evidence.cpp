#include "injectors/wrappers/evidence.h"

#include <algorithm>

#include "targets/condition_walk.h"

namespace robust {
namespace {

using Kind = Clause::Kind;
// For each parameter, its values in defined cases, and in successful ones that only a guess leaves undefined.
using Innocents = std::vector<std::set<std::string>>;

bool is_of(const Batch& batch, const Contract& contract) {
  return batch.form == contract.form && !batch.clause_sets.empty() &&
         std::ranges::equal(batch.parameters, contract.parameters, {}, &NamedValues::parameter,
                            &Parameter::name);
}

size_t pick(const Batch& batch, size_t row, size_t parameter) {
  return batch.picks[row * batch.parameters.size() + parameter];
}

const std::string& value_of(const Batch& batch, size_t row, size_t parameter) {
  return batch.parameters[parameter].values[pick(batch, row, parameter)];
}

Innocents innocents_of(const Contract& contract, std::span<const Batch> batches) {
  Innocents innocents(contract.parameters.size());
  std::set<std::string> guesses;
  for (const Clause& clause : contract.clauses) {
    if (clause.kind == Kind::undefined && clause.guess) guesses.insert(clause_name(contract, clause));
  }
  for (const Batch& batch : batches) {
    if (!is_of(batch, contract)) continue;
    std::vector<size_t> good_rows;
    for (size_t row = 0; row < batch.cases.size(); ++row) {
      const GradedCase& graded = batch.cases[row];
      const auto is_guess = [&](const std::string& name) { return guesses.contains(name); };
      const bool is_good = graded.expected != Expected::undefined
                               ? !is_harm(graded.graded, false)
                               : graded.graded == Class::pass && batch.outcomes[graded.outcome] == "ok" &&
                                     std::ranges::any_of(batch.clause_sets[graded.clauses], is_guess);
      if (is_good) good_rows.push_back(row);
    }
    for (size_t parameter = 0; parameter < innocents.size(); ++parameter) {
      const std::vector<std::string>& values = batch.parameters[parameter].values;
      std::vector<bool> seen(values.size());
      for (const size_t row : good_rows) seen[pick(batch, row, parameter)] = true;
      for (size_t i = 0; i < values.size(); ++i) {
        if (seen[i]) innocents[parameter].insert(values[i]);
      }
    }
  }
  return innocents;
}

bool is_pointer(const Type& type) { return sort_of(type.c) == Sort::pointer || type.fact_named("null"); }

bool is_null(const Type& type, const std::string& name) {
  const auto value = std::ranges::find(type.values, name, &Value::name);
  if (value == type.values.end() || !is_pointer(type)) return false;
  const size_t cast_end = value->make.starts_with('(') ? value->make.find(')') + 1 : 0;
  const std::vector<CToken> tokens = c_tokens(std::string_view(value->make).substr(cast_end));
  return tokens.size() == 1 && (tokens[0].text == "NULL" || tokens[0].text == "0");
}

class Scales {
 public:
  Scales(const Contract& contract, std::span<const Batch> batches)
      : contract_(contract), innocents_(innocents_of(contract, batches)) {
    for (size_t i = 0; i < contract.clauses.size(); ++i) {
      const Clause& clause = contract.clauses[i];
      named_.push_back(parameters_in(clause.when));
      if (clause.kind == Kind::undefined || clause.kind == Kind::shall_fail)
        numbers_[clause_name(contract, clause)] = i;
    }
  }

  void add(const Batch& batch) {
    std::vector<std::vector<size_t>> sets;
    for (const std::vector<std::string>& names : batch.clause_sets) {
      std::vector<size_t>& set = sets.emplace_back();
      for (const std::string& name : names) {
        if (const auto number = numbers_.find(name); number != numbers_.end()) set.push_back(number->second);
      }
    }
    for (size_t row = 0; row < batch.cases.size(); ++row) {
      const GradedCase& graded = batch.cases[row];
      const std::string& outcome = batch.outcomes[graded.outcome];
      evidence_.has_failed |= graded.graded == Class::pass && outcome != "ok";
      for (const size_t clause : sets[graded.clauses]) {
        if (graded.graded == Class::pass) evidence_.clauses[clause].passing_outcomes.insert(outcome);
        if (graded.graded == Class::pass && outcome == "ok" &&
            others_are_innocent(batch, row, named_[clause])) {
          evidence_.clauses[clause].has_worked = true;
          add_nulls(batch, row, clause, evidence_.clauses[clause].working_nulls);
        }
        if (is_harm(graded.graded, graded.expected == Expected::undefined)) add_harm(batch, row, clause);
      }
    }
  }

  RunEvidence finish() {
    std::erase_if(evidence_.clauses, [](const auto& entry) { return entry.second.findings.empty(); });
    for (size_t parameter = 0; parameter < contract_.parameters.size(); ++parameter) {
      if (is_pointer(*contract_.parameters[parameter].type) && !harmful_nulls_.contains(parameter))
        evidence_.harmless_nulls.insert(parameter);
    }
    return std::move(evidence_);
  }

 private:
  void add_harm(const Batch& batch, size_t row, size_t clause) {
    ClauseEvidence& evidence = evidence_.clauses[clause];
    if (const std::uint16_t finding = batch.cases[row].finding; finding != GradedCase::no_finding)
      evidence.findings.insert(batch.findings[finding].id);
    // An odd number is no reason to doubt a clause, though it is one to doubt that a null pointer did harm.
    std::set<size_t> excused = named_[clause];
    for (size_t parameter = 0; parameter < innocents_.size(); ++parameter) {
      if (sort_of(contract_.parameters[parameter].type->c) == Sort::number) excused.insert(parameter);
    }
    evidence.is_to_blame |= others_are_innocent(batch, row, excused);
    if (!others_are_innocent(batch, row, named_[clause])) return;
    evidence.is_about_a_pair |= others_are_innocent(batch, row, {});
    add_nulls(batch, row, clause, harmful_nulls_);
  }

  bool others_are_innocent(const Batch& batch, size_t row, const std::set<size_t>& named) const {
    for (size_t parameter = 0; parameter < innocents_.size(); ++parameter) {
      const std::set<std::string>& innocent = innocents_[parameter];
      if (!named.contains(parameter) && !innocent.empty() &&
          !innocent.contains(value_of(batch, row, parameter)))
        return false;
    }
    return true;
  }

  void add_nulls(const Batch& batch, size_t row, size_t clause, std::set<size_t>& parameters) {
    for (const size_t parameter : named_[clause]) {
      if (is_null(*contract_.parameters[parameter].type, value_of(batch, row, parameter)))
        parameters.insert(parameter);
    }
  }

  const Contract& contract_;
  Innocents innocents_;
  std::map<std::string, size_t> numbers_;
  std::vector<std::set<size_t>> named_;  // The parameters of each clause.
  std::set<size_t> harmful_nulls_;
  RunEvidence evidence_;
};

}  // namespace

bool is_harm(Class graded, bool undefined) {
  return graded == Class::abort || graded == Class::restart || graded == Class::catastrophic ||
         (graded == Class::silent && undefined);
}

RunEvidence weigh(const Contract& contract, std::span<const Batch> batches) {
  Scales scales(contract, batches);
  for (const Batch& batch : batches) {
    if (is_of(batch, contract)) scales.add(batch);
  }
  return scales.finish();
}

}  // namespace robust
