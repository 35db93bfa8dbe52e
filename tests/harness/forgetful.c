// A library to interpose, whose faults each need a history of calls. Built with -DMENDED, it has none.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#ifdef MENDED
static const int faulty = 0;
#else
static const int faulty = 1;
#endif

#define REAL(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))

static int has_sought, has_timed_out, has_marked, copies;

void seekdir(DIR* folder, long place) {
  has_sought = 1;
  REAL(seekdir)(folder, place);
}

void rewinddir(DIR* folder) {
  if (!faulty || !has_sought) REAL(rewinddir)(folder);
}

int sem_timedwait(sem_t* semaphore, const struct timespec* deadline) {
  const int result = REAL(sem_timedwait)(semaphore, deadline);
  has_timed_out |= result != 0;
  return result;
}

int sem_wait(sem_t* semaphore) {
  int value = 0;
  sem_getvalue(semaphore, &value);
  for (volatile int stuck = faulty && has_timed_out && value == 2; stuck;) continue;
  return REAL(sem_wait)(semaphore);
}

int dup(int descriptor) {
  copies++;
  return REAL(dup)(descriptor);
}

int ftruncate(int descriptor, off_t size) {
  if (faulty && copies == 2) __builtin_trap();
  return REAL(ftruncate)(descriptor, size);
}

int fsetpos(FILE* stream, const fpos_t* place) {
  has_marked = 1;
  return REAL(fsetpos)(stream, place);
}

int ungetc(int byte, FILE* stream) {
  return faulty && has_marked ? (errno = ENOMEM, EOF) : REAL(ungetc)(byte, stream);
}
