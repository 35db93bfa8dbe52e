// One slice of an entry point's search.
#pragma once

#include <chrono>
#include <stop_token>

#include "injectors/fuzz/entry/build.h"
#include "injectors/fuzz/entry/form.h"
#include "injectors/fuzz/entry/guidance.h"
#include "injectors/fuzz/libfuzzer.h"

namespace robust {

struct SliceOrder {
  std::chrono::milliseconds time{0};
  std::chrono::milliseconds most_time{0};
  std::chrono::milliseconds timeout{0};  // Of CPU time, for one call.
  std::uint64_t most_calls = 0;
  std::uint64_t seed = 0;
  std::uint64_t number = 0;           // Among the form's slices.
  std::vector<std::uint64_t> lethal;  // As the last slice left them.
};

// Calls that were alike. They shared a process with others, so what was seen is only a lead.
struct CallKind {
  std::uint64_t signature = 0;
  std::uint64_t count = 0;
  Observation seen;
  EntryCall example;
};

struct SliceOutcome {
  std::vector<CallKind> kinds;
  std::vector<std::string> corpus;  // The inputs that libFuzzer added.
  std::vector<std::uint64_t> lethal;
  std::uint64_t tries = 0;
  std::uint64_t calls = 0;
  size_t blocks = 0;
};

// `launch` is that of the entry point as a runner. Throws if it cannot search at all.
SliceOutcome search_slice(const EntryPoint& entry, const Launch& launch, const Guidance& guidance,
                          const EntryForm& form, const CorpusFolder& corpus, const SliceOrder& order,
                          const std::stop_token& stop);

}  // namespace robust
