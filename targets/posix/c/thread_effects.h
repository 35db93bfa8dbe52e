// What the contracts of pthread.h, threads.h and semaphore.h observe.
#pragma once

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "../../../typevalues/c/children.h"
#include "../../../typevalues/c/threads.h"

// Conditions take a name without capitals for a variable.
enum {
  THRD_SUCCESS = thrd_success,
  THRD_BUSY = thrd_busy,
  THRD_ERROR = thrd_error,
  THRD_NOMEM = thrd_nomem,
  THRD_TIMEDOUT = thrd_timedout
};

enum { MTX_PLAIN = mtx_plain, MTX_TIMED = mtx_timed, MTX_RECURSIVE = mtx_recursive };

// What a getter gives, or -99 if it stores nothing.
#define ATTRIBUTE(type, get, attributes) \
  ({                                     \
    type gotten = (type) - 99;           \
    get(attributes, &gotten);            \
    gotten;                              \
  })

// A setter's call, which also keeps what its getter then gives.
__int128 attribute_read_back;

#define SET_AND_READ_BACK(setting, type, get, attributes)   \
  ({                                                        \
    int outcome = setting;                                  \
    attribute_read_back = ATTRIBUTE(type, get, attributes); \
    outcome;                                                \
  })

static inline int priority_attribute(const pthread_attr_t* attributes) {
  struct sched_param parameters = {.sched_priority = -1};
  pthread_attr_getschedparam(attributes, &parameters);
  return parameters.sched_priority;
}

static inline bool has_stack_attribute(const pthread_attr_t* attributes, void* address, size_t size) {
  void* found_address = NULL;
  size_t found_size = 0;
  pthread_attr_getstack(attributes, &found_address, &found_size);
  return found_address == address && found_size == size;
}

static inline size_t least_thread_stack(void) { return PTHREAD_STACK_MIN; }

static inline pthread_t calling_thread(void) { return pthread_self(); }

static inline void* result_of_thread(pthread_t thread) {
  void* result = &routine_runs;
  pthread_join(thread, &result);
  return result;
}

static inline bool was_cancelled(pthread_t thread) { return result_of_thread(thread) == PTHREAD_CANCELED; }

static inline bool routine_ran_with(void* argument) {
  return await_count(&routine_runs, 1) && routine_argument == argument;
}

static inline int c11_result_of(thrd_t thread) {
  int result = 0;
  thrd_join(thread, &result);
  return result;
}

static inline int thread_id_of(pthread_t thread) {
  return thread == pthread_self() ? (int)syscall(SYS_gettid) : last_errand->id;
}

struct thread_ending {
  void (*end)(void*);
  void* value;
} thread_ending;

static inline void* end_with_cleanup(void* argument) {
  key_holding(&thread_ending, 0);
  pthread_cleanup_push(note_argument, argument);
  thread_ending.end(thread_ending.value);
  pthread_cleanup_pop(0);
  return &thread_ending;
}

// Runs `end` in a new thread that has one cleanup handler and one destructor, and gives the thread's result.
static inline void* result_after(void* end, void* value) {
  pthread_t thread;
  thread_ending = (struct thread_ending){end, value};
  require(pthread_create(&thread, NULL, end_with_cleanup, NULL) == 0);
  return result_of_thread(thread);
}

static inline bool destructor_ran_last(void) { return routine_argument == &thread_ending; }

struct cancel_test {
  void (*test)(void);
  bool requested, enabled;
} cancel_test;

static inline void run_cancel_test(void* unused) {
  (void)unused;
  pthread_setcancelstate(cancel_test.enabled ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE, NULL);
  if (cancel_test.requested) pthread_cancel(pthread_self());
  cancel_test.test();
}

static inline bool cancels_thread(void (*test)(void), bool requested, bool enabled) {
  cancel_test = (struct cancel_test){test, requested, enabled};
  return result_after(run_cancel_test, NULL) == PTHREAD_CANCELED;
}

static inline int cancel_state(void) {
  int state = -1;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  return state;
}

static inline int cancel_type(void) {
  int type = -1;
  pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type);
  return type;
}

static inline void* value_of_key(pthread_key_t key) { return pthread_getspecific(key); }

static inline int store_under_key(void* key) {
  return pthread_setspecific(*(pthread_key_t*)key, &routine_runs);
}

static inline bool destructor_runs_for(pthread_key_t key) {
  result_elsewhere(store_under_key, &key);
  return routine_argument == &routine_runs;
}

static inline int key_is_empty(void* key) { return pthread_getspecific(*(pthread_key_t*)key) == NULL; }

static inline bool is_empty_elsewhere(pthread_key_t key) { return result_elsewhere(key_is_empty, &key); }

static inline int runs_after_once_more(pthread_once_t* control) {
  return pthread_once(control, count_run), routine_runs;
}

static inline int runs_after_c11_once_more(once_flag* control) {
  return call_once(control, count_run), routine_runs;
}

// The runs of fork handlers: ten for each in the parent, and one for each that the child knows of.
static inline int runs_around_fork(void) {
  pid_t child = fork();
  if (child == 0) _exit(routine_runs);
  return routine_runs * 10 + child_event(child, WEXITED).si_status;
}

static inline int try_mutex(void* mutex) {
  int outcome = pthread_mutex_trylock(mutex);
  if (outcome == 0) pthread_mutex_unlock(mutex);
  return outcome == EBUSY;
}

static inline int try_c11_mutex(void* mutex) {
  return mtx_trylock(mutex) == thrd_success ? mtx_unlock(mutex), 0 : 1;
}

static inline int try_writing(void* lock) {
  return pthread_rwlock_trywrlock(lock) == 0 ? pthread_rwlock_unlock(lock), 0 : 1;
}

static inline int try_reading(void* lock) {
  return pthread_rwlock_tryrdlock(lock) == 0 ? pthread_rwlock_unlock(lock), 0 : 1;
}

// How often the caller must unlock before another thread can lock. It leaves the lock free.
static inline int depth_of_lock(void* lock, int (*is_busy)(void*), void* unlock) {
  int depth = 0;
  for (; depth < 5 && result_elsewhere(is_busy, lock); depth++) held_here(lock, unlock);
  return depth;
}

static inline int mutex_depth(pthread_mutex_t* mutex) {
  return depth_of_lock(mutex, try_mutex, pthread_mutex_unlock);
}

static inline int c11_mutex_depth(mtx_t* mutex) { return depth_of_lock(mutex, try_c11_mutex, mtx_unlock); }

static inline bool mutex_is_busy(pthread_mutex_t* mutex) { return result_elsewhere(try_mutex, mutex); }

static inline bool excludes_writers(pthread_rwlock_t* lock) { return result_elsewhere(try_writing, lock); }

static inline bool excludes_readers(pthread_rwlock_t* lock) { return result_elsewhere(try_reading, lock); }

static inline bool spin_lock_is_free(pthread_spinlock_t* lock) { return pthread_spin_trylock(lock) == 0; }

// How many of two tries by one thread succeed.
static inline int locks_in_two_tries(pthread_mutex_t* mutex) {
  int first = pthread_mutex_trylock(mutex);
  return (first == 0) + (pthread_mutex_trylock(mutex) == 0);
}

static inline int c11_locks_in_two_tries(mtx_t* mutex) {
  int first = mtx_trylock(mutex);
  return (first == thrd_success) + (mtx_trylock(mutex) == thrd_success);
}

static inline bool is_still_unrecoverable(pthread_mutex_t* mutex) {
  return pthread_mutex_trylock(mutex) == ENOTRECOVERABLE;
}

static inline bool recovers(pthread_mutex_t* mutex) {
  pthread_mutex_unlock(mutex);
  return pthread_mutex_trylock(mutex) == 0;
}

static inline int ceiling_of(const pthread_mutex_t* mutex) {
  return ATTRIBUTE(int, pthread_mutex_getprioceiling, mutex);
}

static inline bool waiters_wake(int count) { return await_count(&waiters.woken, count); }

static inline bool condition_works(pthread_cond_t* condition) {
  with_waiters(condition, 1, typed_mutex(PTHREAD_MUTEX_NORMAL), pthread_mutex_lock, pthread_mutex_unlock,
               pthread_cond_wait);
  return pthread_cond_signal(condition) == 0 && waiters_wake(1);
}

static inline bool c11_condition_works(cnd_t* condition) {
  with_waiters(condition, 1, c11_mutex(mtx_plain), mtx_lock, mtx_unlock, cnd_wait);
  return cnd_signal(condition) == thrd_success && waiters_wake(1);
}

struct signaller {
  void *mutex, *lock, *unlock, *signal;
} signaller;

static inline int signal_when_awaited(void* condition) {
  held_here(signaller.mutex, signaller.lock);
  held_here(condition, signaller.signal);
  held_here(signaller.mutex, signaller.unlock);
  return 0;
}

// The caller holds the mutex, so the signal comes only once it waits.
static inline pthread_cond_t* signalled_condition(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  signaller = (struct signaller){mutex, pthread_mutex_lock, pthread_mutex_unlock, pthread_cond_signal};
  return with_partner(condition, signal_when_awaited);
}

static inline cnd_t* signalled_c11_condition(cnd_t* condition, mtx_t* mutex) {
  signaller = (struct signaller){mutex, mtx_lock, mtx_unlock, cnd_signal};
  return with_partner(condition, signal_when_awaited);
}

static inline bool passes_barrier_alone(pthread_barrier_t* barrier) {
  int outcome = pthread_barrier_wait(barrier);
  return outcome == PTHREAD_BARRIER_SERIAL_THREAD;
}

static inline int value_of_semaphore(sem_t* semaphore) { return ATTRIBUTE(int, sem_getvalue, semaphore); }

static inline bool signals_caller(pthread_t thread) {
  block_signals(signal_bit(SIGUSR1));
  return pthread_kill(thread, SIGUSR1) == 0 && taken_signal(SIGUSR1, 0).si_signo == SIGUSR1;
}
