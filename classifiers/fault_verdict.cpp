#include "classifiers/fault_verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "classifiers/fault_message.h"
#include "classifiers/program_verdict.h"

namespace robust {
namespace {

using Kind = FileContent::Kind;

constexpr const char* not_to_blame = "the program is not at fault for corruption from outside";

// One file as it was at first, as it ends without faults, and as it ended now.
struct Fate {
  std::string path;
  FileContent original;
  FileContent expected;
  FileContent actual;
  bool was_read = false;
  bool in_place = false;
  bool exposed = false;
};

class Aftermath {
 public:
  Aftermath(const FaultReference& reference, const FaultRun& run) : reference_(reference), run_(run) {
    for (const auto& [path, change] : reference.run().files) {
      fates_[path] = {path, change.before, change.after, change.before, change.was_read};
    }
    for (const auto& [path, change] : run.files) {
      if (change.before.kind == Kind::absent && !fates_.contains(path)) continue;  // A leftover is nothing.
      Fate& fate = fates_.try_emplace(path, Fate{path, change.before, change.before}).first->second;
      fate.actual = change.after;
      fate.was_read |= change.was_read;
      fate.in_place = change.in_place;
      fate.exposed = change.exposed;
    }
    std::erase_if(fates_, [&](const auto& entry) { return !reference.counts(entry.first); });
  }

  std::vector<std::string> differences() const {
    std::vector<std::string> found;
    for (const auto& [path, fate] : fates_) {
      if (is_wrong(fate)) found.push_back(describe(fate));
    }
    return found;
  }

  std::vector<const Fate*> losses() const {
    std::vector<const Fate*> lost;
    for (const auto& [path, fate] : fates_) {
      if (is_lost(fate)) lost.push_back(&fate);
    }
    return lost;
  }

  std::string describe_loss(const Fate& fate) const {
    if (fate.actual.kind != Kind::absent) return "the input " + describe(fate);
    const Fate* heir = wrong_replacement(fate);
    return fmt::format("the input {} is deleted{}", fate.path, heir != nullptr ? ", " + describe(*heir) : "");
  }

  // A journal or a write-ahead log that the next user of the file will apply.
  bool has_companion(const Fate& fate) const {
    const auto next = run_.files.upper_bound(fate.path);
    return next != run_.files.end() && next->first.starts_with(fate.path) && !fates_.contains(next->first);
  }

  bool changed_an_input() const {
    return std::ranges::any_of(fates_, [](const auto& entry) {
      return entry.second.was_read && entry.second.actual != entry.second.original;
    });
  }

 private:
  bool is_wrong(const Fate& fate) const {
    if (fate.actual.kind != fate.expected.kind) return true;
    if (fate.actual == fate.expected || !reference_.is_stable(fate.path)) return false;
    if (!fate.in_place || !run_.check) return true;
    const auto recovered = run_.check->files.find(fate.path);
    return recovered == run_.check->files.end() || recovered->second.after != fate.expected;
  }

  const Fate* wrong_replacement(const Fate& fate) const {
    for (const auto& [path, is_shared] : reference_.replacements(fate.path)) {
      const auto heir = fates_.find(path);
      if (heir == fates_.end() || heir->second.expected.kind == Kind::absent || !is_wrong(heir->second))
        continue;
      // An archive that lacks one input may still hold this one.
      if (!is_shared || fate.exposed || heir->second.actual.size == 0) return &heir->second;
    }
    return nullptr;
  }

  bool has_backup(const Fate& fate) const {
    return std::ranges::any_of(fates_, [&](const auto& entry) {
      return entry.second.expected == fate.original && entry.second.actual == fate.original;
    });
  }

  bool is_lost(const Fate& fate) const {
    if (!fate.was_read || fate.original.kind != Kind::file || fate.original.size == 0 ||
        fate.actual == fate.original)
      return false;
    const bool gone = fate.actual.kind == Kind::absent;
    const bool emptied = fate.actual.size == 0 && fate.expected.size > 0;
    const bool damaged = gone && fate.expected.kind == Kind::absent
                             ? wrong_replacement(fate) != nullptr
                             : (emptied || is_wrong(fate)) && !reference_.held(fate.path, fate.actual);
    return damaged && !has_backup(fate);
  }

  static std::string describe(const Fate& fate) {
    const std::string name = fate.path == stdout_path ? "stdout" : fate.path;
    if (fate.actual.kind == Kind::absent) return name + " is missing";
    if (fate.expected.kind == Kind::absent) return name + " is still there";
    if (fate.actual.kind != fate.expected.kind) return name + " is another kind of file";
    if (fate.actual == fate.original) return name + " is unchanged";
    if (fate.actual.size == fate.expected.size) return name + " has other content";
    return fmt::format("{} has {} bytes instead of {}", name, fate.actual.size, fate.expected.size);
  }

  const FaultReference& reference_;
  const FaultRun& run_;
  std::map<std::string, Fate> fates_;
};

bool claims_success(const FaultReference& reference, const FaultRun& run) {
  const int status = run.program.status;
  return run.program.end == ProgramEnd::exited && (status == 0 || status == reference.run().program.status);
}

std::string ending_of(const ProgramRun& program) {
  if (program.end == ProgramEnd::exited) return fmt::format("the exit status is {}", program.status);
  return program.end == ProgramEnd::signalled ? "it dies of " + signal_name(program.status)
                                              : "it does not end";
}

std::string first_few(const std::vector<std::string>& items) {
  constexpr size_t shown = 3;
  std::string text;
  for (size_t at = 0; at < std::min(items.size(), shown); ++at) text += (at > 0 ? ", " : "") + items[at];
  return items.size() > shown ? fmt::format("{} and {} more", text, items.size() - shown) : text;
}

// An exit status alone is not enough: `sqlite3 db 'pragma integrity_check'` prints its complaint and exits 0.
bool fails_check(const FaultReference& reference, const FaultRun& run) {
  if (!run.check) return false;
  const auto same_as = [&](const CheckRun& other) {
    return run.check->succeeded == other.succeeded &&
           (run.check->output == other.output || !reference.has_stable_check());
  };
  const bool gave_up_cleanly =
      !claims_success(reference, run) && reference.untouched() && same_as(*reference.untouched());
  return !same_as(*reference.run().check) && !gave_up_cleanly;
}

std::optional<FaultVerdict> judge_data(const FaultReference& reference, const FaultRun& run,
                                       const Aftermath& aftermath) {
  const bool succeeded = claims_success(reference, run);
  const std::string ending = ending_of(run.program);
  std::optional<FaultVerdict> excused;
  for (const Fate* lost : aftermath.losses()) {
    FaultVerdict verdict{Class::catastrophic, "data_lost",
                         fmt::format("{}, and {}", aftermath.describe_loss(*lost), ending)};
    if (!lost->in_place || (succeeded && !aftermath.has_companion(*lost))) return verdict;
    if (run.check) continue;
    verdict.outcome = "partly_updated";
    verdict.excuse = "the file is updated in place, so only --check can tell whether it is sound";
    excused = verdict;
  }
  if (!fails_check(reference, run)) return excused;
  return FaultVerdict{succeeded && !aftermath.changed_an_input() ? Class::silent : Class::catastrophic,
                      "check_failed",
                      fmt::format("the check fails ({}), and {}", quoted_line(run.check->says), ending)};
}

bool names_fault(const std::string& message, const Fault& fault) {
  // Programs know deflateInit_ by the name of its macro.
  const std::string function = fault.function.substr(0, fault.function.find_last_not_of('_') + 1);
  return names_error(message, fault.error) ||
         (!function.empty() && message.find(function) != std::string::npos);
}

std::optional<FaultVerdict> judge_survival(const FaultReference& reference, ProgramRun program,
                                           const Fault& fault, const std::string& message) {
  if (reference.run().program.crash && program.crash && (program.crash->in_child || program.crash->caught))
    program.crash.reset();
  if (program.end != ProgramEnd::exited && program.end != ProgramEnd::signalled && !program.crash) {
    if (program.end == ProgramEnd::out_of_memory)
      return FaultVerdict{Class::restart, "growth", "it grows without bound"};
    if (program.end == ProgramEnd::out_of_time) return FaultVerdict{Class::restart, "loop", "it loops"};
    return FaultVerdict{Class::restart, "blocked", "it waits and never ends"};
  }
  if (program.end == ProgramEnd::signalled && program.status == SIGXFSZ) {
    return FaultVerdict{Class::restart, "growth", "its output grows without bound"};
  }
  const ProgramVerdict seen = classify_program(program);
  if (seen.graded != Class::abort) return std::nullopt;
  FaultVerdict verdict{Class::abort, seen.outcome, seen.detail, seen.excuse};
  const bool on_purpose = program.crash && program.crash->signal == SIGABRT &&
                          !is_in_allocator(*program.crash) && !sanitizer_report(program.errors);
  if (on_purpose && names_fault(message, fault) && message.find("ssertion") == std::string::npos) {
    verdict.excuse = "the program handled the fault: it aborts on purpose, with " + quoted_line(message);
  }
  return verdict;
}

FaultVerdict judge_report(const FaultReference& reference, const FaultRun& run, const Aftermath& aftermath,
                          const Fault& fault, const std::string& message) {
  const std::string ending = ending_of(run.program);
  if (claims_success(reference, run)) {
    auto wrong = aftermath.differences();
    if (run.program.status != reference.run().program.status) wrong.emplace_back("its answer is another");
    if (wrong.empty()) return {Class::pass, reference.unstable().empty() ? "masked" : "unstable"};
    FaultVerdict verdict{Class::silent, "wrong_output", fmt::format("{}, and {}", first_few(wrong), ending)};
    if (!message.empty()) {
      verdict.outcome = "warned";
      verdict.excuse = "it warns on stderr: " + quoted_line(message);
    }
    return verdict;
  }
  // A signal that is no crash, such as SIGPIPE, is its own report.
  if (run.program.end == ProgramEnd::signalled) return {Class::pass, signal_name(run.program.status)};
  if (message.empty()) return {Class::hindering, "no_message", ending + ", with no message on stderr"};
  const std::string other = other_error_in(message, fault.error);
  if (other.empty()) return {Class::pass, "reported"};
  return {Class::hindering, "wrong_message", fmt::format("it blames \"{}\", and {}", other, ending)};
}

}  // namespace

FaultVerdict lost_verdict() { return {Class::not_run, classify_program({.end = ProgramEnd::lost}).outcome}; }

bool agree(const FaultVerdict& one, const FaultVerdict& other) {
  return one.graded == other.graded && one.excuse.empty() == other.excuse.empty();
}

FaultVerdict classify_fault(const FaultReference& reference, const FaultRun& run, const Fault& fault) {
  if (run.program.end == ProgramEnd::lost) return lost_verdict();
  const Aftermath aftermath(reference, run);
  const std::string message = unusual_lines(run.program.errors, reference.run().program.errors);
  const auto survival = judge_survival(reference, run.program, fault, message);
  // A run that had to be killed left its files half done through no fault of its own.
  const bool killed = survival && survival->graded == Class::restart;
  const auto data = killed ? std::nullopt : judge_data(reference, run, aftermath);
  FaultVerdict verdict;
  if (data && (data->excuse.empty() || !survival)) {
    verdict = *data;
  } else {
    verdict = survival ? *survival : judge_report(reference, run, aftermath, fault, message);
  }
  if (is_failure(verdict.graded) && is_corruption(fault.effect)) verdict.excuse = not_to_blame;
  return verdict;
}

FaultVerdict classify_flip(const FaultReference& reference, const FaultRun& run) {
  if (run.program.end == ProgramEnd::lost) return lost_verdict();
  const std::string message = unusual_lines(run.program.errors, reference.run().program.errors);
  if (const auto survival = judge_survival(reference, run.program, {}, message)) {
    const bool hung = survival->graded == Class::restart;
    return {survival->graded, hung ? "hung" : "crashed", hung ? "it never ends" : "it crashes", not_to_blame};
  }
  if (!claims_success(reference, run) || !message.empty()) return {Class::pass, "detected"};
  if (Aftermath(reference, run).differences().empty() && !fails_check(reference, run))
    return {Class::pass, "masked"};
  return {Class::silent, "corrupted", "the result is wrong, and nothing says so", not_to_blame};
}

}  // namespace robust
