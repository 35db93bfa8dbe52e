// What fuzzing keeps in the results file: cases, findings with their examples, and the corpus.
#pragma once

#include <atomic>
#include <map>

#include "classifiers/program_verdict.h"
#include "harness/campaign.h"
#include "harness/fuzz_subject.h"

namespace robust {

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
  Ledger(Campaign& campaign, BatchNumbers& numbers, const FuzzSubject& subject)
      : campaign_(campaign), numbers_(numbers), subject_(subject) {}

  // A failure comes with its finding.
  void enter(const CaseName& name, Class graded, const std::string& outcome,
             const Finding* finding = nullptr);
  void count_passes(std::uint64_t count);
  void flush();

  // What a resume and a baseline need to know a finding again.
  void keep_example(const Finding& finding, const std::string& broken, const Input& input);
  void keep_in_corpus(const Input& input);
  void amend(const Finding& finding);

 private:
  void store(Batch batch);

  Campaign& campaign_;
  BatchNumbers& numbers_;
  const FuzzSubject& subject_;
  Tally counted_;
  std::map<std::string, std::uint64_t> untried_;  // By reason.
  std::map<std::string, Finding> repeats_;
};

// These give a subject what an earlier run left: this one before a resume, or the baseline.
void resume_subject(FuzzSubject& subject, const Results& own);
void inherit(FuzzSubject& subject, const Results& baseline);

}  // namespace robust
