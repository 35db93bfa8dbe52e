// Runs a command as a default Docker container would: unable to create namespaces.
// With -DLANDLOCK_TOO, on a kernel without Landlock as well.
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <unistd.h>

int main(int count, char** arguments) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  const struct scmp_arg_cmp new_user = {0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER};
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1, new_user);
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
  const int refused[] = {SCMP_SYS(unshare),     SCMP_SYS(mount),       SCMP_SYS(open_tree),
                         SCMP_SYS(personality), SCMP_SYS(pidfd_getfd), SCMP_SYS(kcmp)};
  for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), refused[i], 0);
  }
#ifdef LANDLOCK_TOO
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
#endif
  if (count > 1 && seccomp_load(filter) == 0) execvp(arguments[1], arguments + 1);
  return 127;
}
