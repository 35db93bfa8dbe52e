// From the kinds of call that an entry point saw to findings: confirmed, grouped, shrunk and reproducible.
#pragma once

#include <map>
#include <mutex>

#include "harness/call_worker.h"
#include "harness/fuzz_subject.h"
#include "injectors/fuzz/entry/examiner.h"
#include "injectors/fuzz/entry/slice.h"

namespace robust {

// What the workers of a campaign on functions share.
struct CallCampaign : CallRun {
  const FuzzSettings& settings;

  std::mutex guard;                         // Of the rest.
  std::map<std::string, Finding> findings;  // By id, and without their reproducers.
};

// What triage knows of one form.
struct CallCasebook {
  std::map<std::uint64_t, std::string> signatures;  // The finding that each has led to.
  std::string hang;                                 // The id of that finding, once there is one.
  Seconds searched{0};
  Seconds waited{0};  // For calls that timed out.
};

// The CPU time after which a call of the search is a suspect.
std::chrono::milliseconds call_timeout(const FuzzSettings& settings);

// An example in the results file: the form's name, and the names of the values as its one option.
std::optional<EntryCall> example_in(const EntryForm& form, const Input& stored);

class CallTriage {
 public:
  // The casebook is under the campaign's guard.
  CallTriage(CallCampaign& shared, const EntryForm& form, CallCasebook& casebook, Examiner& examiner,
             Ledger& ledger);

  // Enters all its calls, or only its example if a fresh process does otherwise.
  void take(const CallKind& kind);
  // Grades and enters a given call, taking all the time that it needs.
  Class examine(const EntryCall& call, const CaseName& listed);

 private:
  struct Graded {
    EntryCall call;
    Examined examined;
    CallVerdict verdict;
    std::string outcome;
    Finding finding;  // Of a failure, once it is named.
    bool overflowed = false;
  };

  Graded grade(const EntryCall& call, std::chrono::milliseconds timeout);
  void name(Graded& failed);
  Graded confirmed_hang(const EntryCall& call, bool is_given);
  bool may_wait_for_hang();
  EntryCall shrunk(EntryCall call, const std::function<bool(const EntryCall&)>& fails);
  Graded least(Graded failed);
  Finding with_reproducer(const Graded& failed);
  void enter(Graded graded, const CaseName& listed, std::uint64_t count);

  CallCampaign& shared_;
  const EntryForm& form_;
  CallCasebook& casebook_;
  Examiner& examiner_;
  Ledger& ledger_;
  CallJudge judge_;
};

}  // namespace robust
