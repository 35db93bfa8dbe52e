// What fuzzing keeps in the results file: cases, findings with their examples, and the corpus.
#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "harness/campaign.h"
#include "injectors/fuzz/input.h"

namespace robust {

// How a case is listed in the results. Without a parameter it is only counted, unless it is a new finding.
struct CaseName {
  std::string form;
  std::string parameter;
  std::string value;
};

// An input that is given rather than made: a baseline's example, a seed, or part of an earlier corpus.
struct GivenInput {
  Input input;
  CaseName name;
};

inline bool has_listed(const std::deque<GivenInput>& inputs) {
  return std::ranges::any_of(inputs, [](const GivenInput& given) { return !given.name.parameter.empty(); });
}

inline std::optional<GivenInput> next_given(std::deque<GivenInput>& inputs, std::mutex& guard) {
  const std::lock_guard lock(guard);
  if (inputs.empty()) return std::nullopt;
  GivenInput first = std::move(inputs.front());
  inputs.pop_front();
  return first;
}

// A program, or one form of a function.
struct SubjectName {
  std::string target;
  std::string own;
};

// Numbers that no other shard uses, and that were not used before a resume.
class BatchNumbers {
 public:
  BatchNumbers(const Store& store, Shard shard);
  std::uint64_t next() { return next_.fetch_add(step_); }

 private:
  std::uint64_t step_;
  std::atomic<std::uint64_t> next_;
};

// One worker's entries for one subject. Passes and repeats of a finding are only counted, until flush().
class Ledger {
 public:
  Ledger(Campaign& campaign, BatchNumbers& numbers, SubjectName subject)
      : campaign_(campaign), numbers_(numbers), subject_(std::move(subject)) {}

  // A failure comes with its finding.
  void enter(const CaseName& name, Class graded, const std::string& outcome,
             const Finding* finding = nullptr);
  void count_passes(std::uint64_t count);
  void count_repeats(const Finding& finding, std::uint64_t count);
  void flush();
  void flush_after(const std::function<void()>& work);  // Even if it is cut short.

  // What a resume and a baseline need to know a finding again.
  void keep_example(const Finding& finding, const std::string& broken, const Input& input);
  void keep_in_corpus(const Input& input);
  void amend(const Finding& finding);

 private:
  void store(Batch batch);

  Campaign& campaign_;
  BatchNumbers& numbers_;
  SubjectName subject_;
  Tally counted_;
  std::map<std::string, std::uint64_t> untried_;  // By reason.
  std::map<std::string, Finding> repeats_;
};

// How the first case of a finding is listed, unless it has a name.
CaseName listed_name(const CaseName& given, const Input& input);

// These add what an earlier run left to a subject's given inputs: this one before a resume, or the baseline.
void resume_inputs(std::deque<GivenInput>& given, const SubjectName& subject, const Results& own);
void inherit_inputs(std::deque<GivenInput>& given, const SubjectName& subject, const Results& baseline);

// By what keep_example() was told that they broke.
std::map<std::string, Finding> findings_of(const std::string& target, const Results& own);

}  // namespace robust
