// Copies "in" to "out" in capitals. Its first argument names the one way in which it is careless.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char* flaw;

static bool has(const char* name) {
#ifdef MENDED
  return name == NULL;
#else
  return strstr(flaw, name) != NULL;
#endif
}

static void crash(void) { *(volatile int*)8 = 0; }
static void leave(int signal) { _exit(signal > 0); }
static void carry_on(int signal) { (void)signal; }

static void fail(const char* what) {
  if (has("crashes")) crash();
  if (has("blames")) errno = ENOENT;
  while (has("blocks")) pause();
  while (has("yields")) sched_yield();
  if (has("dawdles")) sleep(1);
  if (!has("mute")) perror(what);
  exit(has("warns") ? 0 : 1);
}

static void write_out(int file, char* bytes, size_t size) {
  while (size > 0) {
    const struct iovec parts[] = {{bytes, 0}, {bytes, size}};
    const ssize_t written = writev(file, parts, 2);
    if (written < 0 && (has("retries") || errno == EINTR)) continue;
    if (written < 0 && has("ignores_write")) return;
    if (written < 0) fail("write");
    if (has("ignores_short")) return;
    bytes += written;
    size -= (size_t)written;
  }
}

static void* copy(void* name) {
  const int in = has("stdin") ? 0 : open("in", O_RDONLY);
  if (in < 0) fail("in");
  const int out = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  if (out < 0) fail(name);
  char* buffer = malloc(64);
  if (buffer == NULL && !has("ignores_malloc")) fail("malloc");
  for (;;) {
    const ssize_t got = read(in, buffer, 64);
    if (got < 0 && errno == EINTR && !has("ignores_read")) continue;
    if (got < 0 && !has("ignores_read")) fail("read");
    if (got <= 0) break;
    for (ssize_t at = 0; at < got; ++at) buffer[at] &= ~0x20;
    write_out(out, buffer, (size_t)got);
  }
  if (has("ignores_trailer") && write(out, "end\n", 4) < 0) errno = 0;
  if (close(out) != 0 && !has("ignores_close")) fail("close");
  free(buffer);
  return NULL;
}

int main(int argc, char** argv) {
  flaw = argc > 1 ? argv[1] : "";
  if (has("catches")) signal(SIGSEGV, leave);
  const struct sigaction handler = {.sa_handler = has("obeys") ? leave : carry_on,
                                    .sa_flags = has("restarts") ? SA_RESTART : 0};
  if (has("handles")) sigaction(SIGUSR1, &handler, NULL);
  if (has("stamps")) printf("%d\n", getpid());

  const pid_t self = getpid();
  char name[32] = "out";
  if (has("replaces")) snprintf(name, sizeof name, "new%d", getpid());
  if (has("thread")) {
    pthread_t thread;
    if ((errno = pthread_create(&thread, NULL, copy, name)) != 0) fail("thread");
    pthread_join(thread, NULL);
  } else if (has("child")) {
    const pid_t child = fork();
    if (child == 0) exit(copy(name) != NULL);
    int status = 0;
    if (child > 0) waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0) return 1;
  } else {
    copy(name);
  }
  if (has("replaces") && rename(name, "in") != 0) fail("rename");
  if (has("removes") && unlink("in") != 0) fail("unlink");
  if (has("notices_forks") && getpid() != self) puts("forked");
  return 0;
}
