// One program under fuzzing, with all that the workers on it share.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "classifiers/finding.h"
#include "harness/fuzz_ledger.h"
#include "harness/fuzz_rota.h"
#include "injectors/fuzz/corpus.h"
#include "injectors/fuzz/fuzz_target.h"
#include "injectors/fuzz/libfuzzer.h"
#include "injectors/fuzz/repertoire.h"
#include "injectors/fuzz/supervisor.h"

namespace robust {

struct FuzzSettings {
  std::chrono::milliseconds timeout{0};  // 0 adapts it to the program.
  std::chrono::milliseconds hang_after{30'000};
  bool blind = false;
  std::vector<std::string> cover;  // The starts of libraries' names, which are covered whatever they are.
  bool searches = true;            // False with --runs 0.
  bool is_one_command = false;
};

// What triage knows. Each key is a ProgramVerdict::broken.
struct Casebook {
  struct Signature {
    std::string broken;  // Empty if a fresh process did not fail.
    std::uint64_t count = 0;
    bool is_ambiguous = false;
  };
  struct Suspect {
    Input input;
    ProgramEnd end = ProgramEnd::out_of_time;
    bool reached_new_code = false;
  };

  std::map<std::string, Finding> findings;  // Without their reproducers.
  std::map<std::uint64_t, Signature> signatures;
  std::vector<Suspect> suspects;             // Timed out, and not yet looked at.
  std::map<std::string, Input> candidates;   // Still ran after much longer: one for each sampled site.
  std::map<std::string, std::string> loops;  // A sampled site to the finding that it led to.
  std::map<std::string, unsigned> trials;    // How often a site's candidate has been given the full time.
  std::atomic<unsigned> confirmations = 0;
  std::uint64_t false_crashes = 0;  // With the present shortcut.
  unsigned screenings = 0;
  Seconds screening{0};
};

// The ways to run a program in the search, fastest first. One that changes what it does is given up.
inline constexpr std::array<unsigned, 4> shortcuts{RUN_FORKED | RUN_COVERED,
                                                   RUN_FORKED | RUN_EARLY | RUN_COVERED, RUN_COVERED, 0};

// What a subject has if libFuzzer searches in place of `robust`.
struct LibFuzzerSearch {
  FuzzTarget target;
  CorpusFolder corpus;
  std::atomic<std::uint64_t> edges = 0;
  std::atomic<std::uint64_t> claimed = 0;  // The runs so far, and those that the slices under way may make.
};

struct FuzzSubject {
  const std::string& name() const { return stage.utility.name; }
  std::uint64_t claimed() const { return libfuzzer ? libfuzzer->claimed : runs; }
  size_t reached() const { return libfuzzer ? libfuzzer->edges.load() : coverage.reached(); }

  Stage stage;
  std::unique_ptr<LibFuzzerSearch> libfuzzer;
  bool is_catalogued = false;
  bool takes_variables_from_tokens = false;

  // Probing sets these, and they do not change afterwards.
  std::once_flag probed;
  std::string unusable;
  Repertoire repertoire;
  Seconds start_up{0};
  std::chrono::milliseconds patience{0};

  Coverage coverage;
  Corpus corpus;
  std::atomic<double> usual_cpu = 0;  // In seconds: a running geometric mean of the runs that end.
  std::atomic<std::uint64_t> runs = 0;
  std::atomic<std::uint64_t> runs_that_read = 0;
  std::atomic<size_t> shortcut = 0;
  std::atomic<unsigned> start = STARTED_FRESH;

  std::mutex guard;  // Of the rest.
  std::deque<GivenInput> given;
  Casebook casebook;
  Seconds searched{0};
  std::map<Strategy, Seconds> spent;
};

inline RunLimits limits_of(const FuzzSubject& subject, Seconds cpu, std::chrono::milliseconds patience) {
  return {.memory = subject.stage.memory,
          .cpu_ms = static_cast<std::uint32_t>(std::min(cpu.count() * 1000, 4e9)),
          .patience_ms = static_cast<std::uint32_t>(patience.count()),
          .stack = USUAL_STACK};
}

// The CPU time after which a run of an input of this size is a suspect.
inline Seconds timeout_of(const FuzzSubject& subject, const FuzzSettings& settings, size_t size,
                          bool is_forked) {
  if (settings.timeout.count() > 0) return settings.timeout;
  const auto bytes = static_cast<double>(size);
  const double for_size = std::min(bytes * 2e-6, 0.3) + bytes * 5e-8;
  return Seconds(0.005 + std::min(10 * subject.usual_cpu, 1.0) + for_size) +
         (is_forked ? 0 : 3) * subject.start_up;
}

}  // namespace robust
