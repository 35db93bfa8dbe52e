// Each function gives every later system call of its process one answer.
#include "jail.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static long answer_with(unsigned action, unsigned flags) {
  struct sock_filter only = BPF_STMT(BPF_RET | BPF_K, action);
  const struct sock_fprog filter = {1, &only};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
}

void jail_killing(void) { answer_with(SECCOMP_RET_KILL_THREAD, 0); }

void jail_trapping(void) { answer_with(SECCOMP_RET_TRAP, 0); }

// Where the sandbox has the one listener that a process may have, the second filter stands in.
void jail_asking(void) {
  if (answer_with(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER) < 0) jail_killing();
}

void jail_refusing(void) { answer_with(SECCOMP_RET_ERRNO | EPERM, 0); }

void jail_crashing(void) {
  static int* volatile nowhere;
  jail_refusing();
  *nowhere = 1;
}
