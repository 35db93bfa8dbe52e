#include "sandbox/confine/filter.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>
#include <system_error>
#include <vector>

#include "sandbox/confine/attributes.h"
#include "sandbox/confine/gate.h"
#include "sandbox/confine/notice.h"
#include "sandbox/features.h"
#include "sandbox/memory_file.h"
#include "sandbox/sandbox.h"

namespace robust::confine {
namespace {

// Calls that need a capability, such as clock_settime, are left to the kernel: its answer is what is tested.
constexpr const char* denied_calls[] = {
    // Mounts and namespaces.
    "mount", "umount2", "pivot_root", "open_tree", "move_mount", "fsopen", "fsconfig", "fsmount", "fspick",
    "mount_setattr", "setns", "open_by_handle_at",
    // State that no namespace separates from the host's.
    "add_key", "request_key", "keyctl", "syslog", "quotactl", "quotactl_fd", "fanotify_init",
    // Large parts of the kernel that a stray argument should not reach.
    "bpf", "perf_event_open", "userfaultfd", "io_uring_setup", "io_uring_enter", "io_uring_register",
    "modify_ldt", "kexec_load", "kexec_file_load", "init_module", "finit_module", "delete_module"};

constexpr const char* extended_attribute_calls[] = {"setxattr",    "lsetxattr",    "fsetxattr",
                                                    "removexattr", "lremovexattr", "fremovexattr"};

constexpr const char* beyond_landlock[] = {
    // What a file is, as against what it holds. So are attribute_calls(), and those above.
    "utime", "utimes", "futimesat", "syncfs",
    // The host's sockets, queues and processes.
    "connect", "listen", "sendmsg", "sendmmsg", "mq_open", "mq_unlink", "msgget", "msgctl", "msgsnd",
    "msgrcv", "semget", "semctl", "semop", "semtimedop", "shmget", "shmctl", "shmat", "ioprio_set"};

constexpr std::uint32_t deny = SCMP_ACT_ERRNO(sandbox_denial);

// The kernel ignores the upper half of an int, so a rule must too.
scmp_arg_cmp int_is(unsigned argument, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, 0xffffffff, value};
}

scmp_arg_cmp has_flag(unsigned argument, std::uint64_t flag) {
  return {argument, SCMP_CMP_MASKED_EQ, flag, flag};
}

scmp_arg_cmp is_not_zero(unsigned argument) { return {argument, SCMP_CMP_NE, 0, 0}; }

void check(int result) {
  if (result < 0)
    throw std::system_error(-result, std::generic_category(), "cannot build the seccomp filter");
}

class Rules {
 public:
  Rules() {
    check(context_ ? 0 : -ENOMEM);
    check(seccomp_attr_set(context_.get(), SCMP_FLTATR_ACT_BADARCH, deny));
    check(seccomp_attr_set(context_.get(), SCMP_FLTATR_CTL_OPTIMIZE, 2));  // A binary search.
  }

  void add(std::uint32_t action, const char* call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    const int number = seccomp_syscall_resolve_name(call);
    if (number >= 0) add(action, number, conditions);  // Otherwise this architecture has no such call.
  }

  void add(std::uint32_t action, int number, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    check(seccomp_rule_add_array(context_.get(), action, number, static_cast<unsigned>(conditions.size()),
                                 conditions.begin()));
  }

  std::vector<sock_filter> compile() const {
    const Descriptor file = memory_file("filter");
    check(seccomp_export_bpf(context_.get(), file.get()));
    std::vector<sock_filter> code(static_cast<size_t>(lseek(file.get(), 0, SEEK_CUR)) / sizeof(sock_filter));
    lseek(file.get(), 0, SEEK_SET);
    check(read_all(file.get(), std::as_writable_bytes(std::span(code))) ? 0 : -EIO);
    return code;
  }

 private:
  std::unique_ptr<void, decltype(&seccomp_release)> context_{seccomp_init(SCMP_ACT_ALLOW), seccomp_release};
};

// Some families, such as vsock, ignore network namespaces, and most make the host load a module. Numbers
// that name no family are left to the kernel.
void deny_rare_protocols(Rules& rules) {
  for (const char* call : {"socket", "socketpair"}) {
    for (unsigned family = AF_INET + 1; family < AF_MAX; ++family) {
      if (family != AF_INET6 && family != AF_NETLINK) rules.add(deny, call, {int_is(0, family)});
    }
    for (const unsigned protocol : {IPPROTO_DCCP, IPPROTO_SCTP}) {
      rules.add(deny, call, {int_is(2, protocol)});
    }
  }
}

void deny_always(Rules& rules) {
  for (const char* call : denied_calls) rules.add(deny, call);
  for (const char* call : {"clone", "unshare"}) rules.add(deny, call, {has_flag(0, CLONE_NEWUSER)});
  // A filter cannot see the flags of clone3. On ENOSYS, C libraries fall back to clone.
  rules.add(SCMP_ACT_ERRNO(ENOSYS), "clone3");
  // It would flush every disk of the host, for files that are thrown away.
  rules.add(SCMP_ACT_ERRNO(0), "sync");
  for (const unsigned request : {TIOCSTI, TIOCLINUX, TIOCSETD}) {
    rules.add(deny, "ioctl", {int_is(1, request)});
  }
  deny_rare_protocols(rules);
}

void deny_beyond_landlock(Rules& rules) {
  for (const char* call : beyond_landlock) rules.add(deny, call);
  rules.add(deny, "sendto", {is_not_zero(4)});
  for (const unsigned command : {F_SETOWN_EX, F_SETLEASE}) rules.add(deny, "fcntl", {int_is(1, command)});
  // Only the requests of type 'T', for terminals and pipes. Others change files that are open for reading.
  for (std::uint64_t bit = 0x100; bit <= 0x8000; bit *= 2) {
    rules.add(deny, "ioctl", {{1, SCMP_CMP_MASKED_EQ, bit, ~std::uint64_t{'T' << 8} & bit}});
  }
  // Room that is reserved beyond a file's end escapes RLIMIT_FSIZE.
  rules.add(deny, "fallocate",
            {{1, SCMP_CMP_MASKED_EQ, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE, FALLOC_FL_KEEP_SIZE}});
  // Calls from Linux 6.5 on, such as fchmodat2, may do anything. Their numbers are the same everywhere.
  for (int number = 451; number < 512; ++number) rules.add(SCMP_ACT_ERRNO(ENOSYS), number);
  if (landlock_version() >= 3) return;
  rules.add(deny, "truncate");
  rules.add(SCMP_ACT_ERRNO(ENOSYS), "openat2");
  for (const unsigned mode : {O_RDONLY, O_ACCMODE}) {
    rules.add(deny, "open", {{1, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, mode | O_TRUNC}});
    rules.add(deny, "openat", {{2, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC, mode | O_TRUNC}});
  }
}

void deny_attributes(Rules& rules) {
  for (const AttributeCall& call : attribute_calls()) rules.add(deny, call.number);
  for (const char* call : extended_attribute_calls) rules.add(deny, call);
}

// As on a file system without them, which programs that copy a file's attributes take in their stride.
void lack_extended_attributes(Rules& rules) {
  for (const char* call : extended_attribute_calls) rules.add(SCMP_ACT_ERRNO(EOPNOTSUPP), call);
}

void hold_attribute_calls(Rules& rules) {
  for (const AttributeCall& call : attribute_calls()) rules.add(SCMP_ACT_NOTIFY, call.number);
}

// The gate denies these, so that it can say that it did. Libraries and probes make them behind the scenes,
// and then report another error, or none. None of them may wait: a signal would seem to have interrupted it.
void hold_masked_calls(Rules& rules) {
  for (const unsigned family : {AF_INET, AF_INET6, AF_NETLINK})
    rules.add(SCMP_ACT_NOTIFY, "socket", {int_is(0, family)});
  for (const char* call : {"bind", "pidfd_send_signal"}) rules.add(SCMP_ACT_NOTIFY, call);
}

void hold_gated_calls(Rules& rules) {
  hold_masked_calls(rules);
  for (const GatedCall& call : gated_calls()) {
    if (call.takes == GatedCall::Takes::owner) {
      rules.add(SCMP_ACT_NOTIFY, call.number, {int_is(1, F_SETOWN)});
      continue;
    }
    rules.add(SCMP_ACT_NOTIFY, call.number, {is_not_zero(call.argument)});
    if (call.takes == GatedCall::Takes::priority) rules.add(SCMP_ACT_NOTIFY, call.number, {is_not_zero(0)});
  }
}

template <auto... add_rules>
Filter compiled() {
  static const std::vector<sock_filter> filter = [] {
    Rules rules;
    (add_rules(rules), ...);
    return rules.compile();
  }();
  return filter;
}

int install(Filter filter, unsigned long flags) {
  const sock_fprog program{static_cast<unsigned short>(filter.size()),
                           const_cast<sock_filter*>(filter.data())};
  return static_cast<int>(
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW | flags, &program));
}

}  // namespace

Filter namespace_filter() { return compiled<deny_always>(); }

Filter fence_filter(bool sets_attributes) {
  return sets_attributes ? compiled<deny_always, deny_beyond_landlock, lack_extended_attributes>()
                         : compiled<deny_always, deny_beyond_landlock, deny_attributes>();
}

Filter gate_filter(bool sets_attributes) {
  return sets_attributes ? compiled<hold_gated_calls, hold_attribute_calls>() : compiled<hold_gated_calls>();
}

void install_filter(Filter filter) { must(install(filter, 0), "install the seccomp filter"); }

int install_gate(Filter filter) {
  // Once a call is being judged, a signal no longer makes it start again.
  constexpr unsigned long wait_killable = 1 << 5;  // Older headers lack the name.
  return must(install(filter, SECCOMP_FILTER_FLAG_NEW_LISTENER | wait_killable), "listen to seccomp");
}

}  // namespace robust::confine
