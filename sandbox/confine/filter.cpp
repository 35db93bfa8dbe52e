#include "sandbox/confine/filter.h"

#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>
#include <system_error>
#include <vector>

#include "sandbox/confine/notice.h"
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

constexpr std::uint32_t deny = SCMP_ACT_ERRNO(sandbox_denial);

// The kernel ignores the upper half of an int, so a rule must too.
scmp_arg_cmp int_is(unsigned argument, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, 0xffffffff, value};
}

scmp_arg_cmp has_flag(unsigned argument, std::uint64_t flag) {
  return {argument, SCMP_CMP_MASKED_EQ, flag, flag};
}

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
    if (number < 0) return;  // This architecture has no such call.
    check(seccomp_rule_add_array(context_.get(), action, number, static_cast<unsigned>(conditions.size()),
                                 conditions.begin()));
  }

  std::vector<sock_filter> compile() const {
    const Descriptor file(checked(memfd_create("filter", MFD_CLOEXEC), "cannot make a file in memory"));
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

std::vector<sock_filter> build_filter() {
  Rules rules;
  for (const char* call : denied_calls) rules.add(deny, call);
  for (const char* call : {"clone", "unshare"}) rules.add(deny, call, {has_flag(0, CLONE_NEWUSER)});
  // A filter cannot see the flags of clone3. On ENOSYS, C libraries fall back to clone.
  rules.add(SCMP_ACT_ERRNO(ENOSYS), "clone3");
  // It would flush every disk of the host. All that the program can write is in memory, so it is done.
  rules.add(SCMP_ACT_ERRNO(0), "sync");
  for (const unsigned request : {TIOCSTI, TIOCLINUX, TIOCSETD})
    rules.add(deny, "ioctl", {int_is(1, request)});
  deny_rare_protocols(rules);
  return rules.compile();
}

}  // namespace

std::span<const sock_filter> system_call_filter() {
  static const std::vector<sock_filter> filter = build_filter();
  return filter;
}

void install_filter(std::span<const sock_filter> filter) {
  const sock_fprog program{static_cast<unsigned short>(filter.size()),
                           const_cast<sock_filter*>(filter.data())};
  must(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program),
       "install the seccomp filter");
}

}  // namespace robust::confine
