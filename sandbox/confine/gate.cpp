#include "sandbox/confine/gate.h"

#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>

#include "sandbox/confine/attributes.h"
#include "sandbox/sandbox.h"

namespace robust::confine {
namespace {

using Takes = GatedCall::Takes;

constexpr GatedCall calls[] = {
    {SYS_kill, 0, Takes::any, 1},
    {SYS_tkill, 0, Takes::process, 1},
    {SYS_tgkill, 0, Takes::process, 2},
    {SYS_rt_sigqueueinfo, 0, Takes::process, 1},
    {SYS_rt_tgsigqueueinfo, 0, Takes::process, 2},
    {SYS_prlimit64, 0, Takes::process},
    {SYS_sched_setaffinity, 0, Takes::process},
    {SYS_sched_setattr, 0, Takes::process},
    {SYS_sched_setparam, 0, Takes::process},
    {SYS_sched_setscheduler, 0, Takes::process},
    {SYS_setpriority, 1, Takes::priority},
    {SYS_fcntl, 2, Takes::owner},
};

// The errno to answer with, 0 for success, or nothing to let the kernel make the call. That is safe because
// the arguments judged are in registers, which the caller cannot change meanwhile.
using Answer = std::optional<int>;

pid_t process_of(const ProcessTree& tree, pid_t thread) {
  return static_cast<pid_t>(Fields(tree.folder_of(thread).get(), "status").number("\nTgid:"));
}

Answer judge_process(const ProcessTree& tree, pid_t id) {
  if (id <= 0 || tree.holds(id)) return std::nullopt;
  return getpgid(id) < 0 ? ESRCH : sandbox_denial;
}

// A group with one member of ours lies in a session of ours, so it has no other.
Answer judge_group(const ProcessTree& tree, pid_t group) {
  const bool is_ours = std::ranges::any_of(tree.list(), [&](pid_t each) { return getpgid(each) == group; });
  return is_ours ? Answer() : ESRCH;
}

Answer signal_all(const ProcessTree& tree, int signal, pid_t caller, std::optional<pid_t> supervisor) {
  int error = ESRCH;
  for (const pid_t process : tree.list()) {
    if (process != caller && process != supervisor && error != EINVAL) {
      error = kill(process, signal) == 0 || errno != EINVAL ? 0 : EINVAL;
    }
  }
  return error;
}

Answer judge(const seccomp_notif& held, const ProcessTree& tree, std::optional<pid_t> supervisor) {
  const auto argument = [&](unsigned index) { return static_cast<int>(held.data.args[index]); };
  const GatedCall* call = std::ranges::find(calls, held.data.nr, &GatedCall::number);
  if (call == std::end(calls)) return sandbox_denial;
  const pid_t id = argument(call->argument);
  const auto thread = static_cast<pid_t>(held.pid);
  if (call->takes == Takes::priority && argument(0) != PRIO_PROCESS) {
    if (argument(0) == PRIO_USER) return sandbox_denial;
    return id == 0 || argument(0) != PRIO_PGRP ? Answer() : judge_group(tree, id);
  }
  if (call->takes == Takes::any && id == -1) {
    return signal_all(tree, argument(*call->signal), process_of(tree, thread), supervisor);
  }
  if (id < 0 && (call->takes == Takes::any || call->takes == Takes::owner)) {
    return id == INT_MIN ? ESRCH : judge_group(tree, -id);
  }
  if (call->signal && id == supervisor && process_of(tree, thread) != id) {
    const int signal = argument(*call->signal);
    if (signal > 0 && signal < NSIG) return 0;
  }
  // The kernel refuses a thread that cannot exist before it looks for the process.
  const bool names_thread = call->number == SYS_tgkill || call->number == SYS_rt_tgsigqueueinfo;
  if (names_thread && argument(1) <= 0) return std::nullopt;
  return id == thread ? Answer() : judge_process(tree, id);
}

}  // namespace

std::span<const GatedCall> gated_calls() { return calls; }

void answer_call(int listener, const ProcessTree& tree, const Fence& fence, std::optional<pid_t> supervisor) {
  seccomp_notif held{};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &held) != 0) return;  // A signal has taken the caller away.
  const auto sets = std::ranges::find(attribute_calls(), held.data.nr, &AttributeCall::number);
  const Answer answer = sets != attribute_calls().end() ? set_attribute(*sets, held, tree, fence)
                                                        : judge(held, tree, supervisor);
  if (answer == sandbox_denial) fence.note_denial();
  seccomp_notif_resp response{.id = held.id, .error = -answer.value_or(0)};
  if (!answer) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

}  // namespace robust::confine
