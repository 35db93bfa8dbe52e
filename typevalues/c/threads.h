// Other threads, and the locks that they hold or wait for. Each is in its state before it is returned.
#pragma once

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "memory.h"

// The futex operations 0 and 1 wait and wake.
static inline bool await_count(int* counter, int count) {
  for (int seen; (seen = __atomic_load_n(counter, __ATOMIC_ACQUIRE)) < count;)
    syscall(SYS_futex, counter, 0, seen, NULL);
  return true;
}

static inline void count_up(int* counter) {
  __atomic_add_fetch(counter, 1, __ATOMIC_RELEASE);
  syscall(SYS_futex, counter, 1, INT_MAX);
}

// Usually lets the caller start to wait first. No verdict depends on whether it does.
static inline void linger(void) {
  syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = 200000}, NULL);
}

// A thread calls `first` on an object. Then it stays, or ends, or calls `later` after a moment and ends.
struct errand {
  int (*first)(void*), (*later)(void*);
  void* object;
  bool stays;
  int steps_done, result, id;
  pthread_t thread;
};

enum { THREAD_RESULT = 77 };

static inline void* run_errand(void* argument) {
  struct errand* errand = argument;
  errand->id = (int)syscall(SYS_gettid);
  if (errand->first) errand->result = errand->first(errand->object);
  count_up(&errand->steps_done);
  while (errand->stays) pause();
  if (errand->later) linger(), errand->result = errand->later(errand->object);
  count_up(&errand->steps_done);
  return (void*)THREAD_RESULT;
}

struct errand* last_errand;

static inline struct errand* start_errand(void* first, void* later, void* object, bool stays) {
  static struct errand errands[32];
  static int started;
  struct errand* errand = last_errand = &errands[started++ % 32];
  *errand = (struct errand){.first = first, .later = later, .object = object, .stays = stays};
  require(pthread_create(&errand->thread, NULL, run_errand, errand) == 0);
  return errand;
}

static inline void* held_elsewhere(void* object, void* take) {
  await_count(&start_errand(take, NULL, object, true)->steps_done, 1);
  return object;
}

static inline void* released_soon(void* object, void* take, void* release) {
  await_count(&start_errand(take, release, object, false)->steps_done, 1);
  return object;
}

static inline void* held_here(void* object, void* take) {
  ((int (*)(void*))take)(object);
  return object;
}

// What a function returns in another thread, which has ended by then.
static inline int result_elsewhere(void* function, void* object) {
  struct errand* errand = start_errand(function, NULL, object, false);
  pthread_join(errand->thread, NULL);
  return errand->result;
}

static inline int errand_result(void) {
  return await_count(&last_errand->steps_done, 2), last_errand->result;
}

static inline pthread_t parked_thread(void) {
  held_elsewhere(NULL, NULL);
  return last_errand->thread;
}

static inline pthread_t ending_thread(void) { return start_errand(NULL, sched_yield, NULL, false)->thread; }

static inline pthread_t ended_thread(void) {
  await_count(&start_errand(NULL, NULL, NULL, false)->steps_done, 2);
  while (syscall(SYS_tgkill, getpid(), last_errand->id, 0) == 0) syscall(SYS_sched_yield);
  return last_errand->thread;
}

static inline pthread_t detached_thread(void) { return pthread_detach(parked_thread()), last_errand->thread; }

static inline pthread_t joined_thread(void) { return result_elsewhere(NULL, NULL), last_errand->thread; }

// An object after a call that ends its life.
static inline void* destroyed_by(void* destroy, void* object) { return held_here(object, destroy); }

// The object that an initialiser such as pthread_attr_init makes.
#define INITIALISED(type, initialise, ...)       \
  ({                                             \
    type* made = unwritten(sizeof(type));        \
    initialise(made __VA_OPT__(, ) __VA_ARGS__); \
    made;                                        \
  })

static inline pthread_attr_t* thread_attributes_of(int detach_state, size_t guard_size, size_t stack_size,
                                                   int inherit, int policy, int priority) {
  pthread_attr_t* attributes = INITIALISED(pthread_attr_t, pthread_attr_init);
  pthread_attr_setdetachstate(attributes, detach_state);
  pthread_attr_setguardsize(attributes, guard_size);
  pthread_attr_setstacksize(attributes, stack_size);
  pthread_attr_setinheritsched(attributes, inherit);
  pthread_attr_setscope(attributes, PTHREAD_SCOPE_SYSTEM);
  pthread_attr_setschedpolicy(attributes, policy);
  pthread_attr_setschedparam(attributes, &(struct sched_param){.sched_priority = priority});
  return attributes;
}

void* given_thread_stack;

static inline pthread_attr_t* with_own_stack(pthread_attr_t* attributes, size_t size) {
  given_thread_stack = before_guard_page(size);
  pthread_attr_setstack(attributes, given_thread_stack, size);
  return attributes;
}

static inline pthread_mutexattr_t* mutex_attributes_of(int type, int robustness, int protocol, int sharing) {
  pthread_mutexattr_t* attributes = INITIALISED(pthread_mutexattr_t, pthread_mutexattr_init);
  pthread_mutexattr_settype(attributes, type);
  pthread_mutexattr_setrobust(attributes, robustness);
  pthread_mutexattr_setpshared(attributes, sharing);
  require(pthread_mutexattr_setprotocol(attributes, protocol) != ENOTSUP);
  return attributes;
}

static inline pthread_mutex_t* mutex_of(int type, int robustness, int protocol) {
  return INITIALISED(pthread_mutex_t, pthread_mutex_init,
                     mutex_attributes_of(type, robustness, protocol, PTHREAD_PROCESS_PRIVATE));
}

static inline pthread_mutex_t* typed_mutex(int type) {
  return mutex_of(type, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
}

static inline pthread_mutex_t* robust_mutex(int type) {
  return mutex_of(type, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE);
}

static inline pthread_mutex_t* inheriting_mutex(int type) {
  return mutex_of(type, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_INHERIT);
}

static inline pthread_mutex_t* mutex_with_ceiling(int ceiling) {
  pthread_mutexattr_t* attributes = mutex_attributes_of(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED,
                                                        PTHREAD_PRIO_PROTECT, PTHREAD_PROCESS_PRIVATE);
  int (*set_ceiling)(pthread_mutexattr_t*, int) = pthread_mutexattr_setprioceiling;
  set_ceiling(attributes, ceiling);
  return INITIALISED(pthread_mutex_t, pthread_mutex_init, attributes);
}

static inline pthread_mutex_t* locked_here(pthread_mutex_t* mutex) {
  return held_here(mutex, pthread_mutex_lock);
}

static inline pthread_mutex_t* locked_elsewhere(pthread_mutex_t* mutex) {
  return held_elsewhere(mutex, pthread_mutex_lock);
}

static inline pthread_mutex_t* unlocked_soon(pthread_mutex_t* mutex) {
  return released_soon(mutex, pthread_mutex_lock, pthread_mutex_unlock);
}

static inline pthread_mutex_t* left_by_dead_owner(pthread_mutex_t* mutex) {
  return result_elsewhere(pthread_mutex_lock, mutex), mutex;
}

static inline pthread_mutex_t* unrecoverable_mutex(void) {
  return held_here(locked_here(left_by_dead_owner(robust_mutex(PTHREAD_MUTEX_NORMAL))), pthread_mutex_unlock);
}

static inline pthread_condattr_t* condition_attributes_of(clockid_t clock_id, int sharing) {
  pthread_condattr_t* attributes = INITIALISED(pthread_condattr_t, pthread_condattr_init);
  pthread_condattr_setclock(attributes, clock_id);
  pthread_condattr_setpshared(attributes, sharing);
  return attributes;
}

#define SHARED_ATTRIBUTES(kind)                                                                      \
  ({                                                                                                 \
    pthread_##kind##attr_t* shared = INITIALISED(pthread_##kind##attr_t, pthread_##kind##attr_init); \
    pthread_##kind##attr_setpshared(shared, PTHREAD_PROCESS_SHARED);                                 \
    shared;                                                                                          \
  })

// Threads that wait on a condition variable, of pthread.h or of threads.h.
struct waiters {
  int (*lock)(void*), (*unlock)(void*), (*wait)(void*, void*);
  void* mutex;
  int waiting, woken;
} waiters;

static inline int wait_once(void* condition) {
  waiters.lock(waiters.mutex);
  count_up(&waiters.waiting);
  waiters.wait(condition, waiters.mutex);
  waiters.unlock(waiters.mutex);
  count_up(&waiters.woken);
  return 0;
}

// A waiter gives up the mutex only as it starts to wait, so whoever takes it next knows that it does.
static inline void* with_waiters(void* condition, int count, void* mutex, void* lock, void* unlock,
                                 void* wait) {
  waiters = (struct waiters){lock, unlock, wait, mutex, 0, 0};
  for (int i = 0; i < count; i++) start_errand(wait_once, NULL, condition, false);
  await_count(&waiters.waiting, count);
  waiters.lock(mutex);
  waiters.unlock(mutex);
  return condition;
}

static inline pthread_cond_t* awaited_condition(int count) {
  return with_waiters(INITIALISED(pthread_cond_t, pthread_cond_init, NULL), count,
                      typed_mutex(PTHREAD_MUTEX_NORMAL), pthread_mutex_lock, pthread_mutex_unlock,
                      pthread_cond_wait);
}

static inline mtx_t* c11_mutex(int type) { return INITIALISED(mtx_t, mtx_init, type); }

static inline cnd_t* awaited_c11_condition(int count) {
  return with_waiters(INITIALISED(cnd_t, cnd_init), count, c11_mutex(mtx_plain), mtx_lock, mtx_unlock,
                      cnd_wait);
}

static inline pthread_rwlock_t* new_rwlock(void) {
  return INITIALISED(pthread_rwlock_t, pthread_rwlock_init, NULL);
}

static inline void* new_spin_lock(void) {
  void* lock = unwritten(sizeof(pthread_spinlock_t));
  pthread_spin_init(lock, PTHREAD_PROCESS_PRIVATE);
  return lock;
}

static inline pthread_barrier_t* barrier_for(unsigned count) {
  return INITIALISED(pthread_barrier_t, pthread_barrier_init, NULL, count);
}

static inline sem_t* semaphore_of(unsigned value) { return INITIALISED(sem_t, sem_init, 0, value); }

// Another thread calls `function` on the object, at about the time of the call under test.
static inline void* with_partner(void* object, void* function) {
  return start_errand(function, NULL, object, false), object;
}

int routine_runs;

void* routine_argument;

static inline void count_run(void) { count_up(&routine_runs); }

static inline void note_argument(void* argument) { routine_argument = argument, count_run(); }

static inline void* return_argument(void* argument) { return note_argument(argument), argument; }

static inline int return_c11_result(void* argument) { return note_argument(argument), THREAD_RESULT; }

static inline pthread_once_t* once_done(void) {
  pthread_once_t* once = OBJECT(pthread_once_t, PTHREAD_ONCE_INIT);
  return pthread_once(once, count_run), once;
}

static inline once_flag* c11_once_done(void) {
  once_flag* once = guarded(sizeof *once);
  return call_once(once, count_run), once;
}

// Keys from `skipped` on lie beyond what a library keeps in the thread itself.
static inline pthread_key_t key_holding(void* value, int skipped) {
  pthread_key_t key = 0;
  for (int i = 0; i <= skipped; i++) pthread_key_create(&key, note_argument);
  if (value != NULL) pthread_setspecific(key, value);
  return key;
}

static inline pthread_key_t deleted_key(void) {
  pthread_key_t key = key_holding(&routine_runs, 0);
  return pthread_key_delete(key), key;
}

static inline int use_up_keys(void) {
  pthread_key_t key;
  for (int i = 0; i < 1 << 16 && pthread_key_create(&key, NULL) == 0; i++) continue;
  return 0;
}
