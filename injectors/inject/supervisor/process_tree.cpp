#include "injectors/inject/supervisor/process_tree.h"

#include <fmt/core.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "injectors/c/tracing.h"
#include "injectors/inject/supervisor/stacks.h"

namespace robust::inject {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds tick = Timekeeper::tick;
constexpr int call_stop = SIGTRAP | 0x80;

Descriptor watch_children() {
  sigset_t child;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child, nullptr);
  return Descriptor(checked(signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for children"));
}

pid_t event_process(pid_t id) {
  unsigned long message = 0;
  ptrace(PTRACE_GETEVENTMSG, id, 0L, &message);
  return static_cast<pid_t>(message);
}

}  // namespace

ProcessTree::ProcessTree(const Setup& setup, CallObserver& observer)
    : observer_(observer), child_signals_(watch_children()), launcher_(setup) {
  for (const long number : call_numbers(setup.model)) watched_calls_.insert(number);
  watched_calls_.insert(SYS_getsid);
}

std::shared_ptr<const Process> ProcessTree::start(const Invocation& invocation,
                                                  const std::array<int, 3>& streams, bool tested) {
  const auto process = starting_ = std::make_shared<Process>(
      Process{.name = "1",
              .program = std::filesystem::path(invocation.arguments.front()).filename(),
              .tested = tested});
  launcher_.launch(invocation, streams, [this](pid_t id) { trace(id); });
  while (process->image == 0 && !process->ending && launcher_.failure() == 0) pump(tick);
  if (process->image > 0) return process;
  errno = launcher_.failure();
  throw_errno("cannot run " + invocation.path);
}

void ProcessTree::trace(pid_t id) {
  checked(ptrace(PTRACE_SEIZE, id, 0L, long{TRACE_OPTIONS | PTRACE_O_TRACESECCOMP}),
          "inject needs ptrace, and this system refuses it");
  starting_->id = id;
  threads_[id].process = std::move(starting_);
}

Waited ProcessTree::run_until(const std::function<bool()>& done, const Patience& patience) {
  Timekeeper watch(patience);
  const std::uint64_t ended_at_first = ended_;
  while (!done()) {
    pump(watch.interval());
    if (!watch.is_due() || done()) continue;
    for (auto& [id, thread] : threads_) watch.read(id, thread.reading);
    if (const auto hung = watch.judge(watch.saw_none_runnable() && is_asleep(), ended_ - ended_at_first))
      return *hung;
  }
  return Waited::done;
}

bool ProcessTree::is_asleep() const {
  if (std::ranges::any_of(threads_, [](const auto& entry) { return activity_of(entry.first).runnable; }))
    return false;
  std::array<pollfd, 2> sources{{{launcher_.listener(), POLLIN}, {child_signals_.get(), POLLIN}}};
  return poll(sources.data(), sources.size(), 0) == 0;  // A thread may be asleep only until it is answered.
}

bool ProcessTree::has_tested() const {
  return std::ranges::any_of(threads_, [](const auto& entry) { return entry.second.process->tested; });
}

void ProcessTree::end(bool tested_too) {
  for (bool any = true; any;) {
    any = false;
    for (const auto& [id, thread] : threads_) {
      if (thread.process->tested && !tested_too) continue;
      thread.process->crash.reset();
      kill(id, SIGKILL);
      any = true;
    }
    if (any) pump(tick);
  }
  if (!tested_too) return;
  for (const pid_t id : std::exchange(unclaimed_, {})) kill(id, SIGKILL);
}

std::shared_ptr<const Process> ProcessTree::fork_parked() {
  while (parked_ && !parked_->stopped) pump(tick);
  if (!parked_) return nullptr;
  Registers forking = parked_->registers;
  forking.aim_at({SYS_clone, {CLONE_PARENT | SIGCHLD}, parked_->call.returns_to});
  forking.store(parked_->process.id);
  parked_->stopped = parked_->entered = false;
  parked_->copy = nullptr;
  ptrace(PTRACE_SYSCALL, parked_->process.id, 0L, 0L);
  while (parked_ && !parked_->copy) pump(tick);
  return parked_ ? parked_->copy : nullptr;
}

void ProcessTree::pump(milliseconds longest) {
  std::array<pollfd, 2> sources{{{launcher_.listener(), POLLIN}, {child_signals_.get(), POLLIN}}};
  poll(sources.data(), sources.size(), static_cast<int>(longest.count()));
  if ((sources[0].revents & POLLIN) != 0) on_notification();
  signalfd_siginfo signal{};
  if (sources[1].revents == 0 || read(child_signals_.get(), &signal, sizeof signal) < 0) return;
  int status = 0;
  for (pid_t id = 0; (id = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) on_status(id, status);
}

void ProcessTree::on_notification() {
  seccomp_notif notification{};
  if (ioctl(launcher_.listener(), SECCOMP_IOCTL_NOTIF_RECV, &notification) != 0) return;
  const auto id = static_cast<pid_t>(notification.pid);
  SystemCall call{notification.data.nr, {}, notification.data.instruction_pointer};
  std::ranges::copy(notification.data.args, call.arguments.begin());

  std::optional<std::int64_t> result;
  if (const auto found = threads_.find(id); found != threads_.end()) {
    result = on_call(id, found->second, call);
  } else if (starting_ && Launcher::is_greeting(call.number, call.arguments)) {
    trace(id);
  }
  seccomp_notif_resp response{notification.id, result.value_or(0), 0,
                              result ? 0U : unsigned{SECCOMP_USER_NOTIF_FLAG_CONTINUE}};
  if (ioctl(launcher_.listener(), SECCOMP_IOCTL_NOTIF_SEND, &response) != 0 && errno == EINVAL) {
    throw_errno("inject needs Linux 5.6 or later, to let a reported call go on");
  }
}

void ProcessTree::on_filter_stop(pid_t id, Thread& thread) {
  __ptrace_syscall_info told{};
  if (ptrace(PTRACE_GET_SYSCALL_INFO, id, sizeof told, &told) < 0) return;
  SystemCall call{static_cast<long>(told.seccomp.nr), {}, told.instruction_pointer};
  std::ranges::copy(told.seccomp.args, call.arguments.begin());
  // Another call is stopped by a filter of the program's own, and fails as it would with no tracer.
  const bool is_ours = launcher_.listener() < 0 && watched_calls_.contains(call.number);
  if (const auto result = is_ours ? on_call(id, thread, call) : -ENOSYS) {
    if (auto registers = Registers::of(id)) registers->skip_call(id, *result);
  }
  resume(id, thread);
}

// The call's result, or nothing if it is to be made.
std::optional<std::int64_t> ProcessTree::on_call(pid_t id, Thread& thread, const SystemCall& call) {
  thread.last_call = call;
  if (thread.detour && thread.detour->stage == Detour::Stage::repeating &&
      call.number == thread.detour->call.number && call.arguments == thread.detour->answer.arguments) {
    thread.detour->stage = Detour::Stage::in_call;
    return thread.detour->answer.result;
  }
  if (!thread.process->tested || thread.process->image == 0) return std::nullopt;
  Answer answer = observer_.on_call(id, *thread.process, call);
  if (!answer.arguments && !answer.before && !answer.after && !answer.parks) return answer.result;
  answer.arguments = answer.arguments.value_or(call.arguments);
  thread.detour = {call, std::move(answer)};
  // The thread stops before it can see this result.
  ptrace(PTRACE_INTERRUPT, id, 0L, 0L);
  return -ENOSYS;
}

void ProcessTree::on_status(pid_t id, int status) {
  if (parked_ && id == parked_->process.id) return on_parked_status(status);
  if (!WIFSTOPPED(status)) return on_end(id, status);
  const auto found = threads_.find(id);
  if (found == threads_.end()) {
    unclaimed_.insert(id);
    return;
  }
  Thread& thread = found->second;
  const int signal = WSTOPSIG(status);
  switch (const int event = status >> 16) {
    case 0: return signal == call_stop ? on_call_end(id, thread) : on_signal(id, thread, signal);
    case PTRACE_EVENT_SECCOMP: return on_filter_stop(id, thread);
    case PTRACE_EVENT_EXEC: return on_execution(id);
    case PTRACE_EVENT_STOP:
      if (signal == SIGTRAP) return on_interruption(id, thread);
      ptrace(PTRACE_LISTEN, id, 0L, 0L);
      return;
    default: on_birth(id, event); return resume(id, thread);
  }
}

// The parked process stops on entering clone, at the fork and on leaving clone, where it stays.
void ProcessTree::on_parked_status(int status) {
  const pid_t id = parked_->process.id;
  const bool forked = status >> 16 == PTRACE_EVENT_FORK;
  const bool at_call = WIFSTOPPED(status) && WSTOPSIG(status) == call_stop;
  if (forked) {
    parked_->copy = std::make_shared<Process>(parked_->process);
    parked_->copy->id = event_process(id);
    adopt(parked_->copy->id, {parked_->copy, std::nullopt, parked_->registers});
  }
  if (at_call && parked_->copy) {
    parked_->stopped = true;
  } else if (forked || status >> 16 == PTRACE_EVENT_SECCOMP ||
             (at_call && !std::exchange(parked_->entered, true))) {
    ptrace(PTRACE_SYSCALL, id, 0L, 0L);
  } else {
    // The fork failed, or a copy that knew this process's id as its own has signalled it.
    if (WIFSTOPPED(status)) kill(id, SIGKILL);
    parked_.reset();
  }
}

void ProcessTree::on_end(pid_t id, int status) {
  ++ended_;
  unclaimed_.erase(id);
  const auto ended = threads_.extract(id);
  if (!ended || ended.mapped().process->id != id) return;
  Process& process = *ended.mapped().process;
  process.ending = status;
  if (!process.crash || crash_) return;
  process.crash->caught = !WIFSIGNALED(status) || !is_crash_signal(WTERMSIG(status));
  if (!process.crash->caught || process.crash->sender != ProgramCrash::Sender::kill) crash_ = process.crash;
}

void ProcessTree::on_birth(pid_t parent, int event) {
  const pid_t id = event_process(parent);
  if (id == 0) return;
  std::shared_ptr<Process> process = threads_.at(parent).process;
  if (event != PTRACE_EVENT_CLONE || tgkill(process->id, id, 0) != 0) {
    const std::string name = fmt::format("{}.{}", process->name, ++process->children);
    process = std::make_shared<Process>(
        Process{id, name, process->program, process->image, 0, process->tested, process->restarting_signals});
  }
  adopt(id, {process});
}

void ProcessTree::adopt(pid_t id, Thread thread) {
  Thread& adopted = threads_[id] = std::move(thread);
  if (unclaimed_.erase(id) > 0) {
    on_interruption(id, adopted);
  } else if (siginfo_t state{};
             waitid(P_PID, static_cast<id_t>(id), &state, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) {
    adopted.process->ending = adopted.process->id == id ? std::optional(SIGKILL) : adopted.process->ending;
    threads_.erase(id);  // It was killed, and its end reported, before its birth.
  }
}

void ProcessTree::on_execution(pid_t id) {
  if (const pid_t former = event_process(id); former != id) threads_.erase(former);
  Thread& thread = threads_.at(id);
  Process& process = *thread.process;
  thread.detour.reset();
  ++process.image;
  process.restarting_signals = 0;
  // The first keeps the name that the user gave it, whichever build of it runs.
  if (process.tested && process.image > 1) process.program = proc_file(id, "comm");
  if (process.program.ends_with('\n')) process.program.pop_back();
  resume(id, thread);
}

void ProcessTree::on_interruption(pid_t id, Thread& thread) {
  if (thread.first_registers) std::exchange(thread.first_registers, std::nullopt)->store(id);
  auto registers =
      thread.detour && thread.detour->stage == Detour::Stage::stopping ? Registers::of(id) : std::nullopt;
  if (!registers) return resume(id, thread);
  Detour& detour = *thread.detour;
  if (detour.answer.before) detour.answer.before();
  registers->aim_at({detour.call.number, *detour.answer.arguments, detour.call.returns_to});
  if (detour.answer.parks) {
    parked_ = {*thread.process, detour.call, *registers};
    threads_.erase(id);
    return;
  }
  registers->store(id);
  detour.stage = Detour::Stage::repeating;
  resume(id, thread);
}

void ProcessTree::on_call_end(pid_t id, Thread& thread) {
  auto registers =
      thread.detour && thread.detour->stage >= Detour::Stage::in_call ? Registers::of(id) : std::nullopt;
  if (!registers) return resume(id, thread);
  Detour& detour = *thread.detour;
  if (detour.stage == Detour::Stage::in_call) {
    // Compilers count on the kernel to leave the arguments' registers alone.
    const std::int64_t result = registers->result();
    registers->set_arguments(detour.call.arguments);
    registers->set_result(result);
    detour.stage = Detour::Stage::stepping;
  }
  if (detour.answer.steps == 0) {
    if (detour.answer.after) detour.answer.after(*registers);
    thread.detour.reset();
  }
  registers->store(id);
  resume(id, thread);
}

void ProcessTree::on_signal(pid_t id, Thread& thread, int signal) {
  if (signal == SIGTRAP && thread.detour && thread.detour->stage == Detour::Stage::stepping) {
    return --thread.detour->answer.steps == 0 ? on_call_end(id, thread) : resume(id, thread);
  }
  if (is_crash_signal(signal) && thread.process->tested) note_crash(id, *thread.process, signal);
  // A signal also interrupts the wait for an answer, which would give an EINTR that no kernel could.
  auto registers = Registers::of(id);
  const auto call = registers ? registers->interrupted_call() : std::nullopt;
  if (call && watched_calls_.contains(call->number) &&
      (*call != thread.last_call || !observer_.may_block(id, *call))) {
    registers->aim_at(*call);
    registers->store(id);
  }
  resume(id, thread, signal);
}

void ProcessTree::note_crash(pid_t id, Process& process, int signal) {
  siginfo_t details{};
  // What a handler does next is a consequence of the first signal.
  if (process.crash || ptrace(PTRACE_GETSIGINFO, id, 0L, &details) != 0) return;
  process.crash = {.signal = signal,
                   .sender = static_cast<ProgramCrash::Sender>(sender_of(&details)),
                   .in_child = process.name != "1",
                   .stack = program_stack(id)};
}

void ProcessTree::resume(pid_t id, const Thread& thread, int signal) {
  // Any other stop would take the place of the one that was asked for.
  const auto how = !thread.detour || thread.detour->stage == Detour::Stage::stopping ? PTRACE_CONT
                   : thread.detour->stage == Detour::Stage::stepping                 ? PTRACE_SINGLESTEP
                                                                                     : PTRACE_SYSCALL;
  ptrace(how, id, 0L, long{signal});
}

}  // namespace robust::inject
