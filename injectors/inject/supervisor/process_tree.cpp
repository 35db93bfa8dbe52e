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

#include "classifiers/program_site.h"
#include "sandbox/process_view.h"
#include "sandbox/symbols.h"

namespace robust::inject {
namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

constexpr milliseconds tick{10};
constexpr long trace_options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                               PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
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

bool is_crash(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL || signal == SIGABRT ||
         signal == SIGTRAP;
}

}  // namespace

ProgramStack program_stack(pid_t thread) {
  ProgramStack stack;
  for (const CodePlace& place : stack_of(thread, is_runtime_module)) {
    if (place.module == wrapper_path) {
      stack.clear();  // The wrapper, and what it calls to ask its question, are not the program.
    } else {
      stack.push_back({place.module.filename(), place.offset, place.routine, place.function, place.source});
    }
  }
  return stack;
}

ProcessTree::ProcessTree(const Setup& setup, CallObserver& observer)
    : observer_(observer), child_signals_(watch_children()), launcher_(setup.model, setup.folder) {
  for (const long number : call_numbers(setup.model)) watched_calls_.insert(number);
  watched_calls_.insert(SYS_getsid);
}

std::shared_ptr<const Process> ProcessTree::start(const Invocation& invocation,
                                                  const std::array<int, 3>& streams, bool tested) {
  const auto process = starting_ = std::make_shared<Process>(
      Process{.name = "1",
              .program = std::filesystem::path(invocation.arguments.front()).filename(),
              .tested = tested});
  launcher_.launch(invocation, streams);
  while (process->image == 0 && !process->ending && launcher_.failure() == 0) pump(tick);
  if (process->image > 0) return process;
  errno = launcher_.failure();
  throw_errno("cannot run " + invocation.path);
}

// Time counts only while it is spent computing, or with everything asleep, so a busy machine hangs nothing.
Waited ProcessTree::run_until(const std::function<bool()>& done, const Patience& patience) {
  Clock::time_point looked = Clock::now();
  Clock::duration idle{0};
  milliseconds cpu{0};
  const std::uint64_t ended_at_first = ended_;
  while (!done()) {
    pump(std::min(tick, patience.idle));
    const auto now = Clock::now();
    if (now - looked < std::min(tick, patience.idle) || done()) continue;
    bool runnable = false;
    for (auto& [id, thread] : threads_) {
      const ThreadActivity activity = activity_of(id);
      runnable |= activity.runnable;
      cpu += std::max(activity.cpu - thread.cpu, milliseconds(0));
      thread.cpu = activity.cpu;
    }
    if (!runnable && is_asleep()) idle += std::min<Clock::duration>(now - looked, 2 * tick);
    looked = now;
    // A thread that lives between two looks is never seen, so each is charged a little.
    if (cpu + milliseconds((ended_ - ended_at_first) / 2) > patience.cpu) return Waited::out_of_time;
    if (idle >= patience.idle) return Waited::idle;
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

void ProcessTree::respond(std::uint64_t notification, std::optional<std::int64_t> result) {
  seccomp_notif_resp response{notification, result.value_or(0), 0,
                              result ? 0U : unsigned{SECCOMP_USER_NOTIF_FLAG_CONTINUE}};
  if (ioctl(launcher_.listener(), SECCOMP_IOCTL_NOTIF_SEND, &response) != 0 && errno == EINVAL) {
    throw_errno("inject needs Linux 5.6 or later, to let a reported call go on");
  }
}

void ProcessTree::on_notification() {
  seccomp_notif notification{};
  if (ioctl(launcher_.listener(), SECCOMP_IOCTL_NOTIF_RECV, &notification) != 0) return;
  const auto id = static_cast<pid_t>(notification.pid);
  SystemCall call{notification.data.nr, {}, notification.data.instruction_pointer};
  std::ranges::copy(notification.data.args, call.arguments.begin());

  const auto found = threads_.find(id);
  if (found == threads_.end()) {
    if (starting_ && Launcher::is_greeting(call.number, call.arguments)) {
      checked(ptrace(PTRACE_SEIZE, id, 0L, trace_options), "inject needs ptrace, and this system refuses it");
      starting_->id = id;
      threads_[id].process = std::move(starting_);
    }
    return respond(notification.id, std::nullopt);
  }
  Thread& thread = found->second;
  thread.last_call = call;
  if (thread.detour && thread.detour->stage == Detour::Stage::repeating &&
      call.number == thread.detour->call.number && call.arguments == thread.detour->answer.arguments) {
    thread.detour->stage = Detour::Stage::in_call;
    return respond(notification.id, thread.detour->answer.result);
  }
  if (!thread.process->tested || thread.process->image == 0) return respond(notification.id, std::nullopt);
  Answer answer = observer_.on_call(id, *thread.process, call);
  if (!answer.arguments && !answer.before && !answer.after && !answer.parks)
    return respond(notification.id, answer.result);
  answer.arguments = answer.arguments.value_or(call.arguments);
  thread.detour = {call, std::move(answer)};
  // The thread stops before it can see this result.
  ptrace(PTRACE_INTERRUPT, id, 0L, 0L);
  respond(notification.id, -ENOSYS);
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
  } else if (forked || (at_call && !std::exchange(parked_->entered, true))) {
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
  process.crash->caught = !WIFSIGNALED(status) || !is_crash(WTERMSIG(status));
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
  if (is_crash(signal) && thread.process->tested) note_crash(id, *thread.process, signal);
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
  using Sender = ProgramCrash::Sender;
  process.crash = {.signal = signal,
                   .sender = details.si_code > 0           ? Sender::kernel
                             : details.si_code == SI_TKILL ? Sender::raise
                                                           : Sender::kill,
                   .in_child = process.name != "1",
                   .stack = program_stack(id)};
}

void ProcessTree::resume(pid_t id, const Thread& thread, int signal) {
  const auto how = !thread.detour                                    ? PTRACE_CONT
                   : thread.detour->stage == Detour::Stage::stepping ? PTRACE_SINGLESTEP
                                                                     : PTRACE_SYSCALL;
  ptrace(how, id, 0L, long{signal});
}

}  // namespace robust::inject
