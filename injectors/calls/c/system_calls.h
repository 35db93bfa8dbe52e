// What each system call can leave behind, which decides the lowest rung that may make it. One that is not
// listed needs a fork.
#pragma once

#include <stdint.h>
#include <sys/syscall.h>

enum effect {
  LISTED = 1 << 0,
  OPENS = 1 << 1,     // Descriptors.
  FILES = 1 << 2,     // Names, attributes or the current folder.
  RETUNES = 1 << 3,   // The open file description of a descriptor, which may be 0, 1 or 2.
  SLEEPS = 1 << 4,    // It may wait for ever.
  OUTWARD = 1 << 5,   // Outside the sandbox, it could reach beyond the process.
  PERSONAL = 1 << 6,  // State that goes with the process and cannot be undone, but is not in its memory.
  SPECIAL = 1 << 7,   // mediation.c looks at its arguments.
};

// clang-format off
static const uint8_t effects[] = {
#define IS(name, what) [SYS_##name] = (LISTED | (what))
  IS(getpid, 0), IS(getppid, 0), IS(gettid, 0), IS(getuid, 0), IS(geteuid, 0), IS(getgid, 0), IS(getegid, 0),
  IS(getresuid, 0), IS(getresgid, 0), IS(getgroups, 0), IS(getpgid, 0), IS(getsid, 0), IS(getpriority, 0),
  IS(getrlimit, 0), IS(getrusage, 0), IS(getcwd, 0), IS(getcpu, 0), IS(getrandom, 0), IS(uname, 0),
  IS(sysinfo, 0), IS(times, 0), IS(gettimeofday, 0), IS(clock_gettime, 0), IS(clock_getres, 0),
  IS(sched_yield, 0), IS(sched_getparam, 0), IS(sched_getscheduler, 0), IS(sched_getaffinity, 0),
  IS(sched_get_priority_max, 0), IS(sched_get_priority_min, 0), IS(sched_rr_get_interval, 0),
  IS(rt_sigpending, 0), IS(wait4, 0), IS(waitid, 0), IS(mincore, 0), IS(msync, 0), IS(process_vm_readv, 0),
  IS(fstat, 0), IS(newfstatat, 0), IS(fstatfs, 0), IS(statfs, 0), IS(faccessat, 0), IS(readlinkat, 0),
  IS(getxattr, 0), IS(lgetxattr, 0), IS(fgetxattr, 0), IS(listxattr, 0), IS(llistxattr, 0), IS(flistxattr, 0),
  IS(lseek, 0), IS(getdents64, 0), IS(fsync, 0), IS(fdatasync, 0), IS(fadvise64, 0), IS(readahead, 0),
  IS(sync_file_range, 0), IS(ftruncate, 0), IS(fallocate, 0), IS(getsockname, 0), IS(getpeername, 0),
  IS(getsockopt, 0), IS(setsockopt, 0), IS(shutdown, 0), IS(epoll_ctl, 0), IS(timerfd_gettime, 0),
  IS(inotify_add_watch, 0), IS(inotify_rm_watch, 0), IS(mq_getsetattr, 0), IS(listen, OUTWARD),

  IS(dup, OPENS), IS(pipe2, OPENS), IS(socket, OPENS), IS(socketpair, OPENS), IS(eventfd2, OPENS),
  IS(epoll_create1, OPENS), IS(inotify_init1, OPENS), IS(memfd_create, OPENS), IS(timerfd_create, OPENS),
  IS(timerfd_settime, 0), IS(signalfd4, OPENS), IS(dup3, OPENS | SPECIAL), IS(close, SPECIAL),
  IS(fcntl, OPENS | SPECIAL), IS(ioctl, OPENS | RETUNES | SLEEPS), IS(flock, RETUNES | SLEEPS),

  IS(read, SLEEPS), IS(readv, SLEEPS), IS(pread64, SLEEPS), IS(preadv, SLEEPS), IS(preadv2, SLEEPS),
  IS(write, SLEEPS), IS(writev, SLEEPS), IS(pwrite64, SLEEPS), IS(pwritev, SLEEPS), IS(pwritev2, SLEEPS),
  IS(sendfile, SLEEPS), IS(splice, SLEEPS), IS(tee, SLEEPS), IS(vmsplice, SLEEPS), IS(copy_file_range, SLEEPS),
  IS(recvfrom, SLEEPS), IS(recvmsg, SLEEPS | OPENS), IS(recvmmsg, SLEEPS | OPENS), IS(accept, SLEEPS | OPENS),
  IS(accept4, SLEEPS | OPENS), IS(sendto, SLEEPS | OUTWARD), IS(sendmsg, SLEEPS | OUTWARD),
  IS(sendmmsg, SLEEPS | OUTWARD), IS(connect, SLEEPS | OUTWARD), IS(nanosleep, SLEEPS),
  IS(clock_nanosleep, SLEEPS), IS(mq_timedsend, SLEEPS), IS(mq_timedreceive, SLEEPS),
  IS(ppoll, SLEEPS | SPECIAL), IS(pselect6, SLEEPS | SPECIAL), IS(epoll_pwait, SLEEPS | SPECIAL),
  IS(futex, SPECIAL),

#define CHANGES (FILES | OUTWARD)
  IS(openat, OPENS | SLEEPS | SPECIAL), IS(mkdirat, CHANGES), IS(mknodat, CHANGES), IS(symlinkat, CHANGES),
  IS(linkat, CHANGES), IS(renameat, CHANGES), IS(renameat2, CHANGES), IS(unlinkat, CHANGES),
  IS(fchmod, CHANGES), IS(fchmodat, CHANGES), IS(fchown, CHANGES), IS(fchownat, CHANGES),
  IS(utimensat, CHANGES), IS(truncate, CHANGES), IS(setxattr, CHANGES), IS(lsetxattr, CHANGES),
  IS(fsetxattr, CHANGES), IS(removexattr, CHANGES), IS(lremovexattr, CHANGES), IS(fremovexattr, CHANGES),
  IS(bind, CHANGES), IS(mq_open, CHANGES | OPENS), IS(mq_unlink, CHANGES), IS(chdir, FILES), IS(fchdir, FILES),

  IS(brk, SPECIAL), IS(mmap, SPECIAL), IS(munmap, SPECIAL), IS(mprotect, SPECIAL), IS(madvise, SPECIAL),
  IS(mremap, SPECIAL), IS(process_vm_writev, SPECIAL), IS(umask, SPECIAL), IS(prlimit64, SPECIAL),
  IS(setrlimit, SPECIAL), IS(rt_sigaction, SPECIAL), IS(rt_sigprocmask, SPECIAL), IS(exit, SPECIAL),
  IS(exit_group, SPECIAL),

  IS(setuid, PERSONAL), IS(setgid, PERSONAL), IS(setreuid, PERSONAL), IS(setregid, PERSONAL),
  IS(setresuid, PERSONAL), IS(setresgid, PERSONAL), IS(setgroups, PERSONAL), IS(setsid, PERSONAL),
  IS(setpgid, PERSONAL), IS(timer_create, PERSONAL), IS(timer_delete, PERSONAL), IS(timer_gettime, PERSONAL),
  IS(timer_getoverrun, PERSONAL), IS(clock_settime, PERSONAL | OUTWARD),
  IS(setpriority, PERSONAL | SPECIAL), IS(sched_setparam, PERSONAL | SPECIAL),
  IS(sched_setscheduler, PERSONAL | SPECIAL), IS(sched_setaffinity, PERSONAL | SPECIAL),

#ifdef SYS_statx
  IS(statx, 0),
#endif
#ifdef SYS_faccessat2
  IS(faccessat2, 0),
#endif
#ifdef SYS_open  // Newer architectures have only the calls above.
  IS(time, 0), IS(getpgrp, 0), IS(stat, 0), IS(lstat, 0), IS(access, 0), IS(readlink, 0), IS(pipe, OPENS),
  IS(epoll_create, OPENS), IS(inotify_init, OPENS), IS(dup2, OPENS | SPECIAL), IS(poll, SLEEPS),
  IS(select, SLEEPS), IS(epoll_wait, SLEEPS), IS(pause, SLEEPS), IS(open, OPENS | SLEEPS | SPECIAL),
  IS(creat, OPENS | SLEEPS | SPECIAL), IS(mkdir, CHANGES), IS(mknod, CHANGES), IS(symlink, CHANGES),
  IS(link, CHANGES), IS(rename, CHANGES), IS(unlink, CHANGES), IS(rmdir, CHANGES), IS(chmod, CHANGES),
  IS(chown, CHANGES), IS(lchown, CHANGES), IS(utimes, CHANGES),
#endif
#undef CHANGES
#undef IS
};
// clang-format on
