#include "confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../sandbox/c/root_content.h"

// Linux 5.12's mount_setattr, which older C libraries do not declare.
enum { SET_MOUNT_ATTRIBUTES = 442, RECURSIVELY = 0x8000, READ_ONLY = 1, NO_SETUID = 2, NO_DEVICES = 4 };

struct shown {
  const char* inside;
  char* source;  // Null for a link.
  char* target;
};

static struct shown shown[1024];
static size_t shown_count;
static size_t content_length;

static void must(bool worked, const char* step) {
  if (worked) return;
  fprintf(stderr, "cannot confine the program, so it is not run: %s: %s\n", step, strerror(errno));
  _exit(125);
}

static char* path_from(const char* start, const char* rest) {
  char* path = NULL;
  must(asprintf(&path, "%s%s", start, rest) >= 0, "memory");
  return path;
}

static void write_text(const char* path, const char* text) {
  const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
  must(file >= 0 && write(file, text, strlen(text)) >= 0 && close(file) == 0, path);
}

// Links are followed now, while / is still the host's.
static void plan(const char* root, const char* inside) {
  const char* path = path_from(root, inside);
  char target[PATH_MAX] = "";
  const bool is_link = readlink(path, target, sizeof target - 1) > 0;
  const bool stays_link = is_link && (strncmp(inside, "/etc/", 5) != 0 || *root != '\0');
  const char* real = stays_link ? "" : realpath(path, NULL);
  if (real == NULL || shown_count == sizeof shown / sizeof *shown) return;
  shown[shown_count++] = (struct shown){inside, stays_link ? NULL : path_from("/host", real), strdup(target)};
}

static void plan_system(const char* root) {
  for (size_t i = 0; i < sizeof system_folders / sizeof *system_folders; ++i) {
    const size_t before = shown_count;
    plan(root, system_folders[i]);
    if (shown_count == before)
      shown[shown_count++] = (struct shown){system_folders[i], NULL, path_from("usr", system_folders[i])};
  }
  for (size_t i = 0; i < sizeof shared_settings / sizeof *shared_settings; ++i)
    plan(root, shared_settings[i]);
}

static void restrict_mount(const char* path, unsigned flags, uint64_t attributes) {
  const uint64_t change[4] = {attributes};
  must(syscall(SET_MOUNT_ATTRIBUTES, AT_FDCWD, path, flags, change, sizeof change) == 0, path);
}

static void make_parents(const char* path) {
  char* parent = strdup(path);
  for (char* slash = parent; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
    *slash = '\0';
    mkdir(parent, 0755);
  }
  free(parent);
}

static void show(const struct shown* each, uint64_t attributes) {
  struct stat status;
  if (lstat(each->inside, &status) == 0 && !S_ISDIR(status.st_mode)) return;  // In a folder that is shown.
  make_parents(each->inside);
  if (each->source == NULL) {
    (void)!symlink(each->target, each->inside);
    return;
  }
  must(stat(each->source, &status) == 0, each->source);
  if (S_ISDIR(status.st_mode)) {
    mkdir(each->inside, 0755);
  } else {
    mknod(each->inside, S_IFREG | 0644, 0);
  }
  must(mount(each->source, each->inside, NULL, MS_BIND | MS_REC, NULL) == 0, each->inside);
  restrict_mount(each->inside, RECURSIVELY, attributes);
}

static void mount_new(const char* path, const char* kind, unsigned long flags, const char* options) {
  make_parents(path_from(path, "/"));
  must(mount(kind, path, kind, MS_NOSUID | flags, options) == 0, path);
}

static int copy_entry(const char* path, const struct stat* status, int kind, struct FTW* place) {
  if (place->level == 0) return 0;
  const char* name = path + content_length + 1;
  char target[PATH_MAX] = "";
  if (kind == FTW_D) return mkdir(name, 0755);
  if (kind == FTW_SL) return readlink(path, target, sizeof target - 1) < 0 || symlink(target, name) != 0;
  const int from = open(path, O_RDONLY | O_CLOEXEC);
  const int to = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, status->st_mode & 0777);
  return sendfile(to, from, NULL, (size_t)status->st_size) != status->st_size || close(to) != 0 ||
         close(from) != 0;
}

static void add_fixtures(void) {
  for (size_t i = 0; i < sizeof shared_devices / sizeof *shared_devices; ++i) {
    show(&(struct shown){shared_devices[i], path_from("/host", shared_devices[i]), NULL},
         READ_ONLY | NO_SETUID);
  }
  mount_new("/dev/pts", "devpts", 0, "newinstance,ptmxmode=0666,max=64");
  mkdir("/etc", 0755);
  for (size_t i = 0; i < sizeof made_up_files / sizeof *made_up_files; ++i)
    write_text(made_up_files[i][0], made_up_files[i][1]);
  for (size_t i = 0; i < sizeof made_up_links / sizeof *made_up_links; ++i)
    must(symlink(made_up_links[i][1], made_up_links[i][0]) == 0, made_up_links[i][0]);
}

static void build_root(const char* folder, const char* content) {
  must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0, "private mounts");
  mount_new("/tmp", "tmpfs", MS_NODEV, "size=1m,mode=0755");
  must(mkdir("/tmp/host", 0755) == 0 && syscall(SYS_pivot_root, "/tmp", "/tmp/host") == 0, "pivot_root");
  const char* const scratch[] = {"/tmp", "/dev/shm", folder};
  for (size_t i = 0; i < 3; ++i)
    mount_new(scratch[i], "tmpfs", MS_NODEV, "size=256m,nr_inodes=16384,mode=0755");
  content_length = strlen(content);
  must(chdir(folder) == 0 && nftw(content, copy_entry, 16, FTW_PHYS) == 0, "copying the folder");
  add_fixtures();
  // Read-only, because root's settings in /proc/sys ask for no capability.
  mount_new("/proc", "proc", MS_RDONLY | MS_NODEV | MS_NOEXEC, NULL);
  for (size_t i = 0; i < shown_count; ++i) show(&shown[i], READ_ONLY | NO_SETUID | NO_DEVICES);
  must(umount2("/host", MNT_DETACH) == 0, "leaving the host's root");
  restrict_mount("/", 0, READ_ONLY);
}

static void limit(int resource, rlim_t value) { setrlimit(resource, &(struct rlimit){value, value}); }

void confine(const struct confinement* confinement) {
  const char* root = strcmp(confinement->system_root, "/") == 0 ? "" : confinement->system_root;
  plan_system(root);
  for (char* const* path = confinement->visible; *path != NULL; ++path) {
    plan(strncmp(*path, "/etc/", 5) == 0 ? root : "", *path);
  }
  const char* content = realpath(confinement->content, NULL);
  must(content != NULL, confinement->content);
  char users[32], groups[32];
  snprintf(users, sizeof users, "1000 %u 1", geteuid());
  snprintf(groups, sizeof groups, "1000 %u 1", getegid());
  must(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS) == 0,
       "new namespaces");
  write_text("/proc/self/setgroups", "deny");
  write_text("/proc/self/uid_map", users);
  write_text("/proc/self/gid_map", groups);
  write_text("/proc/sys/user/max_user_namespaces", "0");
  const pid_t child = fork();
  must(child >= 0, "fork");
  if (child > 0) {
    int status = 0;
    _exit(waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 125);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  build_root(confinement->folder, path_from("/host", content));
  for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
  limit(RLIMIT_CORE, 1);
  limit(RLIMIT_FSIZE, 128 << 20);
  limit(RLIMIT_NOFILE, 1024);
  limit(RLIMIT_NPROC, 64);
  must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "no new privileges");
}
