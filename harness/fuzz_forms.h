// The search of a suite's functions: each form in turn gets a slice of libFuzzer's time.
#pragma once

#include <deque>

#include "harness/fuzz_calls.h"

namespace robust {

// One form of a function, with all that the workers on it share.
struct FuzzedForm {
  explicit FuzzedForm(const Contract& given_contract) : contract(given_contract) {}
  SubjectName name() const { return {contract.function, contract.name()}; }

  const Contract& contract;

  // Its first turn sets these.
  std::once_flag prepared;
  std::optional<EntryForm> form;
  std::optional<CorpusFolder> folder;

  Corpus corpus;
  std::atomic<bool> is_unusable = false;
  std::atomic<std::uint64_t> claimed = 0;  // Its calls so far, and those that the slices under way may make.
  std::atomic<std::uint64_t> calls = 0;
  std::atomic<std::uint64_t> slices = 0;

  // These are under the campaign's guard.
  std::deque<GivenInput> given;
  CallCasebook casebook;
  std::vector<std::uint64_t> lethal;
  size_t blocks = 0;
};

struct FormSearch {
  CallCampaign& shared;
  const EntryPoint& entry;
  const Launch& launch;
  const Guidance& guidance;
  Rota& rota;
  std::deque<FuzzedForm>& forms;

  void work();  // One worker's, until the budget is spent.
  Note note() const;
};

}  // namespace robust
