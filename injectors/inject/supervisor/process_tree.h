// Runs processes and follows all that they start. Seccomp reports their calls, at little cost. Ptrace reports
// what seccomp cannot: forks, signals and exits, and a call's registers on the rare occasion that they
// matter.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "injectors/inject/supervisor/launcher.h"
#include "injectors/inject/supervisor/timekeeper.h"
#include "sandbox/registers.h"

namespace robust::inject {

struct Process {
  pid_t id = 0;
  std::string name;  // Its place in the tree: "1.2".
  std::string program;
  std::uint32_t image = 0;
  std::uint32_t children = 0;
  bool tested = false;  // Of the command or the server, and not of a check or a client.
  std::uint64_t restarting_signals = 0;
  std::optional<ProgramCrash> crash;  // It has had this signal, and may yet survive it.
  std::optional<int> ending;          // As waitpid gives it.
};

// What becomes of a call. By default, it is made as it is.
struct Answer {
  std::optional<std::int64_t> result;  // It is not made, and returns this.
  std::optional<std::array<std::uint64_t, 6>> arguments;
  std::function<void()> before;  // With the thread stopped at the call.
  // With the thread stopped once the call, and `steps` more instructions, have been carried out.
  std::function<void(Registers&)> after;
  std::uint32_t steps = 0;
  bool parks = false;  // The process stays at this call for good, to be forked from.
};

class CallObserver {
 public:
  virtual ~CallObserver() = default;
  virtual Answer on_call(pid_t thread, Process& process, const SystemCall& call) = 0;
  virtual bool may_block(pid_t thread, const SystemCall& call) = 0;
};

class ProcessTree {
 public:
  ProcessTree(const Setup& setup, CallObserver& observer);

  // Returns once the program has been executed, and throws if it cannot be.
  std::shared_ptr<const Process> start(const Invocation& invocation, const std::array<int, 3>& streams,
                                       bool tested);
  Waited run_until(const std::function<bool()>& done, const Patience& patience);
  bool is_asleep() const;
  bool has_tested() const;
  size_t thread_count() const { return threads_.size(); }
  void end(bool tested_too);

  // The first crash in a tested process since the last call.
  std::optional<ProgramCrash> take_crash() { return std::exchange(crash_, std::nullopt); }

  bool has_parked() const { return parked_.has_value(); }
  // A copy of the parked process, about to make the call at which that was parked. Null if that is lost.
  std::shared_ptr<const Process> fork_parked();

 private:
  // A call is stopped, changed and then made again, which seccomp alone cannot do.
  struct Detour {
    enum class Stage : std::uint8_t { stopping, repeating, in_call, stepping };
    SystemCall call;
    Answer answer;
    Stage stage = Stage::stopping;
  };
  struct Thread {
    std::shared_ptr<Process> process;
    std::optional<Detour> detour;
    std::optional<Registers> first_registers;
    SystemCall last_call;
    Reading reading;
  };
  struct Parked {
    Process process;
    SystemCall call;
    Registers registers;
    bool stopped = true;
    bool entered = false;  // The current clone.
    std::shared_ptr<Process> copy;
  };

  void pump(std::chrono::milliseconds longest);
  void on_notification();
  void on_filter_stop(pid_t id, Thread& thread);
  std::optional<std::int64_t> on_call(pid_t id, Thread& thread, const SystemCall& call);
  void trace(pid_t id);
  void on_status(pid_t id, int status);
  void on_parked_status(int status);
  void on_end(pid_t id, int status);
  void on_birth(pid_t parent, int event);
  void on_execution(pid_t id);
  void on_interruption(pid_t id, Thread& thread);
  void on_call_end(pid_t id, Thread& thread);
  void on_signal(pid_t id, Thread& thread, int signal);
  void note_crash(pid_t id, Process& process, int signal);
  void adopt(pid_t id, Thread thread);
  void resume(pid_t id, const Thread& thread, int signal = 0);

  CallObserver& observer_;
  Descriptor child_signals_;
  std::set<long> watched_calls_;
  Launcher launcher_;
  std::map<pid_t, Thread> threads_;
  std::set<pid_t> unclaimed_;  // Children that stopped before their parent told of them.
  std::uint64_t ended_ = 0;
  std::shared_ptr<Process> starting_;
  std::optional<Parked> parked_;
  std::optional<ProgramCrash> crash_;
};

}  // namespace robust::inject
